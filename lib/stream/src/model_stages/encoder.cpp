#include "tailwatch/encoder.hpp"

#include <algorithm>
#include <cmath>

#include "softmax.hpp"

namespace tailwatch {
namespace {

/// Returns where the layer's parameters end. Sums run in one order, so that every core gets the same bits.
template <class Input>
const float* run_layer(const float* parameters, std::size_t inputs, Input input, std::span<float> outputs) {
  for (float& output : outputs) output = *parameters++;
  for (std::size_t i = 0; i < inputs; ++i, parameters += outputs.size()) {
    const float value = input(i);
    if (value == 0) continue;
    for (std::size_t j = 0; j < outputs.size(); ++j) outputs[j] += value * parameters[j];
  }
  return parameters;
}

template <class Input>
void run_network(const float* parameters, std::size_t inputs, Input input, std::size_t width,
                 std::span<float> outputs) {
  std::array<float, Encoder::max_width> hidden;
  parameters = run_layer(parameters, inputs, input, {hidden.data(), width});
  run_layer(parameters, width, [&](std::size_t i) { return std::max(hidden[i], 0.0F); }, outputs);
}

constexpr std::size_t network_floats(std::size_t inputs, std::size_t width, std::size_t outputs) {
  return (inputs + 1) * width + (width + 1) * outputs;
}

constexpr std::size_t deviation_size(std::size_t inputs) { return std::min(inputs, Encoder::max_width); }

/// Fills `deviation_size` values with how far each input is beyond its usual values, and returns their
/// squared length. Further inputs are added in with scattered signs, which keeps lengths and angles roughly.
float deviate(const Encoder::Scaling* scalings, std::span<const float> sample, float* deviation) {
  constexpr float usual = 2;
  constexpr std::uint32_t golden_ratio = 0x9E3779B1;
  for (std::uint32_t i = 0; i < sample.size(); ++i) {
    const float spreads = scalings[i].distance(sample[i]);
    const float beyond = spreads - limited(spreads, usual);
    float& slot = deviation[i % Encoder::max_width];
    slot = i < Encoder::max_width              ? beyond
           : (i * i * golden_ratio) >> 31 != 0 ? slot - beyond
                                               : slot + beyond;
  }
  float squared = 0;
  for (std::size_t i = 0; i < deviation_size(sample.size()); ++i) squared += deviation[i] * deviation[i];
  return squared;
}

}  // namespace

float Encoder::Scaling::distance(float value) const {
  const float spreads = limited((value - centre) * inverse_spread, 1e9F);
  return is_missing(spreads) ? 0 : spreads;
}

float Encoder::Scaling::operator()(float value) const {
  const float spreads = distance(value);
  const float size = fast_log2(1 + std::fabs(spreads));
  return spreads < 0 ? -size : size;
}

Status Encoder::open(Table table) {
  header_ = {};
  TableReader reader(table);
  const auto header = reader.value<Header>();
  if (header.inputs > max_inputs || header.code == 0 || header.code > max_code || header.classes < 2 ||
      std::max<std::uint32_t>({header.hidden, header.head_hidden, header.classes}) > max_width) {
    return Status::invalid;
  }
  scalings_ = reader.take<Scaling>(header.inputs).data();
  const std::size_t head = network_floats(header.code, header.head_hidden, header.classes);
  networks_ = {reader.take<float>(network_floats(header.inputs, header.hidden, header.code)).data(),
               reader.take<float>(head).data(), reader.take<float>(head).data()};
  const Table directions = reader.nested();
  const bool has_directions =
      known_.open(directions) == Status::ok && known_.dimensions() == deviation_size(header.inputs);
  const bool valid = (has_directions || directions.empty()) &&
                     support_.open(has_directions ? Table() : reader.nested(), header.inputs,
                                   header.classes) == Status::ok &&
                     reader.finished();
  if (!valid) return Status::invalid;
  header_ = header;
  return Status::ok;
}

void Encoder::encode(std::span<const float> sample, std::span<float> log_code) const {
  run_network(
      networks_[0], header_.inputs, [&](std::size_t i) { return scalings_[i](sample[i]); }, header_.hidden,
      log_code);
}

Label Encoder::classify(std::span<const float> log_code) const {
  const float log_radius = *std::max_element(log_code.begin(), log_code.end());
  const bool extreme = log_radius >= header_.threshold;
  const auto input = [&](std::size_t i) {
    return extreme ? fast_exp2((log_code[i] - log_radius) * log2_of_e) : log_code[i];
  };
  std::array<float, max_width> slots{};
  const std::span logits(slots.data(), header_.classes);
  run_network(networks_[extreme ? 1 : 2], header_.code, input, header_.head_hidden, logits);
  Label label = most_likely(logits);
  label.extreme = extreme ? 1 : 0;
  return label;
}

Label Encoder::name(std::span<const float> sample) const {
  if (sample.empty() || sample.size() != header_.inputs) return {};
  if (std::all_of(sample.begin(), sample.end(), is_missing)) return {Label::unknown};
  if (known_.dimensions() > 0 && has_new_direction(sample)) return {Label::unknown, 1};
  const Label label = support_.review(name_known(sample), sample);
  // The code of a sample unlike any in training means nothing, and may be small however far out it is.
  return label.id == Label::unknown ? Label{Label::unknown, 1} : label;
}

// These two are kept out of line, so that their arrays and the support's take turns on the stack.

[[gnu::noinline]] bool Encoder::has_new_direction(std::span<const float> sample) const {
  std::array<float, max_width> deviation;
  return deviate(scalings_, sample, deviation.data()) > header_.novelty &&
         known_.cell({deviation.data(), known_.dimensions()}) == Partition::outside;
}

[[gnu::noinline]] Label Encoder::name_known(std::span<const float> sample) const {
  std::array<float, max_code> slots{};
  const std::span log_code(slots.data(), header_.code);
  encode(sample, log_code);
  return classify(log_code);
}

}  // namespace tailwatch
