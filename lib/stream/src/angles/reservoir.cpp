#include "angles/reservoir.hpp"

#include <algorithm>
#include <array>

#include "support/simd.hpp"

namespace tailwatch {
namespace {

constexpr std::uint32_t excursion_rows = 16;
/// A sample stays for at most this many times k samples, so the k are about the largest one in 1,000.
constexpr std::uint32_t rows_per_entry = 1024;
/// A tenth of healthy extremes lie outside the MV-set, so fewer than this many could be chance.
constexpr std::size_t fewest_stale = 12;
constexpr float radius_unit = 256;
/// A direction is familiar once this many separate extremes have had it.
constexpr std::size_t familiar_count = 3;
/// An extreme vouches for its direction up to this many times its own bits of rank past the gate. A fault
/// that is far larger than anything seen keeps most of its evidence.
constexpr float familiar_reach = 2;
constexpr float gate_bits = 8;

}  // namespace

Reservoir::Reservoir(Memory& memory) : channels_(memory.shape.channels), capacity_(memory.shape.reservoir) {
  Arena state = memory.section(Section::reservoir);
  state_ = state.take<State>();
  entries_ = state.take<Entry>(capacity_);
  angles_ = state.take<std::uint8_t>();
}

bool Reservoir::valid(Table section, const Shape& shape) {
  const auto state = TableReader(section).value<State>();
  return state.least < shape.reservoir && state.latest < shape.reservoir;
}

void Reservoir::find_least() {
  const Entry& least = *std::ranges::min_element(entries(), {}, &Entry::radius);
  state_->least = static_cast<std::uint8_t>(&least - entries_);
  state_->threshold = static_cast<float>(least.radius) * (1 / radius_unit);
}

void Reservoir::offer(std::uint32_t row, const Assessment& assessment, std::span<const float> evidence) {
  if (row - entries_[state_->latest].row >= excursion_rows) state_->latest = state_->least;
  Entry& entry = entries_[state_->latest];
  entry.row = row;
  const auto radius = static_cast<std::uint16_t>(radius_unit * std::min(255.F, assessment.log_radius));
  if (radius <= entry.radius) return;
  entry.radius = radius;
  entry.outside_mv_set = assessment.outside_mv_set ? 1 : 0;
  const float factor = 255.5F / (assessment.strongest + 1e-6F);
  // A damaged state can make any float of the evidence.
  std::ranges::transform(evidence, angle(state_->latest).begin(), [factor](float part) {
    return static_cast<std::uint8_t>(std::min(255.F, std::max(0.F, part * factor)));
  });
  find_least();
}

bool Reservoir::expire(std::uint32_t row) {
  std::size_t outside = 0;
  for (Entry& entry : entries()) {
    if (row - entry.row > rows_per_entry * capacity_) entry = {};
    outside += entry.outside_mv_set;
  }
  find_least();
  if (4 * outside < capacity_) state_->stale = 0;
  if (state_->stale != 0 || outside < fewest_stale || 4 * outside < 3U * capacity_) return false;
  state_->stale = 1;
  return true;
}

void Reservoir::merge(const Reservoir& other, std::uint32_t row, ChannelOrder order) {
  for (std::size_t i = 0; i < other.capacity_; ++i) {
    Entry& least = entries_[state_->least];
    if (other.entries_[i].radius <= least.radius) continue;
    least = other.entries_[i];
    least.row = row - excursion_rows;
    for (std::size_t c = 0; c < channels_; ++c)
      angle(state_->least)[c] = c < order.count ? other.angle(i)[order[c]] : 0;
    find_least();
  }
}

void Reservoir::prepare_start(std::uint32_t row) {
  for (Entry& entry : entries()) entry = {entry.row - row, entry.radius, 0};
  state_->stale = 0;
}

void score_learnt_angle(const Reservoir& reservoir, std::span<const float> evidence, Assessment& assessment) {
  const auto leader = static_cast<std::size_t>(std::ranges::max_element(evidence) - evidence.begin());
  // The most evidence beside the leader's that an entry has in common with the sample, then the second most,
  // and so on.
  std::array<float, familiar_count> most{};
  for (std::size_t entry = 0; entry < reservoir.entries().size(); ++entry) {
    const std::span angle = reservoir.angle(entry);
    if (angle[leader] == 0 || reservoir.entries()[entry].radius == 0) continue;
    const float bits = static_cast<float>(reservoir.entries()[entry].radius) * (1 / radius_unit) - gate_bits;
    const float reach = std::min(assessment.strongest, familiar_reach * bits);
    const float unit = reach * (1.F / 255);
    float shared = -reach;
    for (std::size_t c = 0; c < evidence.size(); ++c)
      shared += std::min(evidence[c], unit * static_cast<float>(angle[c]));
    for (float& kept : most) {
      if (shared > kept) std::swap(shared, kept);
    }
  }
  assessment.score -= most.back();
}

}  // namespace tailwatch
