// SIMD byte vectors for dispatch() kernels: use Bytes<sizeof zero>.
#pragma once

#include <cstddef>
#include <cstdint>

namespace rosebud::simd {

template <std::size_t Size>
struct Bytes;

template <>
struct Bytes<16> {
  using Unsigned = std::uint8_t __attribute__((vector_size(16)));
  using Signed = std::int8_t __attribute__((vector_size(16)));
};

template <>
struct Bytes<32> {
  using Unsigned = std::uint8_t __attribute__((vector_size(32)));
  using Signed = std::int8_t __attribute__((vector_size(32)));
};

}  // namespace rosebud::simd
