// Translates features into a Description. Each result must equal that of
// bin_feature().
#include <numeric>

#include "learn/ensemble/ensemble_model.h"

namespace rosebud {
namespace {

// Adds a value equal to 1 plus the number of `edges` at or below `input`, or 0
// if `input` is missing.
std::size_t add_bin(Description& out, std::size_t input,
                    const std::vector<double>& edges) {
  std::vector<double> bins(edges.size() + 1);
  std::iota(bins.begin(), bins.end(), 1);
  return out.add_steps(input, edges, bins, 0);
}

std::size_t add_grid_bin(Description& out, std::size_t input) {
  std::vector<double> edges;
  for (std::size_t bin = 2; bin < kMaxBins; ++bin)
    edges.push_back(Feature::grid_score(bin) - 0.5 / Feature::kBinsPerUnit);
  return add_bin(out, input, edges);
}

std::size_t add_normal_score(Description& out, const Feature& numeric_feature) {
  return out.add_steps(
      numeric_feature.sources[0], numeric_feature.edges,
      {numeric_feature.scores.begin() + 1, numeric_feature.scores.end()},
      kMissing);
}

std::size_t add_sum_bin(Description& out, const Features& features,
                        const Feature& sum) {
  std::vector<std::size_t> addends;
  for (std::size_t s = 0; s < sum.sources.size(); ++s) {
    const std::size_t j = sum.sources[s];
    const std::vector<double>& values = sum.tables[s];
    addends.push_back(features[j].type == Feature::Type::kLevel
                          ? out.add_lookup(j, values)
                          : out.add_steps(j, features[j].edges,
                                          {values.begin() + 1, values.end()},
                                          values[0]));
  }
  return add_bin(out,
                 out.add_sum(addends, std::vector<double>(addends.size(), 1)),
                 sum.edges);
}

// Keys are integers, so each of `joint.keys` becomes a step of width 1.
std::size_t add_joint_bin(Description& out, const Features& features,
                          const Feature& joint) {
  std::vector<std::size_t> digits;
  std::vector<double> strides{1};
  for (const std::size_t j : joint.sources) {
    // The category code, or `missing_code` if the value is missing.
    const auto missing_code =
        static_cast<double>(features[j].by_category.size() - 1);
    digits.push_back(out.add_feature({DerivedFeature::Type::kLinear,
                                      std::vector{j},
                                      {kMissing, kMissing},
                                      {1, 0},
                                      missing_code}));
    strides.push_back(strides.back() * (missing_code + 1));
  }
  strides.pop_back();
  const double unseen_bin = joint.by_category.back();
  std::vector<double> edges;
  std::vector<double> bins{unseen_bin};
  for (std::size_t k = 0; k < joint.keys.size(); ++k) {
    if (edges.empty() || edges.back() < joint.keys[k]) {
      edges.push_back(joint.keys[k]);
      bins.emplace_back();
    }
    bins.back() = joint.by_category[k];
    edges.push_back(joint.keys[k] + 1);
    bins.push_back(unseen_bin);
  }
  return out.add_steps(out.add_sum(digits, strides), edges, bins, unseen_bin);
}

}  // namespace

std::size_t describe_feature(const Features& features,
                             std::size_t feature_index, Description& out) {
  const Feature& feature = features[feature_index];
  const std::size_t first_source = feature.sources.front();
  if (feature.type == Feature::Type::kNumber)
    return add_bin(out, first_source, feature.edges);
  if (feature.type == Feature::Type::kContrast) {
    const std::vector scores{
        add_normal_score(out, features[first_source]),
        add_normal_score(out, features[feature.sources[1]])};
    return add_grid_bin(out, out.add_sum(scores, {feature.weights.begin(),
                                                  feature.weights.end()}));
  }
  if (feature.type == Feature::Type::kSum)
    return add_sum_bin(out, features, feature);
  if (feature.is_joint()) return add_joint_bin(out, features, feature);
  return out.add_lookup(
      first_source, {feature.by_category.begin(), feature.by_category.end()});
}

}  // namespace rosebud
