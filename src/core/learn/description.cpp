#include "learn/description.h"

#include <numeric>
#include <utility>

namespace rosebud {

std::size_t Description::add_feature(DerivedFeature feature) {
  features.push_back(std::move(feature));
  return value_count() - 1;
}

std::size_t Description::add_steps(std::size_t input, std::vector<double> edges,
                                   std::vector<double> values,
                                   double if_missing) {
  return add_feature({DerivedFeature::Type::kSteps, std::vector{input},
                      std::move(edges), std::move(values), if_missing});
}

std::size_t Description::add_lookup(std::size_t input,
                                    std::vector<double> values) {
  const double if_missing = values.back();
  values.pop_back();
  std::vector<double> edges(values.size() - 1);
  std::iota(edges.begin(), edges.end(), 1);
  return add_steps(input, std::move(edges), std::move(values), if_missing);
}

std::size_t Description::add_sum(std::vector<std::size_t> inputs,
                                 std::vector<double> weights) {
  return add_feature(
      {DerivedFeature::Type::kSum, std::move(inputs), {}, std::move(weights)});
}

void Description::add_coefficient(double column, double category,
                                  double estimate) {
  metadata["column"].push_back(column);
  metadata["category"].push_back(category);
  metadata["estimate"].push_back(estimate);
}

void Description::compute_values(const Table& table, std::size_t row,
                                 double* out) const {
  for (std::size_t j = 0; j < column_count; ++j) out[j] = table.columns[j][row];
  for (std::size_t f = 0; f < features.size(); ++f)
    out[column_count + f] = features[f].compute([=](auto i) { return out[i]; });
}

}  // namespace rosebud
