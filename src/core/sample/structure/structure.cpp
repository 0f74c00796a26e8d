#include "sample/structure/structure.h"

#include <algorithm>
#include <iterator>
#include <utility>

namespace rosebud {
namespace {

void append_relations(Relations& destination, Relations source) {
  std::move(source.begin(), source.end(), std::back_inserter(destination));
}

}  // namespace

Structure::Structure(const Table& table) : table_(table) {
  for (std::size_t j = 0; j < table.columns.size(); ++j) {
    const Field field = table.columns[j].field;
    if (field.is_numeric() && !field.is_code) free_indices_.push_back(j);
  }
}

Structure::Structure(const Table& table, SynthesisMode mode, Runner& runner)
    : table_(table) {
  const ScreeningSample screening_sample(table);
  CopiedMask is_copied = find_copied_columns(screening_sample, mode, runner);
  if (table.row_count >= ScreeningSample::kMinRows) {
    Relations sums =
        find_sum_relations(screening_sample, mode, is_copied, runner);
    // Interpolation already preserves linear relations.
    if (mode == SynthesisMode::kObserved)
      relations_ =
          find_linear_relations(screening_sample, is_copied, sums, runner);
    append_relations(relations_, std::move(sums));
    append_relations(relations_,
                     find_order_relations(screening_sample, is_copied, runner));
  }
  ColumnIndices copied_indices;
  for (std::size_t j = 0; j < is_copied.size(); ++j)
    (is_copied[j] ? copied_indices : free_indices_).push_back(j);
  factor_sample_ =
      FactorSample(table, copied_indices, free_indices_.size(), runner);
  append_relations(relations_, find_bound_relations(table, factor_sample_,
                                                    free_indices_, runner));
  // Interpolation within a class rarely crosses an edge.
  if (mode == SynthesisMode::kObserved)
    append_relations(relations_, find_edge_relations(screening_sample,
                                                     free_indices_, runner));
}

std::vector<Column> Structure::free_columns() const {
  std::vector<Column> columns;
  columns.reserve(free_indices_.size());
  for (const std::size_t j : free_indices_)
    columns.push_back(table_.columns[j]);
  return columns;
}

Draw Structure::constrain_draw(Draw draw) const {
  if (free_indices_.empty() || !draw.write_numeric) {
    draw.write_numeric = nullptr;
    return draw;
  }
  draw.write_numeric = [this, write_free = std::move(draw.write_numeric)](
                           const RowIndices& parents, const ColumnWriters& out,
                           Runner& runner) {
    write_constrained(write_free, parents, out, runner);
  };
  return draw;
}

void Structure::write_constrained(const Draw::NumericWriter& write_free,
                                  const RowIndices& parents,
                                  const ColumnWriters& numeric_writers,
                                  Runner& runner) const {
  ColumnWriters writers_by_column(table_.columns.size());
  ColumnWriters free_writers;
  ColumnIndices copied_indices;
  for (std::size_t j = 0; j < writers_by_column.size(); ++j) {
    if (!table_.columns[j].field.is_numeric()) continue;
    writers_by_column[j] =
        numeric_writers[free_writers.size() + copied_indices.size()];
    if (std::binary_search(free_indices_.begin(), free_indices_.end(), j)) {
      free_writers.push_back(writers_by_column[j]);
    } else {
      copied_indices.push_back(j);
    }
  }
  write_free(parents, free_writers, runner);
  runner.for_each(copied_indices.size(), copied_indices.size() * parents.size(),
                  [&](std::size_t c) {
                    const Column column = table_.columns[copied_indices[c]];
                    const ColumnWriter out =
                        writers_by_column[copied_indices[c]];
                    for (std::size_t i = 0; i < parents.size(); ++i)
                      out.set(i, column[parents[i]]);
                  });
  constexpr std::size_t kBlockRows = 2048;
  const Blocks blocks(relations_.empty() ? 0 : parents.size(), kBlockRows);
  runner.for_each(
      blocks.count(), relations_.size() * parents.size(), [&](std::size_t b) {
        RowIndices output_indices = make_row_sequence(blocks[b].size());
        for (RowIndex& output_index : output_indices)
          output_index += blocks[b].begin;
        enforce_relations(
            {writers_by_column, parents, std::move(output_indices)});
      });
}

void Structure::enforce_relations(Children children) const {
  for (const Relation& relation : relations_) {
    if (!relation.derive) continue;
    for (const RowIndex output_index : children.output_indices)
      relation.derive(children.at(output_index));
  }
  // Reverting one relation can violate another. The loop terminates because
  // each iteration reverts more values to the parent's, which satisfy all
  // relations.
  RowIndices violations;
  while (!children.output_indices.empty()) {
    RowIndices changed_indices;
    for (const Relation& relation : relations_) {
      violations.clear();
      if (relation.check) relation.check(children, violations);
      for (const RowIndex output_index : violations) {
        if (revert_to_parent(children.at(output_index), relation.columns))
          changed_indices.push_back(output_index);
      }
    }
    std::sort(changed_indices.begin(), changed_indices.end());
    changed_indices.erase(
        std::unique(changed_indices.begin(), changed_indices.end()),
        changed_indices.end());
    children.output_indices = std::move(changed_indices);
  }
}

bool Structure::revert_to_parent(const Child& child,
                                 const ColumnIndices& columns) const {
  bool is_changed = false;
  for (const std::size_t j : columns) {
    if (!table_.columns[j].field.is_numeric()) continue;
    const double original = table_.columns[j][child.parent];
    if (std::isnan(original) || child[j] == original) continue;
    child.set(j, original);
    is_changed = true;
  }
  return is_changed;
}

}  // namespace rosebud
