#include <algorithm>
#include <boost/archive/iterators/base64_from_binary.hpp>
#include <boost/archive/iterators/transform_width.hpp>
#include <cmath>
#include <limits>
#include <nlohmann/json.hpp>
#include <ranges>

#include "report/sections.hpp"

namespace tailwatch::report {
namespace {

/// Little-endian, as on every desktop and in every browser.
template <class Number>
std::string base64(const std::vector<Number>& numbers) {
  using namespace boost::archive::iterators;
  using Encoder = base64_from_binary<transform_width<const char*, 6, 8>>;
  const char* const bytes = reinterpret_cast<const char*>(numbers.data());
  return {Encoder(bytes), Encoder(bytes + sizeof(Number) * numbers.size())};
}

/// The first row of each bucket, and then the number of rows. Half of the buckets are spread evenly; the rest
/// give each row its own around the rarest episodes.
std::vector<std::uint32_t> bucket_starts(const Run& run) {
  // A bucket takes 11 bytes of the page for each channel, and 29 more.
  const std::size_t budget = std::min<std::size_t>(300'000 / (run.width + 3), 40'000);
  const std::size_t stride = run.rows() <= budget * 3 / 2 ? 1 : (2 * run.rows() + budget - 1) / budget;
  std::vector<bool> starts(run.rows() + 1);
  for (std::size_t row = 0; row < run.rows(); row += stride) starts[row] = true;
  starts.back() = true;

  auto rarest = run.episodes | std::views::transform([](const Episode& episode) { return &episode; }) |
                std::ranges::to<std::vector>();
  std::ranges::stable_sort(rarest, std::greater(), &Episode::rarity);
  const std::size_t share = std::max<std::size_t>(budget / 2 / std::max<std::size_t>(rarest.size(), 1), 60);
  rarest.resize(std::min(rarest.size(), budget / 2 / share));
  for (const Episode* episode : rarest) {
    const std::size_t from = episode->first - std::min(episode->first, share / 3);
    for (std::size_t row = from; row < std::min(from + share, run.rows()); ++row) starts[row] = true;
  }
  std::vector<std::uint32_t> rows;
  for (std::uint32_t row = 0; row < starts.size(); ++row) {
    if (starts[row]) rows.push_back(row);
  }
  return rows;
}

class Envelope {
 public:
  Envelope(std::size_t buckets, double origin) : origin_(origin), low_(buckets, NAN), high_(buckets, NAN) {}

  void add(std::size_t bucket, double value) {
    if (!std::isfinite(value)) return;
    constexpr double largest = std::numeric_limits<float>::max();
    const auto offset = static_cast<float>(std::clamp(value - origin_, -largest, largest));
    if (!(low_[bucket] <= offset)) low_[bucket] = offset;
    if (!(high_[bucket] >= offset)) high_[bucket] = offset;
    ++count_;
  }
  [[nodiscard]] Json json(bool thinned) const {
    return {{"origin", origin_},
            {"count", count_},
            {"low", base64(low_)},
            {"high", thinned ? base64(high_) : ""}};
  }

 private:
  double origin_;
  std::vector<float> low_, high_;
  std::size_t count_ = 0;
};

/// Whether the times can be the axis: nearly every row has one that goes forward. The few others, as in
/// the hour that is repeated in autumn, are drawn at the latest time so far.
bool times_go_forward(const Run& run) {
  Time first, last;
  std::size_t count = 0, steps = 0;
  for (const Time& time : run.times) {
    if (!time) continue;
    if (last && time.nanoseconds < last.nanoseconds) continue;
    steps += last && time.nanoseconds > last.nanoseconds;
    if (!first) first = time;
    last = time;
    ++count;
  }
  return 20 * count >= 19 * run.rows() && 10 * steps >= 7 * count;
}

}  // namespace

Json traces_json(const Run& run) {
  const std::vector<std::uint32_t> starts = bucket_starts(run);
  const std::size_t buckets = starts.size() - 1;
  const bool timed = times_go_forward(run);
  const Time first = timed ? *std::ranges::find_if(run.times, &Time::operator bool) : Time{};
  const bool dated = timed && first.kind != Time::Kind::elapsed;

  std::vector<Envelope> channels;
  for (const double origin : run.origins()) channels.emplace_back(buckets, origin);
  Envelope rarity(buckets, 0);
  std::vector<double> positions;
  std::vector<std::uint8_t> alarms(buckets);
  Time time = first;
  for (std::size_t bucket = 0; bucket < buckets; ++bucket) {
    if (const Time& own = run.times[starts[bucket]]; own && own.nanoseconds > time.nanoseconds) time = own;
    const double seconds = static_cast<double>(time.nanoseconds) / 1e9 + 60 * first.offset_minutes;
    positions.push_back(dated ? 1000 * seconds : timed ? seconds : starts[bucket] + 1);
    for (std::size_t row = starts[bucket]; row < starts[bucket + 1]; ++row) {
      for (std::size_t channel = 0; channel < run.width; ++channel)
        channels[channel].add(bucket, run.value(row, channel));
      rarity.add(bucket, run.rarities[row]);
      if (run.alarms[row]) alarms[bucket] = 1;
    }
  }

  const bool thinned = buckets < run.rows();
  Json json{{"axis", dated   ? "date"
                     : timed ? "seconds"
                             : "rows"},
            {"starts", base64(starts)},
            {"positions", base64(positions)},
            {"alarms", base64(alarms)},
            {"rarity", rarity.json(thinned)}};
  for (const Envelope& channel : channels) json["channels"].push_back(channel.json(thinned));
  return json;
}

}  // namespace tailwatch::report
