#include "tailwatch/mv_set.hpp"

namespace tailwatch {

Status MvSet::open(Table table) {
  cells_ = nullptr;
  TableReader reader(table);
  if (partition_.open(reader.nested()) != Status::ok) return Status::invalid;
  reader.take<Cell>(partition_.cells() + 1);
  if (!reader.finished()) return Status::invalid;
  view(table);
  return Status::ok;
}

void MvSet::view(Table table) {
  cells_ = nullptr;
  if (table.empty()) return;
  const std::byte* const nested = table.data() + 4;
  partition_.view(nested);
  cells_ = reinterpret_cast<const Cell*>(nested + *reinterpret_cast<const std::uint32_t*>(table.data()));
}

}  // namespace tailwatch
