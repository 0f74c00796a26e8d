#include "base/simd.h"

#include <algorithm>
#include <array>
#include <limits>
#include <type_traits>
#include <utility>

#include "base/dispatch.h"

namespace rosebud::simd {
namespace {

template <typename P, typename AddTerm, std::size_t... I>
ROSEBUD_INLINE inline void fold_packs(Panel panel, std::size_t start,
                                      double* out, AddTerm add_term,
                                      std::index_sequence<I...> /*packs*/) {
  std::array<P, sizeof...(I)> totals;
  for (std::size_t k = 0; k < panel.count; ++k) {
    (add_term(totals[I], k, P(panel[k] + start + I * P::kWidth)), ...);
  }
  (totals[I].store(out + start + I * P::kWidth), ...);
}

// out[i] = the fold of add_term(total, k, panel[k][i]) over k. Eight totals are
// in flight at once, to hide the latency of addition.
template <typename P, typename AddTerm>
ROSEBUD_INLINE inline void fold_panel(Panel panel, double* out,
                                      AddTerm add_term) {
  std::size_t i = 0;
  for (; i + 8 * P::kWidth <= panel.length; i += 8 * P::kWidth) {
    fold_packs<P>(panel, i, out, add_term, std::make_index_sequence<8>());
  }
  if (i < panel.length) {
    fold_packs<P>(panel, i, out, add_term, std::make_index_sequence<4>());
  }
}

// Twelve accumulators and their operands exactly fill the vector registers.
constexpr std::size_t kTileRows = 3;
constexpr std::size_t kTileColumns = 4;

// Computes one tile of add_cross_products(). Indices beyond panel.count are
// clamped to the last array.
template <typename P, std::size_t... I>
ROSEBUD_INLINE inline void add_tile(Panel panel, std::size_t a, std::size_t b,
                                    double* lower, std::size_t stride,
                                    std::index_sequence<I...> /*cells*/) {
  std::array<const double*, kTileRows> row_arrays;
  std::array<const double*, kTileColumns> column_arrays;
  for (std::size_t k = 0; k < kTileRows; ++k)
    row_arrays[k] = panel[std::min(a + k, panel.count - 1)];
  for (std::size_t k = 0; k < kTileColumns; ++k)
    column_arrays[k] = panel[std::min(b + k, panel.count - 1)];
  std::array<P, sizeof...(I)> totals;
  for (std::size_t i = 0; i < panel.length; i += P::kWidth) {
    ((totals[I].lanes += P(row_arrays[I % kTileRows] + i).lanes *
                         P(column_arrays[I / kTileRows] + i).lanes),
     ...);
  }
  const std::array<double, sizeof...(I)> sums{totals[I].sum()...};
  for (std::size_t k = 0; k < sums.size(); ++k) {
    const std::size_t row = a + k % kTileRows;
    const std::size_t column = b + k / kTileRows;
    if (row < panel.count && column <= row)
      lower[row * stride + column] += sums[k];
  }
}

}  // namespace

void combine_linearly(Panel panel, const double* weights, double* out) {
  dispatch([=](const auto& zero) ROSEBUD_INLINE {
    using P = std::decay_t<decltype(zero)>;
    fold_panel<P>(panel, out,
                  [=](P& total, std::size_t k, const P& x)
                      ROSEBUD_INLINE { total.lanes += weights[k] * x.lanes; });
  });
}

void add_dot_products(Panel panel, const double* vector, double* totals) {
  dispatch([=](const auto& zero) ROSEBUD_INLINE {
    using P = std::decay_t<decltype(zero)>;
    constexpr std::size_t kWidth = P::kWidth;
    std::size_t k = 0;
    for (; k + 4 <= panel.count; k += 4) {
      P a, b, c, d;
      for (std::size_t i = 0; i < panel.length; i += kWidth) {
        const P x(vector + i);
        a.lanes += x.lanes * P(panel[k] + i).lanes;
        b.lanes += x.lanes * P(panel[k + 1] + i).lanes;
        c.lanes += x.lanes * P(panel[k + 2] + i).lanes;
        d.lanes += x.lanes * P(panel[k + 3] + i).lanes;
      }
      totals[k] += a.sum();
      totals[k + 1] += b.sum();
      totals[k + 2] += c.sum();
      totals[k + 3] += d.sum();
    }
    for (; k < panel.count; ++k) {
      P a, b;
      for (std::size_t i = 0; i < panel.length; i += 2 * kWidth) {
        a.lanes += P(vector + i).lanes * P(panel[k] + i).lanes;
        b.lanes +=
            P(vector + i + kWidth).lanes * P(panel[k] + i + kWidth).lanes;
      }
      totals[k] += a.sum() + b.sum();
    }
  });
}

void add_cross_products(Panel panel, double* lower, std::size_t stride,
                        Runner& runner) {
  if (panel.count <= kTileColumns) {
    for (std::size_t a = 0; a < panel.count; ++a)
      add_dot_products({panel.values, a + 1, panel.length}, panel[a],
                       lower + a * stride);
    return;
  }
  const Blocks bands(panel.count, kTileRows);
  const std::size_t work = panel.count * panel.count * panel.length / 512;
  runner.for_each(bands.count(), work, [&](std::size_t band) {
    const std::size_t a = bands[band].begin;
    dispatch([=](const auto& zero) ROSEBUD_INLINE {
      for (std::size_t b = 0; b < std::min(a + kTileRows, panel.count);
           b += kTileColumns) {
        add_tile<std::decay_t<decltype(zero)>>(
            panel, a, b, lower, stride,
            std::make_index_sequence<kTileRows * kTileColumns>());
      }
    });
  });
}

void multiply(double* values, std::size_t count, std::size_t length,
              const double* factors) {
  dispatch([=](const auto& zero) ROSEBUD_INLINE {
    using P = std::decay_t<decltype(zero)>;
    for (double* array = values; array < values + count * length;
         array += length) {
      for (std::size_t i = 0; i < length; i += P::kWidth) {
        P x(array + i);
        x.lanes *= P(factors + i).lanes;
        x.store(array + i);
      }
    }
  });
}

void apply_linear_term(const LinearTerm& term, double* values,
                       std::size_t length) {
  dispatch([=](const auto& zero) ROSEBUD_INLINE {
    using P = std::decay_t<decltype(zero)>;
    const auto infinity = zero.lanes + std::numeric_limits<double>::infinity();
    constexpr double kMaxHalfTerm = 1e100;
    // Bounded, so that two huge terms cannot sum to NaN.
    const auto bound = zero.lanes + kMaxHalfTerm;
    const LinearTerm local_term = term;
    for (std::size_t i = 0; i < length; i += P::kWidth) {
      P x(values + i);
      x.lanes =
          x.lanes == infinity ? zero.lanes + local_term.upper_bound : x.lanes;
      x.lanes =
          x.lanes == -infinity ? zero.lanes + local_term.lower_bound : x.lanes;
      // Halving first keeps the difference of two huge values finite.
      auto half_value =
          local_term.slope * (x.lanes / 2 - local_term.center / 2);
      half_value = half_value < bound ? half_value : bound;
      half_value = half_value > -bound ? half_value : -bound;
      x.lanes = x.lanes < infinity ? half_value + half_value
                                   : zero.lanes + local_term.if_missing;
      x.store(values + i);
    }
  });
}

void add_power_sums(const double* values, std::size_t length, double scale,
                    double shift, PowerSums& sums) {
  dispatch([=, &sums](const auto& zero) ROSEBUD_INLINE {
    using P = std::decay_t<decltype(zero)>;
    P count, sum, sum_of_squares;
    for (std::size_t i = 0; i < length; i += P::kWidth) {
      const P x(values + i);
      const auto is_finite = x.lanes * 0 == zero.lanes;
      const auto deviation = is_finite ? x.lanes * scale - shift : zero.lanes;
      count.lanes += is_finite ? zero.lanes + 1 : zero.lanes;
      sum.lanes += deviation;
      sum_of_squares.lanes += deviation * deviation;
    }
    sums.count += count.sum();
    sums.sum += sum.sum();
    sums.sum_of_squares += sum_of_squares.sum();
  });
}

}  // namespace rosebud::simd
