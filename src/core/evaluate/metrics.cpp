#include "evaluate/metrics.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <optional>
#include <stdexcept>

#include "evaluate/risk_metrics.h"

namespace rosebud {
namespace {

double divide_or_missing(double numerator, double denominator) {
  return denominator > 0 ? numerator / denominator : kMissing;
}

double compute_precision(const ConfusionMatrix& confusion) {
  return divide_or_missing(
      confusion.true_positives,
      confusion.true_positives + confusion.false_positives);
}
double compute_recall(const ConfusionMatrix& confusion) {
  return divide_or_missing(confusion.true_positives, confusion.positives);
}
double compute_specificity(const ConfusionMatrix& confusion) {
  return divide_or_missing(confusion.negatives - confusion.false_positives,
                           confusion.negatives);
}
double compute_npv(const ConfusionMatrix& confusion) {
  const double true_negatives = confusion.negatives - confusion.false_positives;
  return divide_or_missing(
      true_negatives,
      true_negatives + (confusion.positives - confusion.true_positives));
}
double compute_flagged_rate(const ConfusionMatrix& confusion) {
  return divide_or_missing(confusion.true_positives + confusion.false_positives,
                           confusion.positives + confusion.negatives);
}
double compute_g_mean(const ConfusionMatrix& confusion) {
  return std::sqrt(compute_recall(confusion) * compute_specificity(confusion));
}
// If the recall is 0, these two means are 0 even if the precision is undefined.
double compute_f_measure(const ConfusionMatrix& confusion) {
  return confusion.true_positives > 0
             ? 2 * confusion.true_positives /
                   (confusion.true_positives + confusion.false_positives +
                    confusion.positives)
             : compute_recall(confusion);
}
double compute_pr_mean(const ConfusionMatrix& confusion) {
  return confusion.true_positives > 0 ? std::sqrt(compute_precision(confusion) *
                                                  compute_recall(confusion))
                                      : compute_recall(confusion);
}
double compute_error_rate(const ConfusionMatrix& confusion) {
  return divide_or_missing(confusion.false_positives +
                               (confusion.positives - confusion.true_positives),
                           confusion.positives + confusion.negatives);
}
double compute_accuracy(const ConfusionMatrix& confusion) {
  return 1 - compute_error_rate(confusion);
}
double compute_false_positive_rate(const ConfusionMatrix& confusion) {
  return divide_or_missing(confusion.false_positives, confusion.negatives);
}
// Cohen's kappa: 1 minus the ratio of the error rate to its value by chance.
double compute_kappa(const ConfusionMatrix& confusion) {
  const double prevalence = divide_or_missing(
      confusion.positives, confusion.positives + confusion.negatives);
  const double flagged_rate = compute_flagged_rate(confusion);
  return 1 - divide_or_missing(compute_error_rate(confusion),
                               prevalence * (1 - flagged_rate) +
                                   (1 - prevalence) * flagged_rate);
}
double compute_balanced_accuracy(const ConfusionMatrix& confusion) {
  return (compute_recall(confusion) + compute_specificity(confusion)) / 2;
}
// Constant predictions have a correlation of 0, or NaN if a class is absent.
double compute_mcc(const ConfusionMatrix& confusion) {
  const double total_weight = confusion.positives + confusion.negatives;
  const double flagged_rate = compute_flagged_rate(confusion);
  const double informedness =
      compute_recall(confusion) + compute_specificity(confusion) - 1;
  if (flagged_rate <= 0 || flagged_rate >= 1) return informedness * 0;
  return informedness * std::sqrt(confusion.positives / total_weight *
                                  (confusion.negatives / total_weight) /
                                  (flagged_rate * (1 - flagged_rate)));
}

ConfusionMatrix compute_confusion_matrix(const ScoredRows& predicted) {
  ConfusionMatrix counts;
  for (std::size_t i = 0; i < predicted.row_count; ++i) {
    const double positive = predicted.weight(i) * predicted.labels[i];
    const double negative = predicted.weight(i) - positive;
    counts.true_positives += predicted.scores[i] * positive;
    counts.false_positives += predicted.scores[i] * negative;
    counts.positives += positive;
    counts.negatives += negative;
  }
  return counts;
}

// The maximum absolute difference between the classes' score distributions.
double compute_ks_statistic(const ScoredRows& rows) {
  std::array<double, 2> totals{};
  for (std::size_t i = 0; i < rows.row_count; ++i) {
    totals[rows.labels[i] != 0 ? 1 : 0] += rows.weight(i);
  }
  if (totals[0] <= 0 || totals[1] <= 0) return kMissing;
  std::vector<std::size_t> order(rows.row_count);
  std::iota(order.begin(), order.end(), std::size_t{0});
  std::stable_sort(order.begin(), order.end(),
                   [&](std::size_t a, std::size_t b) {
                     return rows.scores[a] < rows.scores[b];
                   });
  std::array<double, 2> cumulative{};
  double statistic = 0;
  for (std::size_t i = 0; i + 1 < order.size(); ++i) {
    const std::size_t row = order[i];
    cumulative[rows.labels[row] != 0 ? 1 : 0] += rows.weight(row);
    if (rows.scores[row] == rows.scores[order[i + 1]]) continue;
    statistic = std::max(statistic, std::abs(cumulative[0] / totals[0] -
                                             cumulative[1] / totals[1]));
  }
  return std::min(statistic, 1.0);
}

}  // namespace

const std::vector<Metric>& get_metric_registry() {
  using Optimum = Metric::Optimum;
  constexpr const char* kOneClass = "only one class is present";
  constexpr const char* kNoPositives = "there are no positives";
  constexpr const char* kNoRows = "there are no rows";
  static const std::vector<Metric> metrics{
      {"auc", &RankMetrics::auc, Optimum::kMaximum, kOneClass},
      {"pr_auc", &RankMetrics::average_precision, Optimum::kMaximum, kOneClass},
      // These two are not fields of RankMetrics: see compute_metrics().
      {"gini", &RankMetrics::auc, Optimum::kMaximum, kOneClass},
      {"ks", Metric::FromRanks{}, Optimum::kMaximum, kOneClass},
      {"brier", brier_score, Optimum::kMinimum, kNoRows},
      {"log_loss", log_loss, Optimum::kMinimum, kNoRows},
      {"calibration_slope", calibration_slope, Optimum::kTarget,
       "a class is absent, or the risks are constant or separate the classes",
       1},
      {"calibration_intercept", calibration_intercept, Optimum::kTarget,
       kOneClass, 0},
      {"oe_ratio", observed_to_expected, Optimum::kTarget, "every risk is 0",
       1},
      {"flagged", compute_flagged_rate, Optimum::kTarget, kNoRows},
      {"precision", compute_precision, Optimum::kMaximum,
       "no row is predicted positive"},
      {"npv", compute_npv, Optimum::kMaximum,
       "every row is predicted positive"},
      {"recall", compute_recall, Optimum::kMaximum, kNoPositives},
      {"sensitivity", compute_recall, Optimum::kMaximum, kNoPositives},
      {"specificity", compute_specificity, Optimum::kMaximum,
       "there are no negatives"},
      {"false_positive_rate", compute_false_positive_rate, Optimum::kMinimum,
       "there are no negatives"},
      {"f", compute_f_measure, Optimum::kMaximum, kNoPositives},
      {"f1", compute_f_measure, Optimum::kMaximum, kNoPositives},
      {"g_mean", compute_g_mean, Optimum::kMaximum, kOneClass},
      {"pr_mean", compute_pr_mean, Optimum::kMaximum, kNoPositives},
      {"error", compute_error_rate, Optimum::kMinimum, kNoRows},
      {"accuracy", compute_accuracy, Optimum::kMaximum, kNoRows},
      {"balanced_accuracy", compute_balanced_accuracy, Optimum::kMaximum,
       kOneClass},
      {"mcc", compute_mcc, Optimum::kMaximum, kOneClass},
      {"kappa", compute_kappa, Optimum::kMaximum,
       "every label and prediction is the same class"},
  };
  return metrics;
}

const Metric& find_metric(const std::string& name) {
  for (const Metric& metric : get_metric_registry()) {
    if (metric.name == name) return metric;
  }
  throw std::logic_error("The metric `" + name + "` is not registered.");
}

std::vector<double> compute_metrics(const ScoredRows& rows,
                                    const std::vector<const Metric*>& metrics,
                                    Runner& runner) {
  std::optional<RankMetrics> ranks;
  std::optional<ConfusionMatrix> counts;
  std::vector<double> values;
  for (const Metric* metric : metrics) {
    if (metric->name == "ks") {
      values.push_back(compute_ks_statistic(rows));
    } else if (const auto* field =
                   std::get_if<Metric::FromRanks>(&metric->compute)) {
      if (!ranks) ranks = compute_rank_metrics(rows, runner);
      const double value = (*ranks).*(*field);
      values.push_back(metric->name == "gini" ? 2 * value - 1 : value);
    } else if (const auto* from_confusion =
                   std::get_if<Metric::FromConfusion>(&metric->compute)) {
      if (!counts) counts = compute_confusion_matrix(rows);
      values.push_back((*from_confusion)(*counts));
    } else {
      values.push_back(std::get<Metric::FromRisks>(metric->compute)(rows));
    }
  }
  return values;
}

}  // namespace rosebud
