// Greedy search over category combinations: evaluates all pairs, then extends
// the best pairs with a third factor.
#include <set>

#include "learn/ensemble/features_search.h"

namespace rosebud {
namespace {

using Type = Feature::Type;

constexpr std::size_t kMaxPairs = 32;
constexpr std::size_t kMaxExtendedPairs = 8;
constexpr std::size_t kMaxTriples = 16;
constexpr std::size_t kMaxCountFeatures = 16;
// Summed over all features, to bound the model size.
constexpr std::size_t kMaxTotalKeys = 2000000;

// Returns every distinct extension of `combinations` by one factor.
std::vector<Indices> extend_combinations(
    const FeatureSearch& search, const std::vector<Indices>& combinations) {
  std::set<Indices> extended;
  for (const Indices& combination : combinations) {
    for (const std::size_t j : search.factor_columns) {
      if (std::count(combination.begin(), combination.end(), j) > 0) continue;
      Indices sources = combination;
      sources.insert(std::upper_bound(sources.begin(), sources.end(), j), j);
      if (compute_key_strides(search.table, sources).back() <= kMaxJointKey)
        extended.insert(sources);
    }
  }
  return {extended.begin(), extended.end()};
}

// Appends features for the best `candidates` to `output`, and returns their
// source columns.
std::vector<Indices> select_combinations(FeatureSearch& search, Type type,
                                         const std::vector<Indices>& candidates,
                                         std::size_t max_count,
                                         Features& output) {
  const auto compute_bins = [&](std::size_t i) {
    Buffer<Bin> bins(search.table.row_count);
    search.fitter.bin_category_statistics(type, {search.table, candidates[i]},
                                          bins.data());
    return bins;
  };
  std::size_t key_count = 0;
  for (const Feature& feature : output) key_count += feature.keys.size();
  std::vector<Indices> selected;
  for (const std::size_t i :
       search.select(type, candidates.size(), max_count, compute_bins)) {
    search.runner.checkpoint();
    Feature joint{type, candidates[i]};
    search.fitter.learn_category_statistics({search.table, joint.sources},
                                            joint);
    if (key_count + joint.keys.size() > kMaxTotalKeys) continue;
    key_count += joint.keys.size();
    selected.push_back(joint.sources);
    output.push_back(std::move(joint));
  }
  return selected;
}

}  // namespace

void find_joint_features(FeatureSearch& search, Features& output) {
  std::vector<Indices> single_factors;
  for (const std::size_t j : search.factor_columns) {
    if (search.has_many_levels(j)) single_factors.push_back({j});
  }
  std::vector<Indices> pairs = select_combinations(
      search, Type::kJointRate, extend_combinations(search, single_factors),
      kMaxPairs, output);
  std::vector<Indices> count_candidates = single_factors;
  count_candidates.insert(count_candidates.end(), pairs.begin(), pairs.end());
  pairs.resize(std::min(pairs.size(), kMaxExtendedPairs));
  select_combinations(search, Type::kJointRate,
                      extend_combinations(search, pairs), kMaxTriples, output);
  select_combinations(search, Type::kJointCount, count_candidates,
                      kMaxCountFeatures, output);
}

}  // namespace rosebud
