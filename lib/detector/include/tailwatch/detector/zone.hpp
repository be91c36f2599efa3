#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "tailwatch/detector/time.hpp"
#include "tailwatch/wire/files.hpp"

namespace tailwatch::detector {

/// The time zone in which a machine keeps its hours.
class Zone {
 public:
  /// This computer's, which the variable TZ overrules.
  static Zone local();
  /// The one that a model was fitted in, or else this computer's.
  static Zone of(const wire::ModelFile* model);
  /// For a model to keep.
  [[nodiscard]] wire::Fact fact() const;

  /// What a clock on the wall read, in seconds since 1970; none unless the time has a date from then to 2106.
  /// Only a time in UTC is converted: any other is on the wall's clock already. Throws DataError if the zone
  /// is needed and unknown.
  std::optional<std::uint32_t> wall_seconds(const Time& time);

 private:
  explicit Zone(std::string name) : name_(std::move(name)) {}

  std::string name_;
  std::optional<std::int64_t> quarter_;  ///< The quarter of an hour that `offset_` is for.
  std::int32_t offset_ = 0;
};

}  // namespace tailwatch::detector
