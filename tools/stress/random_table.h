#pragma once

#include <array>
#include <cfloat>
#include <cmath>
#include <limits>
#include <vector>

#include "base/random.h"
#include "data/table.h"

namespace rosebud {

// Columns of every kind, with edge cases: missing, infinite, subnormal and
// constant values. Weights, frequencies, offsets, groups and times are each
// present at random.
class RandomTable {
 public:
  RandomTable(std::size_t row_count, std::size_t column_count, Random& rng)
      : labels_(row_count), reals_(column_count), integers_(column_count) {
    const double prevalence = rng.uniform() * 0.6;
    for (Label& label : labels_) label = rng.uniform() < prevalence ? 1 : 0;
    table = {{}, labels_.data(), row_count};
    for (std::size_t row = 0; row < row_count; ++row) {
      weights_.push_back(std::exp(8 * rng.uniform() - 4));
      frequencies_.push_back(static_cast<double>(1 + rng.uniform_index(30)));
      offsets_.push_back(6 * rng.uniform() - 3);
      groups_.push_back(static_cast<int>(rng.uniform_index(1 + row_count / 2)));
      times_.push_back(static_cast<double>(rng.uniform_index(50)));
    }
    if (rng.uniform_index(3) == 0) table.weights = weights_.data();
    if (rng.uniform_index(6) == 0)
      table.weights = table.frequencies = frequencies_.data();
    if (rng.uniform_index(6) == 0) table.offsets = offsets_.data();
    if (rng.uniform_index(3) == 0) table.groups = groups_.data();
    if (rng.uniform_index(4) == 0) table.times = times_.data();
    for (std::size_t column_index = 0; column_index < column_count;
         ++column_index) {
      table.columns.push_back(rng.uniform_index(2) == 0
                                  ? make_real_column(column_index, rng)
                                  : make_integer_column(column_index, rng));
    }
  }

  Table table;

 private:
  static double draw_missing_rate(Random& rng) {
    return std::array{0.0, 0.0, 0.0, 0.1, 0.1, 1.0}[rng.uniform_index(6)];
  }

  Column make_real_column(std::size_t column_index, Random& rng) {
    constexpr std::array kExtremeValues{-kInfinity, -DBL_MAX, -0.0,     5e-324,
                                        1.0,        DBL_MAX,  kInfinity};
    const double scale =
        std::array{1.0, 1.0, 0.0, 1e160, 1e-170, 1e-320}[rng.uniform_index(6)];
    const double extreme_rate =
        std::array{0.0, 0.0, 0.02, 1.0}[rng.uniform_index(4)];
    const double missing_rate = draw_missing_rate(rng);
    for (const Label label : labels_) {
      double value = (rng.uniform() + 0.4 * label - 0.5) * scale;
      if (rng.uniform() < extreme_rate)
        value = kExtremeValues[rng.uniform_index(kExtremeValues.size())];
      reals_[column_index].push_back(rng.uniform() < missing_rate ? kMissing
                                                                  : value);
    }
    return {{reals_[column_index].data()}, {}};
  }

  Column make_integer_column(std::size_t column_index, Random& rng) {
    const ColumnKind kind =
        std::array{ColumnKind::kInteger, ColumnKind::kNominal,
                   ColumnKind::kOrdinal}[rng.uniform_index(3)];
    const std::size_t level_count =
        1 + rng.uniform_index(
                column_index == 0 && rng.uniform_index(3) == 0 ? 300 : 8);
    const int max_scale =
        std::numeric_limits<int>::max() / static_cast<int>(level_count);
    const int scale = kind == ColumnKind::kInteger && rng.uniform_index(2) == 0
                          ? max_scale
                          : 1;
    const double missing_rate = draw_missing_rate(rng);
    for (const Label label : labels_) {
      const auto code =
          static_cast<int>(1 + rng.uniform_index(level_count) / (1 + label));
      integers_[column_index].push_back(
          rng.uniform() < missing_rate ? kMissingInteger : code * scale);
    }
    return {{nullptr, integers_[column_index].data()},
            {kind, kind == ColumnKind::kInteger ? 0 : level_count}};
  }

  std::vector<Label> labels_;
  std::vector<double> weights_;
  std::vector<double> frequencies_;
  std::vector<double> offsets_;
  std::vector<int> groups_;
  std::vector<double> times_;
  std::vector<std::vector<double>> reals_;
  std::vector<std::vector<int>> integers_;
};

}  // namespace rosebud
