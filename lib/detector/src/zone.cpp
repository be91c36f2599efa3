#include "tailwatch/detector/zone.hpp"

#include <cctz/time_zone.h>
#include <fmt/format.h>

#include <cstdlib>
#include <filesystem>
#include <nlohmann/json.hpp>
#include <utility>

#include "tailwatch/detector/event_text.hpp"
#include "tailwatch/detector/words.hpp"

namespace tailwatch::detector {
namespace {

constexpr const char* fact_key = "time_zone";
/// Every change of offset is on a quarter of an hour.
constexpr std::int64_t quarter_seconds = 900;

/// A name that means the same on another computer, if there is one.
std::string name_of_local_zone() {
  const char* const variable = std::getenv("TZ");  // NOLINT(concurrency-mt-unsafe): nothing sets it.
  std::string name = variable != nullptr ? variable : "/etc/localtime";
  if (name.starts_with(':')) name.erase(0, 1);
  std::error_code error;
  if (name.starts_with('/')) name = std::filesystem::canonical(name, error).string();
  constexpr std::string_view folder = "zoneinfo/";
  if (const std::size_t at = name.rfind(folder); at != std::string::npos) name.erase(0, at + folder.size());
  return name.empty() || name == "Etc/UTC" || name == "UTC0" ? "UTC" : name;
}

}  // namespace

Zone Zone::local() {
  static const std::string name = name_of_local_zone();
  return Zone(name);
}

Zone Zone::of(const wire::ModelFile* model) {
  for (const wire::Fact& fact : model != nullptr ? std::span(model->facts) : std::span<const wire::Fact>()) {
    if (fact.key != fact_key) continue;
    if (const auto name = nlohmann::json::parse(fact.value, nullptr, false); name.is_string())
      return Zone(name);
  }
  return local();
}

wire::Fact Zone::fact() const { return {fact_key, json_line(name_)}; }

std::optional<std::uint32_t> Zone::wall_seconds(const Time& time) {
  if (time.kind < Time::Kind::local) return {};
  std::int64_t seconds = time.nanoseconds / 1'000'000'000;
  if (time.kind == Time::Kind::zoned && time.offset_minutes == 0) {
    if (std::exchange(quarter_, seconds / quarter_seconds) != seconds / quarter_seconds) {
      cctz::time_zone zone;
      if (!cctz::load_time_zone(name_, &zone)) {
        throw DataError(
            fmt::format("the time zone '{}' is not known here; it needs a name such as Europe/Berlin, "
                        "and the package tzdata",
                        printable(name_)));
      }
      offset_ = zone.lookup(cctz::time_point<cctz::seconds>(cctz::seconds(seconds))).offset;
    }
    seconds += offset_;
  }
  seconds += std::int64_t{60} * time.offset_minutes;
  return std::in_range<std::uint32_t>(seconds) ? std::optional(static_cast<std::uint32_t>(seconds))
                                               : std::nullopt;
}

}  // namespace tailwatch::detector
