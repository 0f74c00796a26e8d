// Runs a kernel with the widest vector instructions that this processor has. A
// kernel is written once, as a lambda over the type of a pack:
//
//   dispatch([=](const auto& zero) ROSEBUD_INLINE { ... });
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

// MinGW cannot align the stack for AVX (gcc bug 54412). Debian's MinGW, which
// CI runs, is patched to hide the bug, so a pass there says nothing about
// Rtools. Defining ROSEBUD_PORTABLE lets tests exercise the non-AVX2 path.
#if defined(__x86_64__) && !defined(_WIN32) && !defined(ROSEBUD_PORTABLE)
#define ROSEBUD_AVX2
#endif

// Marks a kernel, and each function and lambda that it calls with packs. Only
// code inlined into run_wide() is compiled for AVX2, and clang's `flatten`
// inlines only one call level.
#define ROSEBUD_INLINE __attribute__((always_inline))

namespace rosebud::simd {

using Narrow = double __attribute__((vector_size(16)));
using Wide = double __attribute__((vector_size(32)));
using NarrowBits = std::uint64_t __attribute__((vector_size(16)));
using WideBits = std::uint64_t __attribute__((vector_size(32)));

// Wrapping the vector keeps it out of function signatures, where its calling
// convention would depend on the instruction set.
template <typename Vector>
struct Pack {
  static constexpr std::size_t kWidth = sizeof(Vector) / sizeof(double);
  Vector lanes{};

  Pack() = default;
  ROSEBUD_INLINE explicit Pack(const double* source) {
    std::memcpy(&lanes, source, sizeof lanes);
  }
  ROSEBUD_INLINE void store(double* destination) const {
    std::memcpy(destination, &lanes, sizeof lanes);
  }
  [[nodiscard]] ROSEBUD_INLINE double sum() const {
    double total = 0;
    for (std::size_t i = 0; i < kWidth; ++i) total += lanes[i];
    return total;
  }
};

#ifdef ROSEBUD_AVX2
template <typename Kernel>
[[gnu::target("avx2,fma"), gnu::flatten]] void run_wide(const Kernel& kernel) {
  kernel(Pack<Wide>());
}
#endif

// Calls `kernel` with a zero of the widest supported pack type. This must not
// be flattened: clang would inline run_wide() and drop its target attribute.
template <typename Kernel>
void dispatch(const Kernel& kernel) {
#ifdef ROSEBUD_AVX2
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
    run_wide(kernel);
    return;
  }
#endif
  kernel(Pack<Narrow>());
}

}  // namespace rosebud::simd
