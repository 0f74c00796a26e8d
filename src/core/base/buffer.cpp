#include "base/buffer.h"

#ifdef __linux__
#include <sys/mman.h>
#endif

namespace rosebud {

void advise_huge_pages([[maybe_unused]] void* start,
                       [[maybe_unused]] std::size_t byte_count) {
#ifdef MADV_HUGEPAGE
  constexpr std::size_t kPageSize = 4096;
  constexpr std::size_t kMinHugePageBytes = std::size_t{3} << 20;
  if (byte_count >= kMinHugePageBytes &&
      std::align(kPageSize, kPageSize, start, byte_count) != nullptr) {
    madvise(start, byte_count - byte_count % kPageSize, MADV_HUGEPAGE);
  }
#endif
}

}  // namespace rosebud
