#include "learn/ensemble/histogram_splitter.h"

#include <cmath>

#include "base/partition.h"

namespace rosebud {

HistogramSplitter::HistogramSplitter(const Features& features, const Bins& bins,
                                     double threshold_count, Key key)
    : features_(features),
      bins_(bins),
      threshold_count_(threshold_count),
      random_(key),
      feature_order_(make_row_sequence(features.size())) {}

GrownTree HistogramSplitter::grow(Buffer<GradientRow>& gradient_rows,
                                  const GrowthSettings& growth) {
  gradient_rows_ = &gradient_rows;
  GradientSum total;
  for (const GradientRow& gradient_row : gradient_rows)
    total += gradient_row.sums;
  return grow_tree(*this, gradient_rows.size(), total, growth);
}

void HistogramSplitter::search(Range rows, std::size_t feature_count,
                               SplitSearch& best) {
  const GradientRow* const begin = gradient_rows_->data() + rows.begin;
  const GradientRow* const end = begin + rows.size();
  constexpr double kPurityTolerance = 1e-9;
  const double mean = best.total().gradient / best.total().hessian;
  const auto differs_from_mean = [=](const GradientRow& gradient_row) {
    return std::abs(gradient_row.sums.gradient -
                    mean * gradient_row.sums.hessian) >
           kPurityTolerance * gradient_row.sums.hessian;
  };
  if (std::none_of(begin, end, differs_from_mean)) return;

  const HistogramInput input{features_, bins_, begin, end, threshold_count_};
  for (std::size_t next_index = 0;
       feature_count > 0 && next_index < feature_order_.size();) {
    const std::size_t batch_size =
        std::min({kHistogramBatchSize, feature_count,
                  feature_order_.size() - next_index});
    random_.shuffle(&feature_order_[next_index],
                    feature_order_.size() - next_index, batch_size);
    fill_histograms(input, &feature_order_[next_index], batch_size, random_,
                    histograms_.data());
    for (std::size_t i = 0; i < batch_size; ++i) {
      const std::uint32_t feature = feature_order_[next_index++];
      Histogram& histogram = histograms_[i];
      const bool is_splittable =
          features_[feature].type == Feature::Type::kLevel
              ? evaluate_categories(feature, histogram, best)
              : evaluate_thresholds(feature, histogram, best);
      feature_count -= is_splittable ? 1 : 0;
      histogram.clear();
    }
  }
}

std::size_t HistogramSplitter::partition(Range rows, BinSplit split) {
  const auto goes_right =
      [=, column = bins_[split.feature]](const GradientRow& gradient_row) {
        return split.contains(column[gradient_row.row]);
      };
  return partition_items(*gradient_rows_, rows, goes_right, scratch_);
}

bool HistogramSplitter::evaluate_thresholds(std::uint32_t feature,
                                            const Histogram& histogram,
                                            SplitSearch& best) const {
  const GradientSum missing = histogram.cells[0];
  const int direction = features_[feature].direction;
  const std::size_t last_cell = histogram.grid.last_cell();
  if (last_cell == 0) return false;
  if (missing.hessian > 0) best.evaluate_bin(feature, 0, missing);
  GradientSum above;
  for (std::size_t cell = last_cell; cell > 1; --cell) {
    above += histogram.cells[cell];
    const auto get_first_bin = [&] { return histogram.grid.first_bin(cell); };
    best.evaluate_threshold(feature, direction, get_first_bin, above, missing);
  }
  return last_cell > 1 || missing.hessian > 0;
}

bool HistogramSplitter::evaluate_categories(std::uint32_t feature,
                                            const Histogram& histogram,
                                            SplitSearch& best) {
  const std::size_t last_cell = histogram.grid.last_cell();
  if (last_cell + (histogram.cells[0].hessian > 0 ? 1 : 0) < 2) return false;
  const double step =
      std::max(1.0, static_cast<double>(last_cell) / threshold_count_);
  for (double position = random_.uniform() * step;; position += step) {
    const std::size_t cell = 1 + static_cast<int>(position);
    if (cell > last_cell) break;
    best.evaluate_bin(feature, histogram.grid.first_bin(cell),
                      histogram.cells[cell]);
  }
  return true;
}

}  // namespace rosebud
