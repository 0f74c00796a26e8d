#include "evaluate/risk_metrics.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "base/logistic.h"
#include "learn/calibration.h"
#include "learn/small_logit.h"

namespace rosebud {
namespace {

double clamp_risk(double risk) {
  return std::clamp(risk, kRiskEpsilon, 1 - kRiskEpsilon);
}

template <typename Value>
double compute_weighted_mean(const ScoredRows& rows, Value value) {
  double total = 0;
  double weight = 0;
  for (std::size_t i = 0; i < rows.row_count; ++i) {
    total += rows.weight(i) * value(rows.scores[i], rows.labels[i]);
    weight += rows.weight(i);
  }
  return weight > 0 ? total / weight : kMissing;
}

// Rows whose scores are the log-odds of their risks. Above kMaxUnbinnedRows,
// rows of the same class and nearly equal score are merged at their mean. That
// speeds up the regression, and changes its result by about 1e-6.
class LogOddsRows {
 public:
  explicit LogOddsRows(const ScoredRows& risks) {
    const bool uses_bins =
        risks.row_count > kMaxUnbinnedRows && is_dispersed(risks);
    Buffer<Bin> bins(uses_bins ? 2 * kBinCount : 0, Bin{});
    for (std::size_t i = 0; i < risks.row_count; ++i) {
      const double score = to_log_odds(clamp_risk(risks.scores[i]));
      if (!uses_bins) {
        add(risks.labels[i], score, risks.weight(i));
        continue;
      }
      const auto bin_index =
          static_cast<std::size_t>((score + kMaxAbsLogOdds) * kBinsPerUnit);
      Bin& bin = bins[2 * bin_index + risks.labels[i]];
      bin.weight += risks.weight(i);
      bin.total += risks.weight(i) * score;
    }
    for (std::size_t i = 0; i < bins.size(); ++i) {
      const auto [weight, total] = bins[i];
      if (weight > 0) add(static_cast<Label>(i % 2), total / weight, weight);
    }
  }

  [[nodiscard]] ScoredRows as_scored_rows() const {
    return {labels_.data(), scores_.data(), scores_.size(), weights_.data()};
  }

 private:
  static constexpr std::size_t kMaxUnbinnedRows = 50000;
  // Exceeds the log-odds of any clamped risk.
  static constexpr std::size_t kMaxAbsLogOdds = 35;
  static constexpr std::size_t kBinsPerUnit = 512;
  static constexpr std::size_t kBinCount = 2 * kMaxAbsLogOdds * kBinsPerUnit;
  // The sample and criteria of is_dispersed().
  static constexpr std::size_t kSampledPairCount = 100;
  static constexpr double kMinLogOddsDistance = 0.5;
  static constexpr int kMinDistantPairCount = 20;

  struct Bin {
    double weight;
    double total;
  };

  // Nearly constant risks would all fall in a few bins.
  static bool is_dispersed(const ScoredRows& risks) {
    const auto log_odds = [&](std::size_t i) {
      return to_log_odds(clamp_risk(
          risks.scores[i * ((risks.row_count - 1) / kSampledPairCount)]));
    };
    int distant_pair_count = 0;
    for (std::size_t i = 0; i < kSampledPairCount; ++i)
      distant_pair_count += static_cast<int>(
          std::abs(log_odds(i + 1) - log_odds(i)) > kMinLogOddsDistance);
    return distant_pair_count >= kMinDistantPairCount;
  }

  void add(Label label, double score, double weight) {
    labels_.push_back(label);
    scores_.push_back(score);
    weights_.push_back(weight);
  }

  Buffer<Label> labels_;
  Buffer<double> scores_;
  Buffer<double> weights_;
};

// Whether each class has a score below one of the other's.
bool classes_overlap(const ScoredRows& rows) {
  std::array min_scores{kInfinity, kInfinity};
  std::array max_scores{-kInfinity, -kInfinity};
  for (std::size_t i = 0; i < rows.row_count; ++i) {
    const Label label = rows.labels[i];
    min_scores[label] = std::min(min_scores[label], rows.scores[i]);
    max_scores[label] = std::max(max_scores[label], rows.scores[i]);
  }
  return min_scores[0] < max_scores[1] && min_scores[1] < max_scores[0];
}

}  // namespace

double brier_score(const ScoredRows& rows) {
  return compute_weighted_mean(rows, [](double risk, Label label) {
    return (risk - label) * (risk - label);
  });
}

double log_loss(const ScoredRows& rows) {
  return compute_weighted_mean(rows, [](double risk, Label label) {
    return -std::log(clamp_risk(label == 1 ? risk : 1 - risk));
  });
}

double observed_to_expected(const ScoredRows& rows) {
  const double observed = compute_weighted_mean(
      rows, [](double /*risk*/, Label label) { return label; });
  const double expected = compute_weighted_mean(
      rows, [](double risk, Label /*label*/) { return risk; });
  return expected > 0 ? observed / expected : kMissing;
}

double fit_logistic_slope(const ScoredRows& rows, const double* offsets,
                          Runner& runner) {
  if (!classes_overlap(rows)) return kMissing;
  SmallLogit model(rows, 1);
  std::copy_n(rows.scores, rows.row_count, model.terms.col(1).data());
  if (offsets != nullptr)
    std::copy_n(offsets, rows.row_count, model.offsets.data());
  return model.fit(runner)[1];
}

double calibration_slope(const ScoredRows& rows) {
  Runner serial_runner(1);
  return fit_logistic_slope(LogOddsRows(rows).as_scored_rows(), nullptr,
                            serial_runner);
}

double calibration_intercept(const ScoredRows& rows) {
  Runner serial_runner(1);
  return fit_intercept_shift(LogOddsRows(rows).as_scored_rows(), serial_runner);
}

}  // namespace rosebud
