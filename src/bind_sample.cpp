#include <vector>

#include "convert.h"
#include "neighbors/search.h"
#include "sample/samplers.h"
#include "sample/structure/structure.h"

using namespace rosebud;

namespace {

template <typename T>
void copy_rows(const T* source, const RowIndices& row_indices, T* destination) {
  for (const RowIndex row : row_indices) *destination++ = source[row];
}

}  // namespace

// Returns a sample's `parents` and `weights`, its numeric `columns` if the
// sampler synthesizes them, and `synthetic` row flags if `provenance` is true.
// [[Rcpp::export(rng = false)]]
Rcpp::List core_draw_sample(const Rcpp::List& dataset,
                            const Rcpp::List& sampler, bool provenance,
                            const Rcpp::NumericVector& key,
                            const Rcpp::List& control) {
  const Table table = as_table(dataset);
  Runner runner = as_runner(control);
  const SamplerPtr sampler_ptr = make_sampler(as_settings(sampler));
  const PreparedSamplerPtr prepared =
      sampler_ptr->prepare(table, as_key(key), runner);
  const Draw draw = prepared->draw(as_key(key), runner);

  const Rcpp::List columns = dataset["columns"];
  Rcpp::List synthetic_columns(columns.size());
  ColumnWriters writers;
  for (R_xlen_t j = 0; j < columns.size() && draw.write_numeric; ++j) {
    if (!table.columns[j].field.is_numeric()) continue;
    synthetic_columns[j] = allocate_like(columns[j], draw.parents.size());
    writers.push_back(make_column_writer(synthetic_columns[j]));
  }
  if (!writers.empty()) draw.write_numeric(draw.parents, writers, runner);
  const Flags is_synthetic = provenance ? draw.get_synthetic_flags() : Flags();
  return Rcpp::List::create(
      Rcpp::Named("synthetic") =
          Rcpp::LogicalVector(is_synthetic.begin(), is_synthetic.end()),
      Rcpp::Named("parents") = wrap_row_indices(draw.parents),
      Rcpp::Named("weights") = wrap_doubles(draw.weights),
      Rcpp::Named("columns") = synthetic_columns);
}

// Slices logical, integer and double columns, and preserves their classes.
// [[Rcpp::export(rng = false)]]
Rcpp::List core_slice_columns(const Rcpp::List& dataset,
                              const Rcpp::IntegerVector& row_indices,
                              const Rcpp::List& control) {
  const Table table = as_table(dataset);
  const RowIndices source_rows = as_row_indices(row_indices, table.row_count);
  const Rcpp::List columns = dataset["columns"];
  Rcpp::List sliced_columns(columns.size());
  ColumnWriters writers;
  for (R_xlen_t j = 0; j < columns.size(); ++j) {
    sliced_columns[j] = allocate_like(columns[j], source_rows.size());
    writers.push_back(make_column_writer(sliced_columns[j]));
  }
  as_runner(control).for_each(
      writers.size(), writers.size() * source_rows.size(), [&](std::size_t j) {
        if (writers[j].reals != nullptr) {
          copy_rows(table.columns[j].reals, source_rows, writers[j].reals);
        } else {
          copy_rows(table.columns[j].integers, source_rows,
                    writers[j].integers);
        }
      });
  return sliced_columns;
}

// Throws InputError unless `sampler` supports `class_counts`.
// [[Rcpp::export(rng = false)]]
void core_check_sampler(const Rcpp::List& sampler,
                        const std::vector<int>& class_counts) {
  make_sampler(as_settings(sampler))
      ->check({class_counts.begin(), class_counts.end()});
}

// Returns the columns that ROSE may perturb, and the relations it preserves.
// [[Rcpp::export(rng = false)]]
Rcpp::List core_find_relations(const Rcpp::List& dataset,
                               const Rcpp::List& control) {
  const Table table = as_table(dataset);
  Runner runner = as_runner(control);
  const Structure structure(table, SynthesisMode::kObserved, runner);
  Rcpp::List relations(structure.relations().size());
  R_xlen_t relation_index = 0;
  for (const Relation& relation : structure.relations()) {
    relations[relation_index++] = Rcpp::List::create(
        Rcpp::Named("kind") = relation.kind,
        Rcpp::Named("columns") = wrap_indices(relation.columns),
        Rcpp::Named("numbers") = relation.parameters);
  }
  return Rcpp::List::create(
      Rcpp::Named("free") = wrap_indices(structure.free_indices()),
      Rcpp::Named("relations") = relations);
}

// Returns the nearest neighbors of each query row, concatenated in query order.
// Only tests and benchmarks call it.
// [[Rcpp::export(rng = false)]]
Rcpp::IntegerVector core_find_neighbors(
    const Rcpp::List& dataset, const Rcpp::IntegerVector& query_indices,
    int neighbor_count, const Rcpp::List& control) {
  const Table table = as_table(dataset);
  Runner runner = as_runner(control);
  const RowIndices all_rows = make_row_sequence(table.row_count);
  RowIndices neighbor_indices;
  for (const Neighbor& neighbor :
       find_neighbors(MetricSpace(table, all_rows, runner),
                      as_row_indices(query_indices, table.row_count), all_rows,
                      neighbor_count, runner))
    neighbor_indices.push_back(neighbor.point);
  return wrap_row_indices(neighbor_indices);
}
