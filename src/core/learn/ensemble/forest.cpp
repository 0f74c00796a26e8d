// Extremely randomised trees, each grown on a small independent sample. Trees
// are averaged on the log-odds scale, so that the forest is additive like the
// other members.
#include <cmath>

#include "learn/ensemble/members.h"
#include "learn/ensemble/monotone.h"
#include "learn/ensemble/random_splitter.h"

namespace rosebud {
namespace {

constexpr std::uint64_t kRandomStream = 0;
constexpr double kMajorityToMinorityRatio = 5;
constexpr double kBaggingFraction = 0.9;  // of a Sample, per tree
// More rows do not improve a tree with at most kMaxLeaves leaves.
constexpr double kMaxMinorityRows = 3000;
constexpr double kMaxMajorityRows = 30000;
constexpr double kDefaultColumnFraction = 0.33;
// A node's rate is shrunk towards its parent's with a prior weight of
// kShrinkagePriorScale / sqrt(overall minority rate).
constexpr double kShrinkagePriorScale = 0.3;
// The fraction of the overall class rates added to every leaf. Without it,
// leaves with no minority rows would dominate the mean log-odds.
constexpr double kPseudocount = 0.3;

struct Scratch {
  RowIndices row_indices;
  Buffer<Leaf> leaves;
};

// Draws one tree's rows into `row_indices`, minority rows first, and returns
// the minority count. An oversampled minority class is reduced to its original
// size. The majority class is reduced less, which improves the top of the
// ranking. Weights become copy counts by stochastic rounding.
std::size_t draw_rows(const Fold& fold, const Sample& sample, Random& random,
                      RowIndices& row_indices) {
  const double minority_size =
      std::min({sample.draw_counts[kMinority],
                static_cast<double>(fold.minority_count), kMaxMinorityRows});
  const double majority_size =
      std::min(kMaxMajorityRows,
               sample.draw_counts[kMajority] *
                   std::min(1.0, kMajorityToMinorityRatio * minority_size /
                                     sample.draw_counts[kMinority]));
  const auto append_class = [&](ClassRole role, double sample_size) {
    const double scale =
        kBaggingFraction * sample_size / fold.class_weights[role];
    Random local_random{Key(random.next_bits())};  // can stay in registers
    std::size_t row_count = row_indices.size();
    row_indices.resize(row_count + sample.weighted_rows[role].size());
    for (const WeightedRow& weighted_row : sample.weighted_rows[role]) {
      const double copy_count =
          scale * weighted_row.weight + local_random.uniform();
      // Branchless unless the row has several copies.
      if (copy_count >= 2) {
        const auto extra_copies = static_cast<std::size_t>(copy_count) - 1;
        row_indices.resize(row_indices.size() + extra_copies);
        std::fill_n(&row_indices[row_count], extra_copies, weighted_row.row);
        row_count += extra_copies;
      }
      row_indices[row_count] = weighted_row.row;
      row_count += static_cast<std::size_t>(copy_count >= 1);
    }
    row_indices.resize(row_count);
  };
  row_indices.clear();
  append_class(kMinority, minority_size);
  for (RowIndex& row : row_indices) {
    if (fold.children_per_row > 0 && random.uniform() < kChildWeightFraction)
      row = fold.child_row(row, random.uniform_index(fold.children_per_row));
  }
  const std::size_t minority_count = row_indices.size();
  append_class(kMajority, majority_size);
  return minority_count;
}

// Leaf values are estimated from all non-synthetic training rows, not from the
// tree's sample. Each node's rate is shrunk towards its parent's.
void compute_leaf_values(const Features& features, const Fold& fold,
                         Scratch& scratch, FlatTree& tree) {
  const std::size_t training_row_count = fold.test.begin;
  scratch.leaves.resize(fold.bins.row_count() + Bins::kTileSize);
  std::vector<GradientSum> totals(tree.values.size());
  const double minority_rate =
      fold.class_weights[kMinority] /
      (fold.class_weights[kMinority] + fold.class_weights[kMajority]);
  tree.find_leaves(fold.bins, {0, training_row_count}, scratch.leaves.data());
  const auto sum_leaf_weights = [&](Range rows) {
    return sum_by_byte(scratch.leaves.data() + rows.begin,
                       fold.weights.data() + rows.begin, rows.size(),
                       totals.size());
  };
  const BinValues minority_weights = sum_leaf_weights({0, fold.minority_count});
  const BinValues majority_weights =
      sum_leaf_weights({fold.minority_count, training_row_count});
  for (std::size_t leaf = 0; leaf < totals.size(); ++leaf)
    totals[leaf] = {minority_weights[leaf],
                    minority_weights[leaf] + majority_weights[leaf]};
  const double prior_weight = kShrinkagePriorScale / std::sqrt(minority_rate);
  const auto branches = tree.compute_branch_totals(totals);
  tree.values[0] = minority_rate;
  for (std::size_t k = 0; k < branches.size(); ++k) {
    const double parent_rate = tree.values[tree.splits[k].leaf];
    const auto shrink_rate = [&](GradientSum sums) {
      return (sums.gradient + prior_weight * parent_rate) /
             (sums.hessian + prior_weight);
    };
    tree.values[tree.splits[k].leaf] = shrink_rate(branches[k][0]);
    tree.values[k + 1] = shrink_rate(branches[k][1]);
  }
  std::vector<double> weights(totals.size());
  std::transform(totals.begin(), totals.end(), weights.begin(),
                 [=](GradientSum sum) { return sum.hessian + prior_weight; });
  make_monotone(features, weights, tree);
  for (double& value : tree.values) {
    value = std::log((value + kPseudocount * minority_rate) /
                     (1 - value + kPseudocount * (1 - minority_rate)));
  }
}

}  // namespace

Member fit_member(const ForestSettings& settings, const Folds& folds,
                  Runner& runner) {
  const GrowthSettings growth{
      settings.max_leaves, kMaxLeaves,
      count_features_per_node(folds.features, settings.column_fraction,
                              kDefaultColumnFraction),
      0, 1};
  Member member{std::vector<LogOdds>(folds.size()), 0};
  for (std::size_t k = 0; k < folds.size(); ++k) {
    const Fold& fold = folds.folds[k];
    const auto fold_count = static_cast<double>(
        fold.is_retained ? folds.retained_count() : folds.size());
    const auto tree_count = static_cast<std::size_t>(
        std::ceil(static_cast<double>(settings.tree_count) / fold_count));
    const RowBins row_bins(fold.bins, folds.features.size(), runner);
    std::vector<FlatTree> trees(tree_count);
    runner.for_each_with<Scratch>(
        trees.size(), 64 * tree_count * fold.bins.row_count(),
        [&](std::size_t t, Scratch& scratch) {
          Random random(fold.key.child(kRandomStream).child(t));
          const std::size_t minority_count =
              draw_rows(fold, fold.samples[t % fold.samples.size()], random,
                        scratch.row_indices);
          trees[t] = grow_random_tree(folds.features, fold.bins, row_bins,
                                      scratch.row_indices, minority_count,
                                      growth, random);
          compute_leaf_values(folds.features, fold, scratch, trees[t]);
        });
    const auto grown_count = static_cast<double>(trees.size());
    member.by_fold[k].add({0, {}, std::move(trees)}, 1 / grown_count);
    member.complexity += fold.is_retained ? grown_count : 0;
  }
  return member;
}

}  // namespace rosebud
