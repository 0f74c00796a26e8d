// The booster's splitter. It evaluates evenly spaced thresholds over a node's
// occupied bins, with a random offset.
#pragma once

#include "learn/ensemble/grower.h"
#include "learn/ensemble/histogram.h"

namespace rosebud {

class HistogramSplitter : public Splitter {
 public:
  // A `threshold_count` of kMaxBins evaluates every threshold.
  HistogramSplitter(const Features& features, const Bins& bins,
                    double threshold_count, Key key);

  // Reorders `gradient_rows`.
  GrownTree grow(Buffer<GradientRow>& gradient_rows,
                 const GrowthSettings& growth);

 private:
  void search(Range rows, std::size_t feature_count,
              SplitSearch& best) override;
  std::size_t partition(Range rows, BinSplit split) override;

  // Both return false if `feature` is constant in the node.
  bool evaluate_thresholds(std::uint32_t feature, const Histogram& histogram,
                           SplitSearch& best) const;
  bool evaluate_categories(std::uint32_t feature, const Histogram& histogram,
                           SplitSearch& best);

  const Features& features_;
  const Bins& bins_;
  double threshold_count_;
  Random random_;
  RowIndices feature_order_;
  Buffer<GradientRow>* gradient_rows_ = nullptr;
  Buffer<GradientRow> scratch_;
  std::vector<Histogram> histograms_{kHistogramBatchSize};
};

}  // namespace rosebud
