// One inner split of the pool, sampled and binned once for all ensemble
// members. The sampler uses only the training rows, so no sampler can leak into
// the test scores.
#pragma once

#include <array>
#include <vector>

#include "base/subsampling.h"
#include "data/split.h"
#include "learn/ensemble/features.h"
#include "learn/ensemble/pool.h"
#include "sample/sampler.h"

namespace rosebud {

// Index into per-class arrays.
enum ClassRole : std::size_t { kMajority, kMinority };

// One sampler draw, aggregated by distinct parent row.
struct Sample {
  // In each class, the weights sum to the class's total training weight.
  std::array<WeightedRows, 2> weighted_rows;
  std::array<double, 2> draw_counts{};  // row counts, including duplicates
};

// The fraction of a minority row's weight that is assigned to its synthetic
// children.
constexpr double kChildWeightFraction = 0.5;

struct Fold {
  // Row layout: minority training rows, majority training rows, test rows, then
  // the synthetic children of each minority training row.
  Bins bins;
  std::size_t minority_count = 0;
  Range test{};
  std::size_t children_per_row = 0;  // 0 if the sampler only copies rows

  // By row of `bins`, excluding the children. `row_indices` indexes the pool.
  RowIndices row_indices;
  Buffer<Label> class_roles;
  Buffer<double> weights;
  std::array<double, 2> class_weights{};  // total training weight by class

  std::vector<Sample> samples;  // used round-robin
  Key key;
  bool is_retained = true;  // if false, its models only score its test rows

  [[nodiscard]] double odds() const {
    return class_weights[kMinority] / class_weights[kMajority];
  }
  [[nodiscard]] RowIndex child_row(RowIndex parent, std::size_t index) const {
    return static_cast<RowIndex>(test.end + parent * children_per_row + index);
  }
  // Returns the log loss of the test rows after rescaling `odds` to match their
  // minority rate. The rescaling removes the fold's intercept error, which is
  // unrelated to ranking quality.
  [[nodiscard]] double compute_test_loss(const double* odds) const;

  // Calls visit(row, weight) for a minority row and for up to `max_children` of
  // its children, selected at random.
  template <typename Visitor>
  void distribute_weight(WeightedRow weighted_row, std::size_t max_children,
                         Random& random, Visitor visit) const {
    const std::size_t child_count = std::min(children_per_row, max_children);
    visit(
        weighted_row.row,
        weighted_row.weight * (child_count > 0 ? 1 - kChildWeightFraction : 1));
    const std::size_t first_child =
        child_count > 0 ? random.uniform_index(children_per_row) : 0;
    for (std::size_t i = first_child; i < first_child + child_count; ++i) {
      visit(child_row(weighted_row.row,
                      i < children_per_row ? i : i - children_per_row),
            weighted_row.weight * kChildWeightFraction /
                static_cast<double>(child_count));
    }
  }
};

Fold make_fold(const Pool& pool, const BinnedData& binned, const Split& split,
               const Sampler& sampler, Key key, Runner& runner);

}  // namespace rosebud
