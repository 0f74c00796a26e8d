// exp() and log1p() for the packs of dispatch(), accurate to a few ULPs.
#pragma once

#include <cstring>
#include <type_traits>

#include "base/dispatch.h"

namespace rosebud::simd {

// Replaces x, which is at most 0, by exp(x) = 2^k exp(r) for a small r.
template <typename P>
ROSEBUD_INLINE inline void apply_exp(P& x) {
  // Adding this rounds to an integer, stored in the low mantissa bits.
  constexpr double kRoundingOffset = 0x1.8p52;
  constexpr double kLog2High = 0x1.62e42feep-1;
  constexpr double kLog2Low = 0x1.a39ef35793c76p-33;
  const auto min_exponent = P().lanes - 350;  // exp()^2 is not subnormal
  x.lanes = x.lanes > min_exponent ? x.lanes : min_exponent;
  auto power = x.lanes * (1 / (kLog2High + kLog2Low)) + kRoundingOffset;
  const auto k = power - kRoundingOffset;
  const auto r = x.lanes - k * kLog2High - k * kLog2Low;
  const auto r2 = r * r;
  const auto r4 = r2 * r2;
  // Taylor's series to the twelfth power, in three independent parts.
  const auto low = r * (1 + r * (1. / 2) + r2 * (1. / 6 + r * (1. / 24)));
  const auto middle =
      1. / 120 + r * (1. / 720) + r2 * (1. / 5040 + r * (1. / 40320));
  const auto high = 1. / 362880 + r * (1. / 3628800) +
                    r2 * (1. / 39916800 + r * (1. / 479001600));
  using Bits = std::conditional_t<P::kWidth == 2, NarrowBits, WideBits>;
  Bits bits;
  std::memcpy(&bits, &power, sizeof bits);
  bits = (bits + 1023) << 52;
  std::memcpy(&power, &bits, sizeof bits);
  x.lanes = (1 + (low + r * r4 * (middle + r4 * high))) * power;
}

// Replaces x, from 0 to 1, by log(1 + x) = 2 atanh(s), for s = x / (2 + x).
template <typename P>
ROSEBUD_INLINE inline void apply_log1p(P& x) {
  const auto s = x.lanes / (2 + x.lanes);
  const auto s2 = s * s;
  const auto s4 = s2 * s2;
  const auto s8 = s4 * s4;
  // Sixteen terms of the series, in four independent parts.
  const auto terms0 = 1 + s2 * (1. / 3) + s4 * (1. / 5 + s2 * (1. / 7));
  const auto terms1 = 1. / 9 + s2 * (1. / 11) + s4 * (1. / 13 + s2 * (1. / 15));
  const auto terms2 =
      1. / 17 + s2 * (1. / 19) + s4 * (1. / 21 + s2 * (1. / 23));
  const auto terms3 =
      1. / 25 + s2 * (1. / 27) + s4 * (1. / 29 + s2 * (1. / 31));
  x.lanes = 2 * s * (terms0 + s8 * (terms1 + s8 * (terms2 + s8 * terms3)));
}

}  // namespace rosebud::simd
