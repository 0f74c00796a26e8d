// Keyed random streams. A task derives its key from its indices in the job
// (replicate, bag, block), never from the thread that runs it, so results do
// not depend on scheduling. See vignette("methods") for the derivation.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <utility>

namespace rosebud {

class Key {
 public:
  explicit Key(std::uint64_t value = 0) : value_(value) {}

  // Derives the subkey for `index`. Subkeys of one key never collide.
  [[nodiscard]] Key child(std::uint64_t index) const {
    return Key(mix_bits(mix_bits(value_) + (index + 1) * 0x9e3779b97f4a7c15U));
  }
  [[nodiscard]] std::uint64_t value() const { return value_; }

 private:
  // The SplitMix64 finalizer, a bijection.
  static std::uint64_t mix_bits(std::uint64_t bits) {
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111ebU;
    return bits ^ (bits >> 31);
  }

  std::uint64_t value_;
};

// Blackman and Vigna's xoshiro256++. The distributions are implemented here,
// since the standard library's differ between compilers.
class Random {
 public:
  explicit Random(Key key)
      : state_{key.child(0).value(), key.child(1).value(), key.child(2).value(),
               key.child(3).value()} {}

  std::uint64_t next_bits() {
    auto& [a, b, c, d] = state_;
    const std::uint64_t result = rotate_left(a + d, 23) + a;
    const std::uint64_t shifted = b << 17;
    c ^= a;
    d ^= b;
    b ^= c;
    a ^= d;
    c ^= shifted;
    d = rotate_left(d, 45);
    return result;
  }

  // Uniform on the open interval (0, 1).
  double uniform() {
    const auto mantissa = static_cast<std::int64_t>(next_bits() >> 12);
    return (static_cast<double>(mantissa) + 0.5) * 0x1p-52;
  }

  // Exactly uniform on 0, ..., bound - 1, by Lemire's method. 0 < bound < 2^32.
  std::size_t uniform_index(std::size_t bound) {
    const auto range = static_cast<std::uint32_t>(bound);
    while (true) {
      const std::uint64_t product = (next_bits() >> 32) * range;
      const auto fraction = static_cast<std::uint32_t>(product);
      if (fraction >= range || fraction >= (0U - range) % range) {
        return product >> 32;
      }
    }
  }

  // Partial Fisher-Yates shuffle: moves `sample_size` random items to the
  // front, in random order.
  template <typename T>
  void shuffle(T* items, std::size_t count, std::size_t sample_size) {
    for (std::size_t i = 0; i < sample_size; ++i) {
      std::swap(items[i], items[i + uniform_index(count - i)]);
    }
  }

  std::size_t binomial(std::size_t trial_count, double probability);

  // Both fill `out` with independent draws of mean 0 and variance 1.
  void fill_normal(double* out, std::size_t count);
  void fill_epanechnikov(double* out, std::size_t count);

 private:
  static std::uint64_t rotate_left(std::uint64_t bits, int shift) {
    return (bits << shift) | (bits >> (64 - shift));
  }

  std::array<std::uint64_t, 4> state_;
};

}  // namespace rosebud
