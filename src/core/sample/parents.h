#pragma once

#include <cstddef>
#include <vector>

#include "sample/sampler.h"

namespace rosebud {

// Returns the row weights scaled to mean 1 within each class; empty if they are
// constant within every class.
Buffer<double> normalize_class_weights(const Table& table);

// Samples parent rows from each class, in proportion to their weights. Any
// weighting that the sampling cannot express goes into Draw::weights, which
// have mean 1 in each class. Each class therefore represents its population,
// and its proportion of the draw's weight equals its proportion of the rows.
class ParentSampler {
 public:
  explicit ParentSampler(const Table& table);

  [[nodiscard]] const ClassRows& members() const { return members_; }
  [[nodiscard]] ClassCounts counts() const;

  // Multiplies the sampling probabilities for additional rows of class `label`
  // by `priorities`, one per member. Returns whether any is positive.
  [[nodiscard]] bool set_priorities(Label label,
                                    const Buffer<double>& priorities);

  // Samples with replacement.
  [[nodiscard]] Draw bootstrap(const ClassCounts& target_counts, Random& random,
                               Runner& runner) const;

  // Systematic sampling: each row's count is within 1 of its expectation.
  [[nodiscard]] Draw draw_systematic(const ClassCounts& target_counts,
                                     Random& random) const;

  // Retains as many distinct rows as possible: an oversampled class keeps every
  // row, and an undersampled class repeats none.
  [[nodiscard]] Draw resize(const ClassCounts& target_counts, Random& random,
                            Runner& runner) const;

 private:
  // The eligible rows of a class, and their sampling probabilities.
  struct RowDistribution {
    RowIndices row_indices;
    Buffer<double> probabilities;
  };

  void add_random_children(Label label, std::size_t draw_count, Random& random,
                           RowCounts& child_counts, Runner& runner) const;
  void sample_without_replacement(Label label, std::size_t target_count,
                                  Random& random, RowCounts& child_counts,
                                  Buffer<double>& weights) const;

  std::size_t row_count_;
  ClassRows members_;
  // By row: its fraction of the class's total weight. Empty if weights are
  // constant within every class.
  Buffer<double> weight_fractions_;
  std::vector<RowDistribution>
      priority_distributions_;  // by label; see set_priorities()
};

}  // namespace rosebud
