// Short order-preserving integer keys for doubles.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>

#include "base/values.h"

namespace rosebud {

// Monotonic in |value|, since non-negative doubles order as their bit patterns.
inline std::uint64_t magnitude_bits(double value) {
  std::uint64_t bits = 0;
  std::memcpy(&bits, &value, sizeof bits);
  return bits & ~(std::uint64_t{1} << 63);
}

// The range of the values added, none of which may be NaN.
struct KeyRange {
  double low = kInfinity;
  double high = -kInfinity;
  // No added value has magnitude_bits() in [1, magnitude_gap].
  std::uint64_t magnitude_gap = ~std::uint64_t{0};

  void add(double value) {
    low = std::min(low, value);
    high = std::max(high, value);
    magnitude_gap = std::min(magnitude_gap,
                             magnitude_bits(value) - 1);  // zero wraps around
  }
};

// Maps a KeyRange onto keys of `key_bits` bits. The magnitude gap is removed,
// as it would occupy most of the key space for data with both signs.
class OrderKeys {
 public:
  OrderKeys(const KeyRange& range, unsigned key_bits)
      : magnitude_gap_(range.magnitude_gap), origin_(to_ordinal(range.low)) {
    const std::uint64_t span = to_ordinal(range.high) - origin_;
    while ((span >> shift_) >> key_bits != 0) ++shift_;
  }

  std::uint32_t operator()(double value) const {
    return static_cast<std::uint32_t>((to_ordinal(value) - origin_) >> shift_);
  }

 private:
  [[nodiscard]] std::uint64_t to_ordinal(double value) const {
    const std::uint64_t magnitude =
        std::max(magnitude_bits(value), magnitude_gap_) - magnitude_gap_;
    const std::uint64_t sign_mask = 0 - static_cast<std::uint64_t>(value < 0);
    return (magnitude ^ sign_mask) - sign_mask;
  }

  std::uint64_t magnitude_gap_;
  std::uint64_t origin_;
  unsigned shift_ = 0;
};

}  // namespace rosebud
