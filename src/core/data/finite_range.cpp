#include "data/finite_range.h"

#include <array>
#include <type_traits>

#include "base/dispatch.h"
#include "base/parallel.h"
#include "base/simd.h"

namespace rosebud {

FiniteRange compute_finite_range(const ValueView& column,
                                 std::size_t row_count) {
  std::array<double, 1024> values;
  const Blocks blocks(row_count, values.size());
  FiniteRange range;
  simd::dispatch([&](const auto& zero) ROSEBUD_INLINE {
    using P = std::decay_t<decltype(zero)>;
    auto low = zero.lanes + kInfinity;
    auto high = -low;
    for (std::size_t b = 0; b < blocks.count(); ++b) {
      const std::size_t count = blocks[b].size();
      column.read(blocks[b].begin, count, values.data());
      std::fill(values.data() + count,
                values.data() + simd::padded_length(count), kMissing);
      for (std::size_t i = 0; i < count; i += P::kWidth) {
        auto x = P(&values[i]).lanes;
        x += x * 0;  // Inf becomes NaN, which fails both comparisons
        low = x < low ? x : low;
        high = x > high ? x : high;
      }
    }
    for (std::size_t i = 0; i < P::kWidth; ++i) {
      range.add(low[i]);
      range.add(high[i]);
    }
  });
  return range;
}

}  // namespace rosebud
