#include "support/memory.hpp"

#include <cstring>

namespace tailwatch {

void Memory::format(std::byte* memory, const Shape& shape) {
  std::memset(memory, 0, memory_needed(shape));
  for (std::size_t i = 0; i < section_count; ++i) {
    const SectionHeader header = section_header(i, shape);
    if (header.size == 0) continue;
    *reinterpret_cast<SectionHeader*>(memory) = header;
    memory += sizeof header + header.size;
  }
}

Memory::Memory(std::byte* memory, const Shape& size)
    : shape(size), state(memory, state_size(size)), scratch(memory + state.size()) {}

SectionHeader* Memory::find(Section id) const {
  for (std::size_t offset = 0; offset < state.size();) {
    auto* const header = reinterpret_cast<SectionHeader*>(&state[offset]);
    if (header->id == id) return header;
    offset += sizeof *header + header->size;
  }
  return nullptr;
}

bool take_section(Table& rest, SectionHeader& header, Table& content) {
  if (rest.size() < sizeof header) return false;
  header = *reinterpret_cast<const SectionHeader*>(rest.data());
  if (header.size % 4 != 0 || header.size > rest.size() - sizeof header) return false;
  content = rest.subspan(sizeof header, header.size);
  rest = rest.subspan(sizeof header + header.size);
  return true;
}

}  // namespace tailwatch
