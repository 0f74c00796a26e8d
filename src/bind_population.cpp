#include <vector>

#include "convert.h"
#include "learn/learners.h"
#include "learn/shapley/baseline.h"
#include "learn/shapley/copula.h"

using namespace rosebud;

// [[Rcpp::export(rng = false)]]
std::vector<double> core_compute_term_means(const Rcpp::List& model,
                                            const Rcpp::List& dataset,
                                            const Rcpp::List& control) {
  const Table table = as_table(dataset);
  Runner runner = as_runner(control);
  return compute_term_means(
      load_model(as_record(model), table)->describe(table), table, runner);
}

// [[Rcpp::export(rng = false)]]
std::vector<double> core_compute_joint_values(const Rcpp::List& model,
                                              const Rcpp::List& dataset,
                                              const Rcpp::List& control) {
  const Table table = as_table(dataset);
  Runner runner = as_runner(control);
  return compute_joint_values(
      load_model(as_record(model), table)->describe(table), table, runner);
}

// Returns the fields of each column's Strata.
// [[Rcpp::export(rng = false)]]
Rcpp::List core_assign_strata(const Rcpp::List& dataset,
                              const Rcpp::List& control) {
  const Table table = as_table(dataset);
  Runner runner = as_runner(control);
  const std::vector<Strata> column_strata = assign_strata(
      {table.columns.begin(), table.columns.end()}, table.row_count, runner);
  Rcpp::List wrapped(column_strata.size());
  R_xlen_t column_index = 0;
  for (const Strata& strata : column_strata) {
    wrapped[column_index++] = Rcpp::List::create(
        Rcpp::Named("middles") = wrap_row_indices(strata.median_rows),
        Rcpp::Named("means") = wrap_doubles(strata.means));
  }
  return wrapped;
}
