#include "sample/parents.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <utility>
#include <vector>

namespace rosebud {

Buffer<double> normalize_class_weights(const Table& table) {
  if (table.weights == nullptr) return {};
  std::vector<double> last_weights(table.class_count, 0);
  bool weights_vary = false;
  for (std::size_t row = 0; row < table.row_count && !weights_vary; ++row) {
    const double previous_weight =
        std::exchange(last_weights[table.labels[row]], table.weights[row]);
    weights_vary =
        previous_weight != 0 && previous_weight != table.weights[row];
  }
  if (!weights_vary) return {};
  const std::vector<double> totals = table.class_weights();
  const ClassCounts counts = table.class_counts();
  Buffer<double> weights(table.row_count);
  for (std::size_t row = 0; row < table.row_count; ++row) {
    const Label label = table.labels[row];
    weights[row] =
        table.weights[row] / totals[label] * static_cast<double>(counts[label]);
  }
  return weights;
}

ParentSampler::ParentSampler(const Table& table)
    : row_count_(table.row_count),
      members_(table.class_rows()),
      weight_fractions_(normalize_class_weights(table)),
      priority_distributions_(table.class_count) {
  for (std::size_t row = 0; row < weight_fractions_.size(); ++row)
    weight_fractions_[row] /=
        static_cast<double>(members_[table.labels[row]].size());
}

ClassCounts ParentSampler::counts() const {
  ClassCounts counts;
  for (const RowIndices& members : members_) counts.push_back(members.size());
  return counts;
}

bool ParentSampler::set_priorities(Label label,
                                   const Buffer<double>& priorities) {
  RowDistribution& distribution = priority_distributions_[label];
  double total = 0;
  for (std::size_t i = 0; i < priorities.size(); ++i) {
    if (priorities[i] == 0) continue;
    const RowIndex row = members_[label][i];
    distribution.row_indices.push_back(row);
    distribution.probabilities.push_back(
        priorities[i] *
        (weight_fractions_.empty() ? 1 : weight_fractions_[row]));
    total += distribution.probabilities.back();
  }
  for (double& probability : distribution.probabilities) probability /= total;
  return !distribution.row_indices.empty();
}

Draw ParentSampler::bootstrap(const ClassCounts& target_counts, Random& random,
                              Runner& runner) const {
  RowCounts child_counts(row_count_, 0);
  for (std::size_t label = 0; label < target_counts.size(); ++label)
    add_random_children(label, target_counts[label], random, child_counts,
                        runner);
  return {repeat_rows(child_counts)};
}

Draw ParentSampler::draw_systematic(const ClassCounts& target_counts,
                                    Random& random) const {
  RowCounts child_counts(row_count_, 0);
  for (std::size_t label = 0; label < target_counts.size(); ++label) {
    RowIndices members = members_[label];
    random.shuffle(members.data(), members.size(), members.size());
    const auto target_count = static_cast<double>(target_counts[label]);
    // The start avoids 0 and 1, so that rounding error cannot change the total.
    double remainder = 0.01 + 0.98 * random.uniform();
    for (const RowIndex row : members) {
      remainder += weight_fractions_.empty()
                       ? target_count / static_cast<double>(members.size())
                       : target_count * weight_fractions_[row];
      child_counts[row] = static_cast<std::uint32_t>(remainder);
      remainder -= child_counts[row];
    }
  }
  return {repeat_rows(child_counts)};
}

Draw ParentSampler::resize(const ClassCounts& target_counts, Random& random,
                           Runner& runner) const {
  RowCounts child_counts(row_count_, 0);
  Buffer<double> weights(weight_fractions_.size());
  for (std::size_t label = 0; label < target_counts.size(); ++label) {
    const RowIndices& members = members_[label];
    const std::size_t retained_count =
        std::min(target_counts[label], members.size());
    if (retained_count < members.size()) {
      sample_without_replacement(label, retained_count, random, child_counts,
                                 weights);
    } else {
      for (const RowIndex row : members) child_counts[row] = 1;
    }
    add_random_children(label, target_counts[label] - retained_count, random,
                        child_counts, runner);
    if (retained_count < members.size() || weight_fractions_.empty()) continue;
    // A row's weight is divided among its children. With priorities, each
    // additional child adds 1 to that weight.
    const bool has_priorities =
        !priority_distributions_[label].row_indices.empty();
    for (const RowIndex row : members) {
      const double family_weight =
          has_priorities
              ? static_cast<double>(retained_count) * weight_fractions_[row] +
                    child_counts[row] - 1
              : static_cast<double>(target_counts[label]) *
                    weight_fractions_[row];
      weights[row] = family_weight / child_counts[row];
    }
  }
  Draw draw{repeat_rows(child_counts)};
  if (!weights.empty())
    draw.weights = gather_rows(weights.data(), draw.parents);
  return draw;
}

void ParentSampler::add_random_children(Label label, std::size_t draw_count,
                                        Random& random, RowCounts& child_counts,
                                        Runner& runner) const {
  const RowDistribution& distribution = priority_distributions_[label];
  const RowIndices& members = distribution.row_indices.empty()
                                  ? members_[label]
                                  : distribution.row_indices;
  Random local_random{Key(random.next_bits())};  // can stay in registers
  if (weight_fractions_.empty() && distribution.row_indices.empty()) {
    // Counting by member index costs one cache miss per draw instead of two.
    RowCounts member_counts(members.size(), 0);
    for (std::size_t i = 0; i < draw_count; ++i) {
      runner.checkpoint_periodically(i);
      ++member_counts[local_random.uniform_index(members.size())];
    }
    for (std::size_t i = 0; i < members.size(); ++i)
      child_counts[members[i]] += member_counts[i];
    return;
  }
  // Uniform order statistics are generated in descending order, so one pass
  // assigns them to rows.
  const auto get_probability = [&](std::size_t member_index) {
    return distribution.row_indices.empty()
               ? weight_fractions_[members[member_index]]
               : distribution.probabilities[member_index];
  };
  double uniform = 1;
  std::size_t member_index = 0;
  double lower_bound = 1 - get_probability(0);
  for (std::size_t remaining = draw_count; remaining > 0; --remaining) {
    runner.checkpoint_periodically(remaining);
    uniform *=
        std::pow(local_random.uniform(), 1 / static_cast<double>(remaining));
    while (uniform < lower_bound && member_index + 1 < members.size())
      lower_bound -= get_probability(++member_index);
    ++child_counts[members[member_index]];
  }
}

void ParentSampler::sample_without_replacement(Label label,
                                               std::size_t target_count,
                                               Random& random,
                                               RowCounts& child_counts,
                                               Buffer<double>& weights) const {
  if (weight_fractions_.empty()) {
    RowIndices members = members_[label];
    random.shuffle(members.data(), members.size(), target_count);
    for (std::size_t i = 0; i < target_count; ++i) child_counts[members[i]] = 1;
    return;
  }
  // Duffield, Lund and Thorup's priority sampling: a retained row's weight is
  // the maximum of its weight and the highest excluded priority.
  std::vector<std::pair<double, RowIndex>> ranked;
  for (const RowIndex row : members_[label])
    ranked.emplace_back(weight_fractions_[row] / random.uniform(), row);
  const auto first_excluded =
      ranked.begin() + static_cast<std::ptrdiff_t>(target_count);
  std::nth_element(ranked.begin(), first_excluded, ranked.end(),
                   std::greater<>());
  double total = 0;
  for (std::size_t i = 0; i < target_count; ++i) {
    const RowIndex row = ranked[i].second;
    child_counts[row] = 1;
    weights[row] = std::max(weight_fractions_[row], first_excluded->first);
    total += weights[row];
  }
  for (std::size_t i = 0; i < target_count; ++i)
    weights[ranked[i].second] *= static_cast<double>(target_count) / total;
}

}  // namespace rosebud
