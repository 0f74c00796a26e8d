#include "data/moments.h"

#include <array>
#include <limits>
#include <utility>

#include "base/simd.h"

namespace rosebud {
namespace {

// One pass over deviations from the first finite value, which is close enough
// to the mean to avoid cancellation, and gives a constant column an SD of
// exactly 0.
Moments compute_scaled_moments(const Gather& gather,
                               const RowIndices& row_indices,
                               const Buffer<double>& weights, double scale) {
  constexpr std::size_t kBlockSize = 1024;
  std::array<double, kBlockSize> buffer;
  double* const values = buffer.data();
  simd::PowerSums sums;
  double shift = 0;
  double total_weight = 0;
  const Blocks blocks(row_indices.size(), kBlockSize);
  for (std::size_t b = 0; b < blocks.count(); ++b) {
    const std::size_t count = blocks[b].size();
    gather(&row_indices[blocks[b].begin], count, values);
    if (sums.count == 0) {
      const double* first = std::find_if(
          values, values + count, [](double x) { return std::isfinite(x); });
      if (first == values + count) continue;
      shift = *first * scale;
    }
    if (weights.empty()) {
      std::fill(values + count, values + simd::padded_length(count), kMissing);
      simd::add_power_sums(values, simd::padded_length(count), scale, shift,
                           sums);
      total_weight = sums.count;
      continue;
    }
    for (std::size_t i = 0; i < count; ++i) {
      if (!std::isfinite(values[i])) continue;
      const double row_weight = weights[row_indices[blocks[b].begin + i]];
      const double deviation = values[i] * scale - shift;
      ++sums.count;
      sums.sum += row_weight * deviation;
      sums.sum_of_squares += row_weight * deviation * deviation;
      total_weight += row_weight;
    }
  }
  if (total_weight == 0) return {};
  const double offset = sums.sum / total_weight;
  const double sum_of_squares =
      std::abs(sums.sum_of_squares - offset * sums.sum) *
      (sums.count / total_weight);
  const double sd = std::sqrt(sum_of_squares / std::max(1.0, sums.count - 1));
  return {static_cast<std::size_t>(sums.count), (shift + offset) / scale,
          sd / scale, total_weight};
}

}  // namespace

Moments compute_moments(const Gather& gather, const RowIndices& row_indices,
                        const Buffer<double>& weights) {
  // Rescale by a power of two if the squares overflow or may underflow.
  Moments moments = compute_scaled_moments(gather, row_indices, weights, 1);
  if (!std::isfinite(moments.sd)) {
    moments = compute_scaled_moments(gather, row_indices, weights, 0x1p-600);
    moments.sd = std::min(moments.sd, std::numeric_limits<double>::max());
  } else if (moments.sd < 1e-140 && std::abs(moments.mean) < 1e-100) {
    moments = compute_scaled_moments(gather, row_indices, weights, 0x1p600);
  }
  return moments;
}

Moments compute_moments(const Column& column, const RowIndices& row_indices,
                        const Buffer<double>& weights) {
  return compute_moments(
      [&](const RowIndex* sampled_rows, std::size_t count, double* out) {
        column.gather(sampled_rows, count, out);
      },
      row_indices, weights);
}

ColumnMoments::ColumnMoments(ReadColumn reader, std::size_t dimension,
                             RowIndices sampled_rows,
                             const Buffer<double>& row_weights, Runner& runner)
    : read(std::move(reader)),
      row_indices(std::move(sampled_rows)),
      weights(row_weights),
      moments(dimension) {
  runner.for_each(
      dimension, dimension * row_indices.size(), [&](std::size_t j) {
        moments[j] = compute_moments([&](auto... args) { read(j, args...); },
                                     row_indices, weights);
      });
}

void ColumnMoments::read_normalized(std::size_t j, Range range,
                                    double* out) const {
  read(j, &row_indices[range.begin], range.size(), out);
  const Moments column = moments[j];
  // A subnormal SD has no finite reciprocal, and negligible precision.
  if (!std::isnormal(column.sd)) {
    std::fill_n(out, range.size(), 0);
    return;
  }
  const auto count = static_cast<double>(column.count);
  const double factor =
      1 / column.sd / std::sqrt((count - 1) * (column.weight / count));
  const double center = column.mean * factor;
  for (std::size_t i = 0; i < range.size(); ++i) {
    out[i] = std::isfinite(out[i]) ? out[i] * factor - center : 0;
  }
  for (std::size_t i = 0; i < range.size() && !weights.empty(); ++i)
    out[i] *= std::sqrt(weights[row_indices[range.begin + i]]);
}

Matrix ColumnMoments::compute_correlations(Runner& runner) const {
  constexpr std::size_t kMinChunkRows = 4096;
  constexpr std::size_t kBlockRows = 512;
  const std::size_t dimension = moments.size();
  const auto size = static_cast<Eigen::Index>(dimension);
  const Blocks chunks(row_indices.size(),
                      std::max<std::size_t>(kMinChunkRows, 8 * dimension));
  const auto sum_chunk = [&](std::size_t chunk) {
    Matrix sums = Matrix::Zero(size, size);
    Buffer<double> panel(dimension * kBlockRows);
    for (std::size_t begin = chunks[chunk].begin; begin < chunks[chunk].end;
         begin += kBlockRows) {
      const Range block{begin, std::min(begin + kBlockRows, chunks[chunk].end)};
      const std::size_t length = simd::padded_length(block.size());
      for (std::size_t j = 0; j < dimension; ++j) {
        if (j % 64 == 0) runner.checkpoint();
        double* column = &panel[j * length];
        read_normalized(j, block, column);
        std::fill(column + block.size(), column + length, 0);
      }
      simd::add_cross_products({panel.data(), dimension, length}, sums.data(),
                               dimension, runner);
    }
    return sums;
  };
  Matrix total = Matrix::Zero(size, size);
  runner.map_in_order(
      chunks.count(), chunks[0].size() * dimension * dimension, sum_chunk,
      [&](std::size_t /*chunk*/, const Matrix& sums) { total += sums; },
      max_matrices_per_thread(dimension));
  return total;
}

}  // namespace rosebud
