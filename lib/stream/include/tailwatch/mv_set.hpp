#pragma once

#include <cstdint>
#include <span>

#include "tailwatch/partition.hpp"

namespace tailwatch {

/// The minimum-volume sets of the angles of healthy extremes, for every mass at once. It is a view of a
/// table: a nested Partition, then a Cell for the outside and one for each of its cells, then
/// `familiar_weight`.
class MvSet {
 public:
  struct Cell {
    static constexpr float mass_unit = 1.0F / 65535;
    static constexpr float density_unit = 1.0F / 16;

    std::uint16_t stored_mass;
    std::uint16_t stored_level;
    std::int16_t stored_density;

    /// The share of healthy extremes that fall in it; above zero, even for the outside.
    [[nodiscard]] float mass() const { return static_cast<float>(stored_mass) * mass_unit; }
    /// The smallest mass of an MV-set that holds it: small for the likeliest directions, 1 for the outside.
    [[nodiscard]] float level() const { return static_cast<float>(stored_level) * mass_unit; }
    /// `log2` of its density, where evenly spread angles have 1. In many dimensions no float holds the
    /// density.
    [[nodiscard]] float log2_density() const { return static_cast<float>(stored_density) * density_unit; }
  };

  /// If the table is refused, the set is empty.
  Status open(Table table);
  /// As `open`, for a table that is empty or known to pass.
  void view(Table table);

  [[nodiscard]] bool empty() const { return cells_ == nullptr; }
  [[nodiscard]] const Partition& partition() const { return partition_; }

  // These need a set that is not empty.

  /// The part of their evidence that channels in a familiar direction add to the strongest's. The model's
  /// calibration rests on it.
  [[nodiscard]] float familiar_weight() const { return familiar_weight_; }

  /// `cell` comes from the partition, and may be `Partition::outside`.
  [[nodiscard]] const Cell& operator[](int cell) const { return cells_[cell + 1]; }
  [[nodiscard]] const Cell& find(std::span<const float> angle) const {
    return (*this)[partition_.cell(angle)];
  }
  /// Whether a cell is in the smallest set that has at least this mass.
  [[nodiscard]] bool holds(int cell, float mass) const {
    return cell != Partition::outside && (*this)[cell].level() - (*this)[cell].mass() < mass;
  }

 private:
  Partition partition_;
  const Cell* cells_ = nullptr;
  float familiar_weight_ = 0;
};

}  // namespace tailwatch
