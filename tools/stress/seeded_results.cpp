// Seeded results that must agree across platforms. The table is well
// conditioned, because with extreme values a rounding error can change a split.
#include <cmath>
#include <iomanip>
#include <numeric>
#include <vector>

#include "base/logistic.h"
#include "checks.h"
#include "evaluate/auc.h"
#include "evaluate/jobs.h"
#include "learn/calibration.h"
#include "learn/learners.h"
#include "learner_settings.h"
#include "sample/samplers.h"
#include "sampler_settings.h"

namespace rosebud {
namespace {

class WellConditionedTable {
 public:
  WellConditionedTable() {
    constexpr std::size_t kRowCount = 1200;
    Random rng{Key()};
    for (std::size_t row = 0; row < kRowCount; ++row) {
      const double size = rng.uniform();
      const double intensity = rng.uniform();
      const auto age = static_cast<int>(20 + rng.uniform_index(50));
      const auto region = static_cast<int>(1 + rng.uniform_index(5));
      const double log_odds = 4 * size * intensity + 0.3 * region - age / 9.0;
      labels_.push_back(rng.uniform() < to_probability(log_odds) ? 1 : 0);
      sizes_.push_back(size);
      intensities_.push_back(rng.uniform_index(10) == 0 ? kMissing : intensity);
      ages_.push_back(age);
      regions_.push_back(region);
    }
    table = {{{{sizes_.data()}, {}},
              {{intensities_.data()}, {}},
              {{nullptr, ages_.data()}, {ColumnKind::kInteger}},
              {{nullptr, regions_.data()}, {ColumnKind::kNominal, 5}}},
             labels_.data(),
             kRowCount};
  }

  Table table;

 private:
  std::vector<Label> labels_;
  std::vector<double> sizes_, intensities_;
  std::vector<int> ages_, regions_;
};

template <typename Values>
double compute_sum(const Values& values) {
  return std::accumulate(values.begin(), values.end(), 0.0);
}

// Returns a function that writes one CSV row for a statistic of the sampler or
// learner that `settings` configures.
auto make_row_printer(std::ostream& out, const Settings& settings,
                      std::size_t index) {
  return [&out, &settings, index](const char* statistic, double value) {
    out << settings.get<std::string>("kind") << ',' << index << ',' << statistic
        << ',' << value << '\n';
  };
}

void print_samples(std::ostream& out, const Table& table, Runner& runner) {
  const std::vector<Settings> samplers = make_sampler_settings(0.4);
  for (std::size_t i = 0; i < samplers.size(); ++i) {
    const SamplerPtr sampler = make_sampler(samplers[i]);
    const PreparedSamplerPtr prepared = sampler->prepare(table, Key(i), runner);
    const Draw draw = prepared->draw(Key(i), runner);
    const Subset sample = draw.materialize(table, runner);
    double total = 0;
    for (const Column& column : sample.table().columns) {
      for (std::size_t row = 0; row < sample.table().row_count; ++row)
        total += std::isnan(column[row]) ? 0 : column[row];
    }
    const auto print_row = make_row_printer(out, samplers[i], i);
    print_row("parents", compute_sum(draw.parents));
    print_row("values", total);
  }
}

void print_fits(std::ostream& out, const Table& table, Runner& runner) {
  const Split split = make_holdout_splits(table, 0.3, true, Key())(0);
  const Subset train(table, split.train);
  const Subset test(table, split.test);
  const SamplerPtr identity_sampler = make_sampler({{"kind", "none"}});
  const std::vector<Settings> learners = make_learner_settings();
  for (std::size_t i = 0; i < learners.size(); ++i) {
    const TrainingInput training{train.table(), Key(i), *identity_sampler,
                                 make_inner_splits};
    const FitResult fit = make_learner(learners[i])->fit(training, runner);
    Buffer<double> scores = fit.model->score(test.table(), runner);
    const ScoredRows scored{test.table().labels, scores.data(), scores.size()};
    const auto print_row = make_row_printer(out, learners[i], i);
    print_row("auc", compute_rank_metrics(scored, runner).auc);
    print_row(
        "calibration",
        fit_calibration(scored, nullptr, ScoreScale::kLogOdds, 1, runner)(0));
    for (double& score : scores) score = to_probability(score);
    print_row("risks", compute_sum(scores));
  }
}

}  // namespace

void print_seeded_results(std::ostream& out) {
  const WellConditionedTable data;
  Runner runner(2);
  out << std::setprecision(17) << "kind,index,figure,value\n";
  print_samples(out, data.table, runner);
  print_fits(out, data.table, runner);
}

}  // namespace rosebud
