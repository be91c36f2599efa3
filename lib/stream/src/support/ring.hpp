#pragma once

#include <boost/circular_buffer.hpp>
#include <cstddef>
#include <cstdint>
#include <span>

namespace tailwatch {

/// Hands Boost the one block of a section that it will ask for.
template <class T>
struct BlockAllocator {
  using value_type = T;
  T* block;

  T* allocate(std::size_t /*count*/) { return block; }
  void deallocate(T* /*block*/, std::size_t /*count*/) {}
  friend bool operator==(const BlockAllocator&, const BlockAllocator&) = default;
};

/// Its elements lie in the state. It holds pointers, so its owner also keeps its ends there, as offsets.
template <class T>
using Ring = boost::circular_buffer<T, BlockAllocator<T>>;

/// A value that waits to be learnt.
struct Delayed {
  std::uint16_t key;
  std::uint16_t row;  ///< Its low 16 bits.
  float value;
};

/// The ring of the `size` elements that lie in `block` from `first` on. `T` is `float` or `Delayed`.
template <class T>
Ring<T> open_ring(T* block, std::uint16_t capacity, std::size_t first, std::size_t size);

}  // namespace tailwatch
