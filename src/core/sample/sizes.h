// Target class counts for the samplers.
#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "data/table.h"

namespace rosebud {

// The output proportion of each class; or one value, the proportion of each
// minority class when paired with the majority class; or empty, to keep the
// input proportions.
using Proportions = std::vector<double>;
// The number of output rows. Unset keeps the input's.
using OutputSize = std::optional<std::size_t>;

std::size_t sum_counts(const ClassCounts& counts);
ClassCounts count_classes(const Table& table, const RowIndices& row_indices);

// The negatives, or the largest of several classes.
Label get_majority_class(const ClassCounts& counts);
// The class exempt from cleaning: the positives, or the smallest of several.
Label get_protected_class(const Table& table);

// Expands `requested` to one output proportion per class, with sum 1.
std::vector<double> compute_proportions(const ClassCounts& counts,
                                        const Proportions& requested);

// Class counts that approximate `requested`, with no empty class: by
// oversampling only, by undersampling only, or with a total of `size`.
ClassCounts compute_oversampled_counts(const ClassCounts& counts,
                                       const Proportions& requested);
ClassCounts compute_undersampled_counts(const ClassCounts& counts,
                                        const Proportions& requested);
ClassCounts allocate_counts(const ClassCounts& counts,
                            const Proportions& requested, OutputSize size);

// Moves one row from the largest class to each empty class.
ClassCounts fill_empty_classes(ClassCounts target_counts);

// Throws an InputError that names `argument` if `row_count` exceeds kMaxRows.
void check_output_rows(double row_count, const char* argument);

}  // namespace rosebud
