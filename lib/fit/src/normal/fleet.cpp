#include "tailwatch/fit/fleet.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "measures.hpp"
#include "tailwatch/fit/mv_set.hpp"
#include "tailwatch/fit/table_writer.hpp"

namespace tailwatch::fit {
namespace {

/// Where each of `ours` stands among `theirs`, as `Monitor::merge` takes it; empty if either has no names.
std::vector<std::uint16_t> channel_order(const std::vector<std::string>& ours,
                                         const std::vector<std::string>& theirs) {
  std::vector<std::uint16_t> order;
  for (std::size_t c = 0; c < ours.size() && !theirs.empty(); ++c) {
    order.push_back(static_cast<std::uint16_t>(std::ranges::find(theirs, ours[c]) - theirs.begin()));
  }
  return order;
}

}  // namespace

void Fleet::add(const wire::StateFile& state, const std::string& name) {
  const wire::HostMonitor member(state, name);
  if (!pool_) {
    if (model_ != nullptr && (model_->id != state.model_id || model_->shape != state.shape))
      throw DataError(name + " was not learnt with this model");
    if (model_ != nullptr) channels_ = model_->channels;
    pool_.emplace(state.shape);
    model_id_ = state.model_id;
    waveform_ = state.waveform;
  }
  require_alike(state, name);
  const std::vector<std::uint16_t> order = channel_order(channels_, state.channels);
  if (const Status status = pool_->merge(member, order); status != Status::ok)
    throw DataError(name + " " + describe(status));
  keep_angles(member, order);
  rows_ += member.rows();
  ++states_;
}

void Fleet::require_alike(const wire::StateFile& state, const std::string& name) {
  if (channels_.empty()) channels_ = state.channels;
  std::string why;
  if (!state.channels.empty() && !std::ranges::is_permutation(state.channels, channels_)) {
    why = fmt::format("its channels are {}, and theirs are {}", fmt::join(state.channels, ", "),
                      fmt::join(channels_, ", "));
  } else if (state.model_id != model_id_) {
    why = "it was not learnt with the same model";
  } else if (model_id_ == 0 &&
             (state.waveform != waveform_ || (!waveform_.empty() && state.channels != channels_))) {
    why = "its waveforms are measured in another way";
  } else if (state.shape != pool_->shape()) {
    why = "its monitor is of another size";
  }
  if (!why.empty()) throw DataError(fmt::format("{} is unlike the states before it: {}", name, why));
}

void Fleet::keep_angles(const Monitor& member, std::span<const std::uint16_t> order) {
  member.for_each_extreme([&](std::span<const std::uint8_t> angle) {
    for (std::size_t c = 0; c < angle.size(); ++c) angles_.push_back(angle[order.empty() ? c : order[c]]);
  });
}

wire::StateFile Fleet::to_state() && {
  wire::HostMonitor& pool = pool_.value();
  if (model_id_ == 0) pool.find_own_levels();
  wire::StateFile state = pool.save();
  state.model_id = model_id_;
  state.channels = std::move(channels_);
  state.waveform = std::move(waveform_);
  return state;
}

wire::ModelFile Fleet::to_model() && {
  // More would hardly move the directions or their masses.
  constexpr Eigen::Index most_extremes = 2048;
  constexpr Eigen::Index fewest_extremes = 16;
  wire::HostMonitor& pool = pool_.value();
  if (model_ == nullptr && model_id_ != 0)
    throw DataError("the states were learnt with a model; give that model too");
  if (pool.phase() == Phase::warming_up) throw DataError("too few rows: the states are still warming up");

  wire::ModelFile fitted = model_ != nullptr ? *model_ : wire::ModelFile{};
  fitted.shape = pool.shape();
  fitted.id = 0;
  fitted.rows = rows_;
  const std::size_t channels = fitted.shape.channels;
  if (model_ == nullptr) {
    fitted.channels = std::move(channels_);
    for (std::size_t c = fitted.channels.size(); c < channels; ++c)
      fitted.channels.push_back(fmt::format("c{}", c + 1));
    TableWriter origins;
    origins.array(pool.origins());
    fitted[Part::origins] = origins.finish();
    fitted[Part::waveform] = std::move(waveform_);
  }
  const Eigen::Map<const Rows> angles(angles_.data(), angles_.size() / channels, channels);
  if (!fitted[Part::waveform].empty()) {
    fitted[Part::mv_set] = measures_mv_set(angles.cols());
  } else if (channels > 1 && angles.rows() >= fewest_extremes) {
    // An odd stride does not beat with the size of a reservoir.
    const Eigen::Index stride = angles.rows() / most_extremes | 1;
    fitted[Part::mv_set] = fit_mv_set(angles(Eigen::seq(0, Eigen::last, stride), Eigen::all));
  }
  std::erase_if(fitted.facts, [](const wire::Fact& fact) {
    return fact.key == "healthy_behaviour" || fact.key == "fleet";
  });
  fitted.facts.push_back({"fleet", fmt::format(R"({{"states":{},"extremes":{}}})", states_, angles.rows())});
  fitted[Part::start] = pool.make_start();
  return fitted;
}

}  // namespace tailwatch::fit
