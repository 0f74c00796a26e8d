#include "learn/ensemble/random_splitter.h"

#include <cstring>

#include "base/bytes.h"
#include "base/dispatch.h"
#include "base/partition.h"

namespace rosebud {
namespace {

// The maximum value of a one-byte counter.
constexpr std::size_t kMaxRowsPerCount = 255;

class RandomSplitter : public Splitter {
 public:
  RandomSplitter(const Features& features, const Bins& columns,
                 const RowBins& bins, RowIndices& row_indices, Random& random)
      : features_(features),
        columns_(columns),
        bins_(bins),
        row_indices_(row_indices),
        random_(random),
        feature_order_(make_row_sequence(features.size())),
        is_scanned_(bins.stride()) {
    for (auto* bytes : {&min_bins_, &min_preceding_bins_, &max_bins_, &shifts_,
                        &limits_, &right_counts_, &missing_counts_})
      bytes->resize(bins.stride());
  }

  void search(Range rows, std::size_t feature_count,
              SplitSearch& best) override {
    const auto minority_count = static_cast<std::size_t>(best.total().gradient);
    if (minority_count == 0 || minority_count == rows.size()) return;
    simd::dispatch([&](const auto& zero) ROSEBUD_INLINE {
      propose_splits<sizeof zero>(rows, feature_count);
      accumulate_counts<sizeof zero>({rows.begin, rows.begin + minority_count},
                                     1);
      accumulate_counts<sizeof zero>({rows.begin + minority_count, rows.end},
                                     0);
    });
    for (const Candidate& candidate : candidates_)
      evaluate_candidate(candidate, best);
  }

  std::size_t partition(Range rows, BinSplit split) override {
    const auto goes_right = [split,
                             column = columns_[split.feature]](RowIndex row) {
      return split.contains(column[row]);
    };
    return partition_items(row_indices_, rows, goes_right, scratch_);
  }

 private:
  struct Candidate {
    BinSplit split;
    GradientSum right{};
    GradientSum missing{};
  };

  // Finds the range of occupied bins for one SIMD block of features.
  template <std::size_t Size>
  ROSEBUD_INLINE void scan_bin_ranges(Range rows, std::size_t block) {
    using Vector = typename simd::Bytes<Size>::Unsigned;
    Vector max_bins{};
    Vector min_bins = ~max_bins;
    Vector min_preceding_bins = min_bins;
    for (std::size_t i = rows.begin; i < rows.end; ++i) {
      Vector bins;
      std::memcpy(&bins, bins_[row_indices_[i]] + block, Size);
      min_bins = bins < min_bins ? bins : min_bins;
      max_bins = bins > max_bins ? bins : max_bins;
      bins -= 1;
      min_preceding_bins =
          bins < min_preceding_bins ? bins : min_preceding_bins;
    }
    std::memcpy(&min_bins_[block], &min_bins, Size);
    std::memcpy(&min_preceding_bins_[block], &min_preceding_bins, Size);
    std::memcpy(&max_bins_[block], &max_bins, Size);
    is_scanned_[block] = 1;
    scanned_blocks_.push_back(block);
  }

  template <std::size_t Size>
  ROSEBUD_INLINE void propose_splits(Range rows, std::size_t candidate_count) {
    for (const std::size_t block : scanned_blocks_) is_scanned_[block] = 0;
    scanned_blocks_.clear();
    candidates_.clear();
    for (std::size_t next_index = 0; candidates_.size() < candidate_count &&
                                     next_index < feature_order_.size();
         ++next_index) {
      random_.shuffle(&feature_order_[next_index],
                      feature_order_.size() - next_index, 1);
      const std::uint32_t f = feature_order_[next_index];
      const std::size_t block = f - f % Size;
      if (is_scanned_[block] == 0) scan_bin_ranges<Size>(rows, block);
      if (min_bins_[f] == max_bins_[f]) continue;
      const BinSplit split = draw_split(f);
      // SIMD byte comparison is signed, so both operands are offset by 128.
      shifts_[f] = static_cast<Bin>(128 - split.first_bin);
      limits_[f] = static_cast<Bin>(128 + split.bin_count);
      candidates_.emplace_back().split = split;
    }
  }

  // Draws one category, or the bins from a random threshold on. The bin range
  // is empty if the rows differ only in missingness.
  ROSEBUD_INLINE BinSplit draw_split(std::uint32_t f) {
    const bool is_categorical = features_[f].type == Feature::Type::kLevel;
    const std::size_t choice_count =
        max_bins_[f] - min_preceding_bins_[f] - (is_categorical ? 0 : 1);
    if (choice_count == 0) return {f};
    const auto first_bin =
        static_cast<Bin>(max_bins_[f] - random_.uniform_index(choice_count));
    return {f, 0, first_bin,
            static_cast<Bin>(is_categorical ? 1 : kMaxBins - first_bin)};
  }

  // Adds `rows`, which all have the same `gradient`, to the candidates' sums.
  template <std::size_t Size>
  ROSEBUD_INLINE void accumulate_counts(Range rows, double gradient) {
    for (std::size_t i = rows.begin; i < rows.end; i += kMaxRowsPerCount) {
      for (const std::size_t block : scanned_blocks_)
        count_block<Size>({i, std::min(i + kMaxRowsPerCount, rows.end)}, block);
      for (Candidate& candidate : candidates_) {
        const double right = right_counts_[candidate.split.feature];
        const double missing = missing_counts_[candidate.split.feature];
        candidate.right += {gradient * right, right};
        candidate.missing += {gradient * missing, missing};
      }
    }
  }

  template <std::size_t Size>
  ROSEBUD_INLINE void count_block(Range rows, std::size_t block) {
    using Signed = typename simd::Bytes<Size>::Signed;
    using Vector = typename simd::Bytes<Size>::Unsigned;
    Vector shifts;
    Signed limits;
    std::memcpy(&shifts, &shifts_[block], Size);
    std::memcpy(&limits, &limits_[block], Size);
    Vector right{};
    Vector missing{};
    for (std::size_t i = rows.begin; i < rows.end; ++i) {
      Vector bins;
      std::memcpy(&bins, bins_[row_indices_[i]] + block, Size);
      // A true SIMD comparison yields -1.
      right -= reinterpret_cast<Vector>(
          reinterpret_cast<Signed>(bins + shifts) < limits);
      missing -= reinterpret_cast<Vector>(bins == 0);
    }
    std::memcpy(&right_counts_[block], &right, Size);
    std::memcpy(&missing_counts_[block], &missing, Size);
  }

  void evaluate_candidate(const Candidate& candidate, SplitSearch& best) const {
    const std::uint32_t f = candidate.split.feature;
    if (features_[f].type == Feature::Type::kLevel) {
      best.evaluate_bin(f, candidate.split.first_bin, candidate.right);
      return;
    }
    if (candidate.missing.hessian > 0)
      best.evaluate_bin(f, 0, candidate.missing);
    if (candidate.split.bin_count == 0) return;
    best.evaluate_threshold(
        f, features_[f].direction, [&] { return candidate.split.first_bin; },
        candidate.right, candidate.missing);
  }

  const Features& features_;
  const Bins& columns_;
  const RowBins& bins_;
  RowIndices& row_indices_;
  Random& random_;
  RowIndices feature_order_;
  RowIndices scratch_;

  std::vector<Candidate> candidates_;
  std::vector<std::size_t> scanned_blocks_;  // first feature of each block
  // By feature, for the current node.
  std::vector<Bin> is_scanned_;
  std::vector<Bin> min_bins_;
  std::vector<Bin> min_preceding_bins_;  // minimum non-missing bin, minus 1
  std::vector<Bin> max_bins_;
  std::vector<Bin> shifts_;  // of the feature's candidate split
  std::vector<Bin> limits_;
  std::vector<Bin> right_counts_;
  std::vector<Bin> missing_counts_;
};

}  // namespace

RowBins::RowBins(const Bins& bins, std::size_t feature_count, Runner& runner)
    : stride_(Blocks(feature_count, kMaxVectorBytes).count() * kMaxVectorBytes),
      bins_(bins.row_count() * stride_) {
  const Blocks blocks(bins.row_count(), Bins::kTileSize);
  runner.for_each(blocks.count(), bins_.size() / 4, [&](std::size_t b) {
    const Range rows = blocks[b];
    const std::size_t stride = stride_;
    Bin* const out = &bins_[rows.begin * stride];
    std::fill_n(out, rows.size() * stride, 0);
    for (std::size_t f = 0; f < feature_count; ++f) {
      const Bin* const column = bins[f] + rows.begin;
      for (std::size_t i = 0; i < rows.size(); ++i)
        out[i * stride + f] = column[i];
    }
  });
}

FlatTree grow_random_tree(const Features& features, const Bins& columns,
                          const RowBins& bins, RowIndices& row_indices,
                          std::size_t minority_count,
                          const GrowthSettings& growth, Random& random) {
  RandomSplitter splitter(features, columns, bins, row_indices, random);
  const GradientSum total{static_cast<double>(minority_count),
                          static_cast<double>(row_indices.size())};
  return grow_tree(splitter, row_indices.size(), total, growth).tree;
}

}  // namespace rosebud
