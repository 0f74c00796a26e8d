#include <algorithm>
#include <stdexcept>
#include <string>
#include <vector>

#include "convert.h"
#include "evaluate/histogram.h"
#include "evaluate/metrics.h"
#include "evaluate/risk_metrics.h"
#include "evaluate/threshold_counts.h"
#include "evaluate/variance.h"

using namespace rosebud;

namespace {

// The cost of computing metrics for one row, in Runner work units.
constexpr std::size_t kWorkPerRow = 4;

// Labels and groups are used as indices, and may come from a saved result.
Table as_truth(const Rcpp::List& truth) {
  Table table = as_table(truth);
  bool is_valid = table.labels != nullptr;
  for (std::size_t i = 0; is_valid && i < table.row_count; ++i) {
    is_valid = table.labels[i] < 2 &&
               (table.groups == nullptr || table.groups[i] >= 0);
  }
  require_valid_result(is_valid);
  return table;
}

}  // namespace

// Returns the metric registry as a list of columns.
// [[Rcpp::export(rng = false)]]
Rcpp::List core_list_metrics() {
  using Optimum = Metric::Optimum;
  std::vector<std::string> names, inputs, undefined_conditions;
  std::vector<double> directions, targets;
  for (const Metric& metric : get_metric_registry()) {
    names.push_back(metric.name);
    inputs.emplace_back(
        std::holds_alternative<Metric::FromRanks>(metric.compute) ? "ranks"
        : std::holds_alternative<Metric::FromRisks>(metric.compute)
            ? "risks"
            : "classes");
    directions.push_back(metric.optimum == Optimum::kMaximum   ? 1
                         : metric.optimum == Optimum::kMinimum ? -1
                                                               : 0);
    undefined_conditions.push_back(metric.undefined_when);
    targets.push_back(metric.target);
  }
  return Rcpp::List::create(
      Rcpp::Named("name") = names, Rcpp::Named("input") = inputs,
      Rcpp::Named("better") = directions,
      Rcpp::Named("undefined_when") = undefined_conditions,
      Rcpp::Named("ideal") = targets);
}

// Returns a column-major matrix with a row for each of `metrics` and a column
// for each of `scored_sets`.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector core_compute_metrics(
    const Rcpp::List& scored_sets, const std::vector<std::string>& metrics,
    const Rcpp::List& control) {
  std::vector<const Metric*> selected_metrics(metrics.size());
  std::transform(metrics.begin(), metrics.end(), selected_metrics.begin(),
                 [](const std::string& name) { return &find_metric(name); });
  std::vector<ScoredRows> sets;
  std::size_t total_row_count = 0;
  for (const Rcpp::List set : scored_sets)
    total_row_count += sets.emplace_back(as_scored_rows(set)).row_count;

  Rcpp::NumericVector values =
      allocate(REALSXP, selected_metrics.size() * sets.size());
  double* const output = values.begin();
  Runner runner = as_runner(control);
  runner.for_each(
      sets.size(), kWorkPerRow * total_row_count, [&](std::size_t set_index) {
        const std::vector<double> set_values =
            compute_metrics(sets[set_index], selected_metrics, runner);
        std::copy(set_values.begin(), set_values.end(),
                  output + set_index * selected_metrics.size());
      });
  return values;
}

// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector core_compute_rank_influence(const Rcpp::List& scored,
                                                const std::string& metric,
                                                const Rcpp::List& control) {
  const ScoredRows scored_rows = as_scored_rows(scored);
  Rcpp::NumericVector influence = allocate(REALSXP, scored_rows.row_count);
  Runner runner = as_runner(control);
  compute_rank_influence(
      scored_rows, std::get<Metric::FromRanks>(find_metric(metric).compute),
      influence.begin(), runner);
  return influence;
}

// [[Rcpp::export(rng = false)]]
std::vector<double> core_compute_effective_size(
    const Rcpp::List& truth, const Rcpp::IntegerVector& row_indices) {
  const Table table = as_truth(truth);
  const ByClass effective_sizes = compute_effective_size(
      table, as_row_indices(row_indices, table.row_count));
  return {effective_sizes.begin(), effective_sizes.end()};
}

// `row_sets` and `influences` have one vector for each test set.
// [[Rcpp::export(rng = false)]]
Rcpp::List core_sum_squared_influence(const Rcpp::List& truth,
                                      const Rcpp::List& row_sets,
                                      const Rcpp::List& influences,
                                      const std::vector<double>& scale,
                                      bool centred) {
  const Table table = as_truth(truth);
  std::vector<InfluenceSet> sets;
  for (R_xlen_t i = 0; i < row_sets.size(); ++i) {
    SEXP set_influence = influences.at(i);
    if (TYPEOF(set_influence) != REALSXP ||
        Rf_xlength(set_influence) != Rf_xlength(row_sets[i]))
      throw std::logic_error(
          "Each element of `influences` must be a double vector with one value "
          "for each row index.");
    sets.push_back(
        {as_row_indices(row_sets[i], table.row_count), REAL_RO(set_influence)});
  }
  const InfluenceSquares squares =
      sum_squared_influence(table, sets, {scale.at(0), scale.at(1)}, centred);
  const auto wrap_sums = [](const SumsOfSquares& sums) {
    return Rcpp::NumericVector(sums.begin(), sums.end());
  };
  return Rcpp::List::create(
      Rcpp::Named("apart") = wrap_sums(squares.per_set),
      Rcpp::Named("together") = wrap_sums(squares.pooled));
}

// Computes `metric` at each operating point. `prevalences` has one value, or
// one for each point.
// [[Rcpp::export(rng = false)]]
Rcpp::NumericVector core_compute_confusion_metric(
    const std::string& metric, const Rcpp::NumericVector& recalls,
    const Rcpp::NumericVector& false_positive_rates,
    const Rcpp::NumericVector& prevalences) {
  const auto compute =
      std::get<Metric::FromConfusion>(find_metric(metric).compute);
  Rcpp::NumericVector values(recalls.size());
  for (R_xlen_t i = 0; i < values.size(); ++i) {
    const double prevalence = prevalences.at(prevalences.size() > 1 ? i : 0);
    values[i] = compute({recalls[i] * prevalence,
                         false_positive_rates.at(i) * (1 - prevalence),
                         prevalence, 1 - prevalence});
  }
  return values;
}

// [[Rcpp::export(rng = false)]]
Rcpp::List core_count_by_threshold(const Rcpp::List& scored) {
  const ThresholdCounts counts = count_by_threshold(as_scored_rows(scored));
  return Rcpp::List::create(
      Rcpp::Named("score") = wrap_doubles(counts.scores),
      Rcpp::Named("flagged") = wrap_doubles(counts.predicted_positives),
      Rcpp::Named("hits") = wrap_doubles(counts.true_positives));
}

// `offsets` has one value for each row, or is empty.
// [[Rcpp::export(rng = false)]]
double core_fit_logistic_slope(const Rcpp::List& scored,
                               const Rcpp::NumericVector& offsets,
                               const Rcpp::List& control) {
  const ScoredRows scored_rows = as_scored_rows(scored);
  const bool has_offsets =
      static_cast<std::size_t>(offsets.size()) == scored_rows.row_count;
  Runner runner = as_runner(control);
  return fit_logistic_slope(scored_rows,
                            has_offsets ? offsets.begin() : nullptr, runner);
}

// Returns the bin edges of each column.
// [[Rcpp::export(rng = false)]]
std::vector<std::vector<double>> core_compute_coarse_edges(
    const Rcpp::List& dataset, std::size_t max_bin_count,
    const Rcpp::List& control) {
  const Table table = as_table(dataset);
  std::vector<std::vector<double>> edges(table.columns.size());
  as_runner(control).for_each(
      edges.size(), table.cell_count(), [&](std::size_t j) {
        edges[j] = compute_coarse_edges(table.columns[j], table.row_count,
                                        max_bin_count);
      });
  return edges;
}

// Returns the histogram of each column j, with bin edges `edges[j]`.
// [[Rcpp::export(rng = false)]]
std::vector<std::vector<double>> core_compute_histograms(
    const Rcpp::List& dataset, const std::vector<std::vector<double>>& edges,
    std::size_t set_count, const Rcpp::List& control) {
  const Table table = as_table(dataset);
  std::vector<std::vector<double>> histograms(table.columns.size());
  Runner runner = as_runner(control);
  runner.for_each(histograms.size(), table.cell_count(), [&](std::size_t j) {
    histograms[j] = compute_histogram(table, table.columns[j], edges.at(j),
                                      set_count, runner);
  });
  return histograms;
}
