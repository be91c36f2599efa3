#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "tailwatch/sections.hpp"

namespace tailwatch {

/// Hands out consecutive arrays from memory that is known to be large enough. It leaves their content alone.
class Arena {
 public:
  explicit Arena(std::byte* first) : next_(first) {}

  template <class T>
  T* take(std::size_t count = 1) {
    T* const first = reinterpret_cast<T*>(next_);
    next_ += count * sizeof(T);
    return first;
  }
  /// For an object that holds pointers.
  void* take_aligned(std::size_t size) {
    next_ += reinterpret_cast<std::uintptr_t>(next_) % 8;
    return take<std::byte>(size);
  }

 private:
  std::byte* next_;
};

/// A monitor's memory, from which each stage takes its own section and some scratch.
class Memory {
 public:
  /// Zeros the memory, and writes the headers of the shape's sections.
  static void format(std::byte* memory, const Shape& shape);

  /// `memory` has been formatted for this shape.
  Memory(std::byte* memory, const Shape& size);

  /// The header of a section, which its content follows; null if the shape has none.
  [[nodiscard]] SectionHeader* find(Section id) const;
  /// The content of a section that the shape has.
  [[nodiscard]] Arena section(Section id) const { return Arena(reinterpret_cast<std::byte*>(find(id) + 1)); }

  const Shape& shape;
  std::span<std::byte> state;
  /// Nothing in it outlasts a sample, unless the state gives it again.
  Arena scratch;
};

/// The section at the front of `rest`, which moves past it. False at the end, or if the section is cut.
bool take_section(Table& rest, SectionHeader& header, Table& content);

}  // namespace tailwatch
