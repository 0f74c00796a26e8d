#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <utility>

#include "base/buffer.h"
#include "base/logistic.h"

namespace rosebud {

// The mean of several bags' scores of the same rows. Log-odds are averaged as
// probabilities, as in the paper's bagged ROSE.
class BagAverage {
 public:
  explicit BagAverage(bool is_log_odds) : is_log_odds_(is_log_odds) {}

  void add(Buffer<double> scores) {
    if (++bag_count_ == 1) {
      totals_ = std::move(scores);
      return;
    }
    if (bag_count_ == 2) convert_to_summands(totals_);
    convert_to_summands(scores);
    std::transform(totals_.begin(), totals_.end(), scores.begin(),
                   totals_.begin(), std::plus<>());
  }

  // A single bag's scores are returned unchanged.
  Buffer<double> finish() && {
    if (bag_count_ == 1) return std::move(totals_);
    for (double& total : totals_) {
      total /= static_cast<double>(bag_count_);
      if (is_log_odds_) total = to_log_odds(total);
    }
    return std::move(totals_);
  }

 private:
  void convert_to_summands(Buffer<double>& scores) const {
    if (!is_log_odds_) return;
    std::transform(scores.begin(), scores.end(), scores.begin(),
                   to_probability);
  }

  bool is_log_odds_;
  std::size_t bag_count_ = 0;
  Buffer<double> totals_;
};

}  // namespace rosebud
