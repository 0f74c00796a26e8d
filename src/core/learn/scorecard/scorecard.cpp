// The scorecard learner. It fits an accurate, self-tuning additive teacher
// model (ridge and boosted stumps), and distils that into a short points table.
#include <algorithm>
#include <cmath>
#include <utility>

#include "base/subsampling.h"
#include "learn/calibration.h"
#include "learn/learners.h"
#include "learn/linear/logit_design.h"
#include "learn/scorecard/distill.h"
#include "learn/scorecard/scorecard_model.h"

namespace rosebud {

MakeLearner make_additive;

namespace {

enum Stream { kTeacher, kSubsampling };

constexpr double kTeacherFoldCount = 3;
constexpr double kMaxDistillationRows = 20000;
constexpr double kMaxLogOddsDeviation = 12;

double compute_intercept_shift(const Table& table,
                               const Buffer<double>& log_odds, Runner& runner) {
  return fit_intercept_shift(
      {table.labels, log_odds.data(), table.row_count, table.weights}, runner);
}

// Importance-samples rows by their influence on the fit, with
// inverse-probability weights.
WeightedRows sample_distillation_rows(const Table& table,
                                      const Buffer<double>& target, Key key) {
  const double weight_unit = mean_minority_weight(table);
  const std::vector<double> totals = table.class_weights();
  const double prevalence = totals[1] / (totals[0] + totals[1]);
  WeightedRows all_rows;
  for (RowIndex row = 0; row < table.row_count; ++row)
    all_rows.push_back({row, table.weight(row) / weight_unit});
  const auto compute_priority = [&](RowIndex row) {
    const double probability = to_probability(target[row]);
    return probability * (1 - prevalence) + (1 - probability) * prevalence;
  };
  Random random(key);
  WeightedRows sampled_rows;
  subsample_by_weight(all_rows, kMaxDistillationRows, compute_priority, random,
                      sampled_rows);
  return sampled_rows;
}

// Converts `effect` to integer points, with 0 for the highest-risk bin.
// Adjacent steps with equal points are merged.
ScorecardVariable round_effect(const ColumnEffect& effect,
                               const PointScale& scale) {
  const std::vector<double>& step_values = effect.steps.values;
  const double max_value =
      *std::max_element(step_values.begin(), step_values.end());
  const auto to_points = [&](double step_value) {
    return std::round((max_value - step_value) / -scale.log_odds_per_point());
  };
  std::vector<double> points;
  std::vector<std::size_t> merged_indices;
  for (std::size_t step = 0; step + 1 < step_values.size(); ++step) {
    if (points.empty() || to_points(step_values[step]) != points.back())
      points.push_back(to_points(step_values[step]));
    merged_indices.push_back(points.size() - 1);
  }
  points.push_back(to_points(step_values.back()));
  return {
      effect.fine_binning.merged(effect.steps.by_bin).merged(merged_indices),
      points};
}

class Scorecard : public Learner {
 public:
  explicit Scorecard(const Settings& settings)
      : max_bins_(settings.get_count("bins")),
        scale_{settings.get_number("points"), settings.get_number("odds"),
               settings.get_number("doubling")},
        directions_(read_directions(settings)),
        teacher_(make_additive({{"folds", Settings::Numbers{kTeacherFoldCount}},
                                {"directions", directions_}})) {}

  FitResult fit(const TrainingInput& training, Runner& runner) const override {
    const Table& table = training.table;
    const Buffer<double> target = compute_target(training, runner);
    RowIndices row_indices;
    Buffer<double> weights;
    for (const WeightedRow& sampled_row : sample_distillation_rows(
             table, target, training.key.child(kSubsampling))) {
      row_indices.push_back(sampled_row.row);
      weights.push_back(sampled_row.weight);
    }
    Subset subsample(table, row_indices);
    subsample.set_weights(std::move(weights));

    PointsTable scorecard{scale_, scale_.points};
    for (const ColumnEffect& effect : distill_effects(
             subsample.table(), gather_rows(target.data(), row_indices),
             max_bins_, directions_, runner)) {
      ScorecardVariable variable = round_effect(effect, scale_);
      if (*std::max_element(variable.points.begin(), variable.points.end()) > 0)
        scorecard.variables.push_back(std::move(variable));
    }
    calibrate_base_points(scorecard, table, runner);
    return {make_scorecard_model(std::move(scorecard))};
  }

 private:
  // Returns the teacher's log-odds, with the intercept calibrated to the
  // training rows.
  Buffer<double> compute_target(const TrainingInput& training,
                                Runner& runner) const {
    const Table& table = training.table;
    TrainingInput teacher_input = training;
    teacher_input.key = training.key.child(kTeacher);
    Buffer<double> target =
        teacher_->fit(teacher_input, runner).model->score(table, runner);
    const double shift = compute_intercept_shift(table, target, runner);
    const std::vector<double> totals = table.class_weights();
    const double prior_log_odds = std::log(totals[1] / totals[0]);
    for (double& value : target)
      value = std::clamp(value + shift, prior_log_odds - kMaxLogOddsDeviation,
                         prior_log_odds + kMaxLogOddsDeviation);
    return target;
  }

  // Sets `base_points` so that the mean predicted probability matches the
  // training prevalence.
  static void calibrate_base_points(PointsTable& scorecard, const Table& table,
                                    Runner& runner) {
    Buffer<double> log_odds(table.row_count);
    scorecard.add_points(table, {0, table.row_count}, log_odds.data());
    for (double& value : log_odds) value = scorecard.scale.log_odds(value);
    scorecard.base_points =
        std::round(scorecard.base_points +
                   compute_intercept_shift(table, log_odds, runner) /
                       scorecard.scale.log_odds_per_point());
  }

  std::size_t max_bins_;
  PointScale scale_;
  Directions directions_;
  LearnerPtr teacher_;
};

}  // namespace

LearnerPtr make_scorecard(const Settings& settings) {
  return std::make_unique<Scorecard>(settings);
}

}  // namespace rosebud
