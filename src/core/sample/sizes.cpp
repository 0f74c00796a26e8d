#include "sample/sizes.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <string>

#include "base/errors.h"

namespace rosebud {
namespace {

// Returns target counts that leave one class unchanged: the most
// overrepresented if `is_oversampling`, otherwise the most underrepresented.
std::vector<double> compute_target_counts(const ClassCounts& counts,
                                          const Proportions& requested,
                                          bool is_oversampling) {
  const std::vector<double> proportions =
      compute_proportions(counts, requested);
  std::vector<double> target_counts(counts.begin(), counts.end());
  std::size_t fixed_class = 0;
  for (std::size_t label = 1; label < target_counts.size(); ++label) {
    if ((target_counts[label] * proportions[fixed_class] >
         target_counts[fixed_class] * proportions[label]) == is_oversampling)
      fixed_class = label;
  }
  for (std::size_t label = 0; label < target_counts.size(); ++label) {
    const double current_count = target_counts[label];
    const double target_count =
        std::round(target_counts[fixed_class] *
                   (proportions[label] / proportions[fixed_class]));
    target_counts[label] = is_oversampling
                               ? std::max(current_count, target_count)
                               : std::clamp(target_count, 1.0, current_count);
  }
  return target_counts;
}

}  // namespace

std::size_t sum_counts(const ClassCounts& counts) {
  return std::accumulate(counts.begin(), counts.end(), std::size_t{0});
}

ClassCounts count_classes(const Table& table, const RowIndices& row_indices) {
  ClassCounts counts(table.class_count);
  for (const RowIndex row : row_indices) ++counts[table.labels[row]];
  return counts;
}

Label get_majority_class(const ClassCounts& counts) {
  if (counts.size() == 2) return 0;
  return std::max_element(counts.begin(), counts.end()) - counts.begin();
}

Label get_protected_class(const Table& table) {
  if (table.class_count == 2) return 1;
  if (table.protected_class) return *table.protected_class;
  const ClassCounts counts = table.class_counts();
  return std::min_element(counts.begin(), counts.end()) - counts.begin();
}

std::vector<double> compute_proportions(const ClassCounts& counts,
                                        const Proportions& requested) {
  std::vector<double> proportions = requested;
  if (requested.empty()) proportions.assign(counts.begin(), counts.end());
  if (requested.size() == 1) {
    proportions.assign(counts.size(), requested[0]);
    proportions[get_majority_class(counts)] = 1 - requested[0];
  }
  if (proportions.size() != counts.size())
    throw InputError("`share` must have one value, or one for each class.");
  const double total =
      std::accumulate(proportions.begin(), proportions.end(), 0.0);
  for (double& proportion : proportions) proportion /= total;
  return proportions;
}

ClassCounts compute_oversampled_counts(const ClassCounts& counts,
                                       const Proportions& requested) {
  const std::vector<double> target_counts =
      compute_target_counts(counts, requested, true);
  check_output_rows(
      std::accumulate(target_counts.begin(), target_counts.end(), 0.0),
      "share");
  return {target_counts.begin(), target_counts.end()};
}

ClassCounts compute_undersampled_counts(const ClassCounts& counts,
                                        const Proportions& requested) {
  const std::vector<double> target_counts =
      compute_target_counts(counts, requested, false);
  return {target_counts.begin(), target_counts.end()};
}

ClassCounts allocate_counts(const ClassCounts& counts,
                            const Proportions& requested, OutputSize size) {
  const std::size_t total = size.value_or(sum_counts(counts));
  if (total < counts.size()) {
    throw InputError("`size` must allow a row for each of the " +
                     std::to_string(counts.size()) + " classes.");
  }
  // Cumulative rounding keeps each class within one row of its exact count.
  const std::vector<double> proportions =
      compute_proportions(counts, requested);
  ClassCounts target_counts(counts.size());
  double cumulative_proportion = 0;
  for (std::size_t label = counts.size() - 1; label > 0; --label) {
    cumulative_proportion += proportions[label];
    target_counts[label] =
        static_cast<std::size_t>(std::nearbyint(static_cast<double>(total) *
                                                cumulative_proportion)) -
        sum_counts(target_counts);
  }
  target_counts[0] = total - sum_counts(target_counts);
  return fill_empty_classes(target_counts);
}

ClassCounts fill_empty_classes(ClassCounts target_counts) {
  for (std::size_t& count : target_counts) {
    if (count > 0) continue;
    --*std::max_element(target_counts.begin(), target_counts.end());
    count = 1;
  }
  return target_counts;
}

void check_output_rows(double row_count, const char* argument) {
  if (row_count > kMaxRows) {
    throw InputError("`" + std::string(argument) +
                     "` asks for more than the limit of 1,000,000,000 rows.");
  }
}

}  // namespace rosebud
