// Leaf-wise (best-first) tree growth for the forest and the booster. The gain
// is the increase in gradient^2 / (hessian + penalty): the Newton gain for the
// log loss, and the Gini gain for the squared error of the labels.
#pragma once

#include <algorithm>
#include <vector>

#include "learn/ensemble/flat_tree.h"

namespace rosebud {

struct GrowthSettings {
  std::size_t max_leaves;
  std::size_t max_depth;
  std::size_t features_per_node;  // non-constant features evaluated per node
  double penalty;
  double min_hessian;  // of a leaf
};

// Tracks the best candidate split of one node.
class SplitSearch {
 public:
  SplitSearch(const GrowthSettings& growth, GradientSum total)
      : penalty_(growth.penalty),
        min_hessian_(growth.min_hessian),
        total_(total),
        unsplit_score_(total.gradient * total.gradient /
                       (total.hessian + penalty_)),
        best_score_(unsplit_score_ + kMinGainPerHessian * total.hessian) {}

  // Evaluates splitting `bin` from all other bins.
  void evaluate_bin(std::uint32_t feature, Bin bin, GradientSum bin_total) {
    if (update_best(bin_total, 0)) split_ = {feature, 0, bin, 1};
  }

  // Evaluates splitting off the bins from get_first_bin() on, with and without
  // the missing values. A nonzero `direction` is the required sign of the right
  // value minus the left value.
  template <typename GetFirstBin>
  void evaluate_threshold(std::uint32_t feature, int direction,
                          GetFirstBin get_first_bin, GradientSum above,
                          GradientSum missing) {
    const auto set_split = [&](bool with_missing) {
      const Bin bin = get_first_bin();
      split_ = {feature, 0, bin,
                static_cast<Bin>(kMaxBins - bin + (with_missing ? 1 : 0))};
    };
    // If the node has no missing values, they default to the larger branch.
    if (update_best(above, direction))
      set_split(missing.hessian == 0 && 2 * above.hessian > total_.hessian);
    if (missing.hessian > 0 && update_best(above + missing, direction))
      set_split(true);
  }

  [[nodiscard]] GradientSum total() const { return total_; }
  [[nodiscard]] double gain() const {
    return split_.bin_count > 0 ? best_score_ - unsplit_score_ : 0;
  }
  [[nodiscard]] BinSplit split() const { return split_; }
  [[nodiscard]] GradientSum right_total() const { return right_total_; }

 private:
  static constexpr double kMinGainPerHessian = 1e-9;

  bool update_best(GradientSum right, int direction) {
    const GradientSum left = total_ - right;
    const double right_weight = right.hessian + penalty_;
    const double left_weight = left.hessian + penalty_;
    const double scaled_score = right.gradient * right.gradient * left_weight +
                                left.gradient * left.gradient * right_weight;
    if (scaled_score <= best_score_ * right_weight * left_weight ||
        std::min(right.hessian, left.hessian) < min_hessian_ ||
        direction *
                (right.gradient * left_weight - left.gradient * right_weight) <
            0) {
      return false;
    }
    best_score_ = scaled_score / (right_weight * left_weight);
    right_total_ = right;
    return true;
  }

  double penalty_;
  double min_hessian_;
  GradientSum total_;
  double unsplit_score_;
  double best_score_;
  BinSplit split_;
  GradientSum right_total_;
};

// Stores a tree's rows, with a contiguous range per node, and proposes splits.
class Splitter {
 public:
  virtual ~Splitter() = default;

  // Evaluates splits on `feature_count` random features that are not constant
  // in `rows`.
  virtual void search(Range rows, std::size_t feature_count,
                      SplitSearch& best) = 0;
  // Stable partition. Returns the index of the first row that `split` moves.
  virtual std::size_t partition(Range rows, BinSplit split) = 0;
};

struct GrownTree {
  FlatTree tree;  // a leaf's value is gradient / (hessian + penalty)
  std::vector<double> leaf_weights;  // hessian + penalty, by leaf
};

// Grows a tree on the splitter's first `row_count` rows, whose sum is `total`.
GrownTree grow_tree(Splitter& splitter, std::size_t row_count,
                    GradientSum total, const GrowthSettings& growth);

}  // namespace rosebud
