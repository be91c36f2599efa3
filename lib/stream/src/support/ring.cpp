// Boost throws if a capacity is too large, which would link exceptions and a heap. Here the optimiser sees
// that it never is, so the build optimises this file, with no sanitizers, whatever the rest gets.

#include "support/ring.hpp"

namespace tailwatch {

template <class T>
[[gnu::flatten]] Ring<T> open_ring(T* block, std::uint16_t capacity, std::size_t first, std::size_t size) {
  Ring<T> ring(capacity, {block});
  // Each element is copied onto itself.
  for (std::size_t i = 0; i < first + size; ++i) {
    ring.push_back(block[i < capacity ? i : i - capacity]);
    if (i < first) ring.pop_front();
  }
  return ring;
}

template Ring<float> open_ring(float*, std::uint16_t, std::size_t, std::size_t);
template Ring<Delayed> open_ring(Delayed*, std::uint16_t, std::size_t, std::size_t);

}  // namespace tailwatch
