// The scorecard model: integer points for the bins of a few columns.
#pragma once

#include <cmath>
#include <vector>

#include "learn/model.h"
#include "learn/scorecard/binning.h"

namespace rosebud {

// A total of `points` corresponds to odds of `odds` to 1 against the positive
// class. Each additional `points_to_double_odds` doubles those odds.
struct PointScale {
  double points;
  double odds;
  double points_to_double_odds;

  [[nodiscard]] double log_odds_per_point() const {
    return -std::log(2.0) / points_to_double_odds;
  }
  [[nodiscard]] double log_odds(double total_points) const {
    return (total_points - points) * log_odds_per_point() - std::log(odds);
  }
};

struct ScorecardVariable {
  Binning binning;
  std::vector<double> points;  // by bin, with the missing-value bin last
};

struct PointsTable {
  PointScale scale;
  double base_points = 0;  // added to every row's total
  std::vector<ScorecardVariable> variables{};

  // Writes the total points of each row in `rows` to out[row].
  void add_points(const Table& table, Range rows, double* out) const;
};

// The R code that prints a scorecard reads the fields of this model's Record.
ModelPtr make_scorecard_model(PointsTable scorecard);

// Returns the scorecard `record` with `points` added to every row's total.
Record shift_scorecard(Record record, double points);

}  // namespace rosebud
