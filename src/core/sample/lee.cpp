// Lee's noisy replicates of the positives.
#include <cmath>
#include <utility>

#include "data/moments.h"
#include "sample/parents.h"
#include "sample/rose/smoothing.h"
#include "sample/sizes.h"

namespace rosebud {
namespace {

class PreparedLee : public PreparedSampler {
 public:
  PreparedLee(const Table& table, std::size_t copy_count, double noise)
      : table_(table),
        structure_(table),
        scale_(structure_),
        smoothing_{scale_, table.labels, {}, Kernel::kGaussian} {
    const RowIndices row_indices = make_row_sequence(table.row_count);
    const Buffer<double> weights = normalize_class_weights(table);
    ClassNoise minority_noise;
    for (const Column& column : scale_.columns()) {
      minority_noise.columns.push_back(
          {std::sqrt(noise) *
           compute_moments(column, row_indices, weights).sd});
    }
    const Label majority_class = get_majority_class(table.class_counts());
    smoothing_.noise.assign(table.class_count, minority_noise);
    smoothing_.noise[majority_class].columns.assign(
        minority_noise.columns.size(), {});
    RowCounts child_counts(table.row_count);
    for (const RowIndex row : row_indices) {
      child_counts[row] = table.labels[row] != majority_class
                              ? static_cast<std::uint32_t>(copy_count)
                              : 1;
    }
    parents_ = repeat_rows(child_counts);
  }

  Draw draw(Key key, Runner& /*runner*/) const override {
    return smoothing_.add_noise(make_copy_draw(table_, parents_),
                                key.child(kValueStream));
  }

  Draw draw_children(RowIndices parents, Key key,
                     Runner& /*runner*/) const override {
    return smoothing_.add_noise({std::move(parents)}, key);
  }

 private:
  const Table& table_;
  Structure structure_;
  NoiseScale scale_;
  Smoothing smoothing_;
  RowIndices parents_;
};

}  // namespace

Sampler make_lee(const Settings& settings) {
  const std::size_t copy_count = settings.get_count("copies");
  const double noise = settings.get_number("noise");
  const auto check = [=](const ClassCounts& counts) {
    const std::size_t majority_count = counts[get_majority_class(counts)];
    check_output_rows(
        static_cast<double>(majority_count +
                            copy_count * (sum_counts(counts) - majority_count)),
        "copies");
  };
  return {check, [=](const Table& table, Key /*key*/, Runner& /*runner*/) {
            return std::make_unique<PreparedLee>(table, copy_count, noise);
          }};
}

}  // namespace rosebud
