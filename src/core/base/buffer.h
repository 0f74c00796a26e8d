#pragma once

#include <cstddef>
#include <memory>
#include <vector>

namespace rosebud {

// Requests huge pages for a large allocation that is about to be written.
// Without them, page faults cost more than the writes.
void advise_huge_pages(void* start, std::size_t byte_count);

template <typename T>
struct UninitializedAllocator {
  using value_type = T;

  UninitializedAllocator() = default;
  template <typename U>
  explicit UninitializedAllocator(const UninitializedAllocator<U>& /*other*/) {}

  T* allocate(std::size_t count) {
    T* start = std::allocator<T>().allocate(count);
    advise_huge_pages(start, count * sizeof(T));
    return start;
  }
  void deallocate(T* start, std::size_t count) {
    std::allocator<T>().deallocate(start, count);
  }
  template <typename U>
  void construct(U* address) {
    ::new (static_cast<void*>(address)) U;
  }
  bool operator==(const UninitializedAllocator& /*other*/) const {
    return true;
  }
  bool operator!=(const UninitializedAllocator& /*other*/) const {
    return false;
  }
};

// A vector whose new elements are uninitialized unless a value is supplied.
template <typename T>
using Buffer = std::vector<T, UninitializedAllocator<T>>;

}  // namespace rosebud
