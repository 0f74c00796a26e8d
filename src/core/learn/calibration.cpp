#include "learn/calibration.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <limits>
#include <map>
#include <utility>

#include "base/normal.h"
#include "base/sorting.h"
#include "learn/small_logit.h"

namespace rosebud {
namespace {

// Prior standard deviations of the difference between adjacent segments'
// slopes, in log-odds per standard deviation of the scores.
constexpr double kInnerSlopeChangeSd = 0.5;
constexpr double kOuterSlopeChangeSd = 2;
// Log-odds this far from the minority class's median result from separation,
// such as a level with no positives, and are uninformative.
constexpr double kOuterKnotDistance = 7;
// Uninformative scores map to nearly the prevalence, but the ranking is never
// reversed.
constexpr double kMinSlope = 1e-3;
// The precision of the normal prior, with mean 1, on a linear curve's slope.
constexpr double kSlopePrecision = 2;

// Scores within this distance on the working scale are merged into one bin.
constexpr double kBinWidth = 0.05;
// Keeps normal quantiles finite.
constexpr double kMinTailProbability = 1e-12;
// Bounds on the scale of the spline's basis.
constexpr double kMinScoreVariance = 0.01;
constexpr double kMinSdRatio = 0.3;

// Rows with nearly equal scores. `x` is on the working scale: log-odds or
// normal scores.
struct Bin {
  double score;
  double x;
  std::array<double, 2> weights;  // by label
  double max_score = 0;

  [[nodiscard]] double weight() const { return weights[0] + weights[1]; }
};

using Bins = std::vector<Bin>;

// Returns one bin per distinct finite score, in ascending order. Infinite
// scores are added to the first or last bin.
Bins bin_distinct_scores(const ScoredRows& rows) {
  Buffer<RankedRow> order(rows.row_count);
  ColumnSorter().sort({rows.scores}, rows.row_count, order.data());
  Bins bins{{0, 0, {}}};
  bool has_score = false;
  for (const RankedRow entry : order) {
    const double score = rows.scores[entry.row];
    if (std::isfinite(score)) {
      if (has_score && score != bins.back().score) bins.emplace_back();
      bins.back().score = bins.back().x = score;
      has_score = true;
    }
    bins.back().weights[rows.labels[entry.row]] += rows.weight(entry.row);
  }
  return bins;
}

std::array<double, 2> sum_class_weights(const Bins& bins) {
  std::array<double, 2> totals{};
  for (const Bin& bin : bins) {
    totals = {totals[0] + bin.weights[0], totals[1] + bin.weights[1]};
  }
  return totals;
}

// Merges adjacent bins and computes each one's `x`. A merged bin's `score` is
// that of its middle input bin.
Bins merge_bins(const Bins& fine_bins, ScoreScale scale) {
  const std::array<double, 2> totals = sum_class_weights(fine_bins);
  const double total = totals[0] + totals[1];
  const auto to_normal_score = [&](double weight) {
    return normal_quantile(std::clamp(weight / total, kMinTailProbability,
                                      1 - kMinTailProbability));
  };
  Bins bins;
  double cumulative_weight = 0;
  for (std::size_t first = 0, end = 0; first < fine_bins.size(); first = end) {
    const double max_bin_weight =
        total * normal_cdf(to_normal_score(cumulative_weight) + kBinWidth) -
        cumulative_weight;
    Bin bin{0, 0, {}};
    do {
      bin.weights = {bin.weights[0] + fine_bins[end].weights[0],
                     bin.weights[1] + fine_bins[end].weights[1]};
      bin.x += fine_bins[end].weight() * fine_bins[end].x;
    } while (++end < fine_bins.size() &&
             (scale != ScoreScale::kRanks
                  ? fine_bins[end].x - fine_bins[first].x < kBinWidth
                  : bin.weight() + fine_bins[end].weight() < max_bin_weight));
    bin.score = fine_bins[(first + end) / 2].score;
    bin.max_score = fine_bins[end - 1].score;
    bin.x = scale != ScoreScale::kRanks
                ? bin.x / bin.weight()
                : to_normal_score(cumulative_weight + bin.weight() / 2);
    cumulative_weight += bin.weight();
    bins.push_back(bin);
  }
  return bins;
}

double compute_quantile(const Bins& bins, Label label, double probability) {
  double remaining_weight = probability * sum_class_weights(bins)[label];
  for (const Bin& bin : bins) {
    remaining_weight -= bin.weights[label];
    if (remaining_weight <= 0) return bin.x;
  }
  return bins.back().x;
}

// A linear spline with knots at the minority class's tertiles and
// kOuterKnotDistance to each side of its median. Its parameters are an
// intercept and each segment's slope.
class LinearSpline {
 public:
  static constexpr Eigen::Index kSegmentCount = 5;

  LinearSpline(const Bins& bins, Label minority) {
    const double lower_tertile = compute_quantile(bins, minority, 1.0 / 3);
    const double upper_tertile = compute_quantile(bins, minority, 2.0 / 3);
    const double median = compute_quantile(bins, minority, 0.5);
    knots_ = {std::min(lower_tertile, median - kOuterKnotDistance),
              lower_tertile, upper_tertile,
              std::max(upper_tertile, median + kOuterKnotDistance)};
    std::array<double, 3> moments{};
    for (const Bin& bin : bins) {
      const double x = std::clamp(bin.x, knots_[0], knots_[3]) - median;
      moments = {moments[0] + bin.weight(), moments[1] + bin.weight() * x,
                 moments[2] + bin.weight() * x * x};
    }
    const double mean = moments[1] / moments[0];
    // Separation inflates the overall standard deviation, but not the minority
    // class's in the tail away from the majority. The 16th and 84th percentiles
    // of a normal distribution are one standard deviation from its median.
    const double minority_sd = std::abs(
        compute_quantile(bins, minority, minority == 1 ? 0.84 : 0.16) - median);
    const double overall_sd = std::sqrt(
        std::max(moments[2] / moments[0] - mean * mean, kMinScoreVariance));
    scale_ = std::clamp(minority_sd, kMinSdRatio * overall_sd, overall_sd);
  }

  [[nodiscard]] const std::array<double, kSegmentCount - 1>& knots() const {
    return knots_;
  }

  // Returns 1, then the signed length of each segment that lies between the
  // lower tertile and `x`, in units of `scale_`.
  [[nodiscard]] Vector compute_basis(double x) const {
    Vector basis(1 + kSegmentCount);
    basis << scale_, std::min(x - knots_[0], 0.0),
        std::clamp(x, knots_[0], knots_[1]) - knots_[1],
        std::clamp(x, knots_[1], knots_[2]) - knots_[1],
        std::clamp(x, knots_[2], knots_[3]) - knots_[2],
        std::max(x - knots_[3], 0.0);
    return basis / scale_;
  }

  static Matrix make_penalty_matrix() {
    Matrix penalty_matrix = Matrix::Zero(1 + kSegmentCount, 1 + kSegmentCount);
    for (Eigen::Index j = 1; j < kSegmentCount; ++j) {
      const double prior_sd = j == 1 || j == kSegmentCount - 1
                                  ? kOuterSlopeChangeSd
                                  : kInnerSlopeChangeSd;
      Vector difference = Vector::Zero(1 + kSegmentCount);
      difference[j] = 1 / prior_sd;
      difference[j + 1] = -1 / prior_sd;
      penalty_matrix += difference * difference.transpose();
    }
    return penalty_matrix;
  }

 private:
  std::array<double, kSegmentCount - 1> knots_{};
  double scale_ = 1;
};

// The regression's input: one weighted row per bin, fold and label.
struct AggregatedRows {
  Buffer<Label> labels;
  Buffer<double> x;
  Buffer<double> weights;
  std::vector<int> folds;

  void add(double value, Label label, double weight,
           int fold = SmallLogit::kNoFold) {
    if (weight == 0) return;
    labels.push_back(label);
    x.push_back(value);
    weights.push_back(weight);
    folds.push_back(fold);
  }
  [[nodiscard]] ScoredRows as_scored_rows() const {
    return {labels.data(), x.data(), x.size(), weights.data()};
  }
};

AggregatedRows aggregate_by_bin(const Bins& bins) {
  AggregatedRows aggregated;
  for (const Bin& bin : bins) {
    for (const Label label : {0, 1})
      aggregated.add(bin.x, label, bin.weights[label]);
  }
  return aggregated;
}

AggregatedRows aggregate_by_fold(const Bins& bins, const ScoredRows& rows,
                                 const int* folds) {
  std::map<std::pair<int, const Bin*>, std::array<double, 2>> totals;
  for (std::size_t i = 0; i < rows.row_count; ++i) {
    const auto bin = std::partition_point(
        bins.begin(), bins.end() - 1, [&](const Bin& candidate) {
          return candidate.max_score < rows.scores[i];
        });
    totals[{folds[i], &*bin}][rows.labels[i]] += rows.weight(i);
  }
  AggregatedRows aggregated;
  for (const auto& [key, weights] : totals) {
    for (const Label label : {0, 1})
      aggregated.add(key.second->x, label, weights[label], key.first);
  }
  return aggregated;
}

// A function from the working scale to log-odds, up to a constant, and its
// knots.
struct CalibrationCurve {
  std::function<double(double)> log_odds;
  std::vector<double> knots;
};

CalibrationCurve fit_linear_curve(const AggregatedRows& aggregated,
                                  Runner& runner) {
  SmallLogit model(aggregated.as_scored_rows(), 1);
  model.folds = aggregated.folds;
  std::copy(aggregated.x.begin(), aggregated.x.end(),
            model.terms.col(1).data());
  model.prior_mean[1] = 1;
  model.precision(1, 1) = kSlopePrecision;
  model.lower_bounds[1] = kMinSlope;
  return {[slope = model.fit(runner)[1]](double x) { return slope * x; }, {}};
}

CalibrationCurve fit_spline_curve(AggregatedRows aggregated, const Bins& bins,
                                  Label minority, Runner& runner) {
  // A pseudo-observation of each class, with weight 0.5 at the other class's
  // median, prevents separation.
  for (const Label label : {0, 1})
    aggregated.add(compute_quantile(bins, 1 - label, 0.5), label, 0.5);
  const LinearSpline spline(bins, minority);
  SmallLogit model(aggregated.as_scored_rows(), LinearSpline::kSegmentCount);
  model.folds = aggregated.folds;
  for (Eigen::Index i = 0; i < model.terms.rows(); ++i)
    model.terms.row(i) = spline.compute_basis(aggregated.x[i]);
  model.precision = LinearSpline::make_penalty_matrix();
  model.lower_bounds.tail(LinearSpline::kSegmentCount).setConstant(kMinSlope);
  return {[spline, beta = model.fit(runner)](double x) {
            return spline.compute_basis(x).dot(beta);
          },
          {spline.knots().begin(), spline.knots().end()}};
}

void add_knot(Calibration& calibration, double knot, double log_odds) {
  constexpr double kMaxDouble = std::numeric_limits<double>::max();
  knot = std::clamp(knot, -kMaxDouble, kMaxDouble);
  if (calibration.knots.empty() || (knot / 2 > calibration.knots.back() / 2 &&
                                    log_odds > calibration.log_odds.back())) {
    calibration.knots.push_back(knot);
    calibration.log_odds.push_back(log_odds);
  }
}

// Adds a knot at each end for extrapolation. The slope between the last two
// bins is unstable, so each end uses the mean slope of its half of the knots.
Calibration add_extrapolation_knots(const Calibration& calibration) {
  if (calibration.knots.size() == 1) {
    const double half_width = 1 + std::abs(calibration.knots[0]);
    Calibration flat;
    for (const double side : {-1, 0, 1}) {
      add_knot(flat, calibration.knots[0] + side * half_width,
               calibration.log_odds[0] + side * kMinSlope);
    }
    return flat;
  }
  Calibration extended;
  const auto add_reflected_knot = [&](std::size_t end, std::size_t inner) {
    add_knot(extended,
             calibration.knots[end] +
                 (calibration.knots[end] - calibration.knots[inner]),
             2 * calibration.log_odds[end] - calibration.log_odds[inner]);
  };
  const std::size_t last = calibration.knots.size() - 1;
  add_reflected_knot(0, (last + 1) / 2);
  for (std::size_t i = 0; i <= last; ++i)
    add_knot(extended, calibration.knots[i], calibration.log_odds[i]);
  add_reflected_knot(last, last / 2);
  return extended;
}

}  // namespace

double Calibration::operator()(double score) const {
  const auto segment = static_cast<std::size_t>(
      std::upper_bound(knots.begin() + 1, knots.end() - 1, score) -
      knots.begin() - 1);
  // Halving first keeps the difference of two huge scores finite.
  const double fraction = (score / 2 - knots[segment] / 2) /
                          (knots[segment + 1] / 2 - knots[segment] / 2);
  const double value = log_odds[segment] +
                       fraction * (log_odds[segment + 1] - log_odds[segment]);
  // Rounding must not raise the result above the next knot's log-odds.
  return fraction <= 1 ? std::min(value, log_odds[segment + 1]) : value;
}

bool Calibration::is_valid() const {
  bool valid = knots.size() >= 2 && knots.size() == log_odds.size();
  for (std::size_t i = 0; valid && i < knots.size(); ++i) {
    valid = std::isfinite(knots[i]) && std::isfinite(log_odds[i]) &&
            (i == 0 || (knots[i] / 2 > knots[i - 1] / 2 &&
                        log_odds[i] > log_odds[i - 1]));
  }
  return valid;
}

double fit_intercept_shift(const ScoredRows& rows, Runner& runner) {
  SmallLogit model(rows, 0);
  if (!(model.positives.sum() > 0 &&
        model.positives.sum() < model.weights.sum()))
    return kMissing;
  std::copy_n(rows.scores, rows.row_count, model.offsets.data());
  return model.fit(runner)[0];
}

Calibration fit_calibration(const ScoredRows& held_out, const int* folds,
                            ScoreScale scale, double repeats, Runner& runner) {
  const Bins bins = merge_bins(bin_distinct_scores(held_out), scale);
  const auto positive_count = static_cast<double>(
      std::count(held_out.labels, held_out.labels + held_out.row_count, 1));
  const double negative_count =
      static_cast<double>(held_out.row_count) - positive_count;
  const Label minority = positive_count <= negative_count ? 1 : 0;

  // Rescale the weights so that the minority class's sum to its distinct row
  // count, which is the effective sample size.
  AggregatedRows aggregated = folds != nullptr
                                  ? aggregate_by_fold(bins, held_out, folds)
                                  : aggregate_by_bin(bins);
  const double weight_scale = sum_class_weights(bins)[minority] * repeats /
                              std::min(positive_count, negative_count);
  for (double& weight : aggregated.weights) weight /= weight_scale;
  const CalibrationCurve curve =
      scale == ScoreScale::kLinear
          ? fit_linear_curve(aggregated, runner)
          : fit_spline_curve(std::move(aggregated), bins, minority, runner);

  AggregatedRows pooled = aggregate_by_bin(bins);
  std::transform(pooled.x.begin(), pooled.x.end(), pooled.x.begin(),
                 curve.log_odds);
  const double intercept = fit_intercept_shift(pooled.as_scored_rows(), runner);

  Calibration calibration;
  if (scale == ScoreScale::kRanks) {
    for (const Bin& bin : bins)
      add_knot(calibration, bin.score, intercept + curve.log_odds(bin.x));
    return add_extrapolation_knots(calibration);
  }
  const auto add_curve_knot = [&](double x) {
    add_knot(calibration, x, intercept + curve.log_odds(x));
  };
  add_curve_knot(curve.knots.empty() ? 0 : curve.knots.front() - 1);
  for (const double knot : curve.knots) add_curve_knot(knot);
  add_curve_knot(curve.knots.empty() ? 1 : curve.knots.back() + 1);
  return calibration;
}

}  // namespace rosebud
