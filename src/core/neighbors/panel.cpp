#include "neighbors/panel.h"

#include <algorithm>
#include <cstring>
#include <limits>
#include <type_traits>
#include <utility>

#include "base/dispatch.h"

namespace rosebud {
namespace {

constexpr std::size_t kBlockSize = 16;

using NarrowFloats = float __attribute__((vector_size(16)));
using WideFloats = float __attribute__((vector_size(32)));

template <typename Vector>
struct FloatPack {
  static constexpr std::size_t kWidth = sizeof(Vector) / sizeof(float);
  Vector lanes{};
};

// Two packs of points per query: eight independent accumulators, enough to hide
// the latency of addition.
template <typename P>
using Accumulators = std::array<P, 2 * Panel::kBatchSize>;

template <bool kCapped, typename P>
ROSEBUD_INLINE inline void add_square(P& total, const P& x, float query_value) {
  const auto difference = x.lanes - query_value;
  if constexpr (kCapped) {
    const auto square = difference * difference;
    const auto ones = P().lanes + 1;
    total.lanes += square < ones ? square : ones;
  } else {
    total.lanes += difference * difference;
  }
}

template <bool kCapped, typename P, std::size_t... I>
ROSEBUD_INLINE inline void add_axes(const float* values, Range axes,
                                    const Panel::QueryBatch& queries,
                                    Accumulators<P>& totals,
                                    std::index_sequence<I...> /*totals*/) {
  for (std::size_t j = axes.begin; j < axes.end; ++j) {
    P first;
    P second;
    std::memcpy(&first.lanes, values + j * kBlockSize, sizeof first);
    std::memcpy(&second.lanes, values + j * kBlockSize + P::kWidth,
                sizeof second);
    (add_square<kCapped>(totals[I], I % 2 == 0 ? first : second,
                         queries[I / 2][j]),
     ...);
  }
}

template <typename P>
ROSEBUD_INLINE inline void store_distances(const P& total, float sign,
                                           float* destination, P& minima) {
  const auto lanes = total.lanes * sign;
  std::memcpy(destination, &lanes, sizeof lanes);
  minima.lanes = lanes < minima.lanes ? lanes : minima.lanes;
}

template <typename P, std::size_t... I>
ROSEBUD_INLINE inline void compute_all_distances(
    const float* values, std::size_t length, std::size_t numeric_axis_count,
    std::size_t dimension, Panel::QueryBatch queries, float sign,
    Panel::Distances& out, std::index_sequence<I...> indices) {
  std::array<P, Panel::kBatchSize> minima;
  for (P& pack : minima) pack.lanes += std::numeric_limits<float>::infinity();
  for (std::size_t i = 0; i < length; i += 2 * P::kWidth) {
    const float* const block =
        values + i / kBlockSize * kBlockSize * dimension + i % kBlockSize;
    Accumulators<P> totals;
    add_axes<false>(block, {0, numeric_axis_count}, queries, totals, indices);
    add_axes<true>(block, {numeric_axis_count, dimension}, queries, totals,
                   indices);
    (store_distances(totals[I], sign,
                     &out.by_query[I / 2][i + I % 2 * P::kWidth],
                     minima[I / 2]),
     ...);
  }
  for (std::size_t q = 0; q < Panel::kBatchSize; ++q) {
    float minimum = minima[q].lanes[0];
    for (std::size_t i = 1; i < P::kWidth; ++i)
      minimum = minima[q].lanes[i] < minimum ? minima[q].lanes[i] : minimum;
    out.minima[q] = minimum;
  }
}

}  // namespace

Panel::Panel(const MetricSpace& space, const RowIndex* points,
             std::size_t count)
    : dimension_(space.dimension()),
      numeric_axis_count_(space.numeric_axis_count()) {
  const std::size_t length = (count + kBlockSize - 1) / kBlockSize * kBlockSize;
  values_.resize(length * dimension_);
  for (std::size_t i = 0; i < length; ++i) {
    const double* const point = space[points[std::min(i, count - 1)]];
    float* const first = values_.data() +
                         i / kBlockSize * kBlockSize * dimension_ +
                         i % kBlockSize;
    for (std::size_t j = 0; j < dimension_; ++j)
      first[j * kBlockSize] = static_cast<float>(point[j]);
  }
}

void Panel::compute_distances(const QueryBatch& queries, float sign,
                              Distances& out) const {
  simd::dispatch([&](const auto& zero) ROSEBUD_INLINE {
    using P =
        std::conditional_t<sizeof zero == sizeof(WideFloats),
                           FloatPack<WideFloats>, FloatPack<NarrowFloats>>;
    compute_all_distances<P>(values_.data(), values_.size() / dimension_,
                             numeric_axis_count_, dimension_, queries, sign,
                             out, std::make_index_sequence<2 * kBatchSize>());
  });
}

}  // namespace rosebud
