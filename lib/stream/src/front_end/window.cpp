#include "front_end/window.hpp"

namespace tailwatch {

Window::Window(Memory& memory)
    : state_(memory.section(Section::window).take<State>()),
      ring_(open(*state_, memory.shape)),
      channels_(memory.shape.channels) {}

Ring<float> Window::open(State& state, const Shape& shape) {
  const auto capacity = static_cast<std::uint16_t>(shape.channels * shape.history);
  const std::size_t oldest = state.newest + shape.channels;
  auto* const values = reinterpret_cast<float*>(reinterpret_cast<std::byte*>(&state) + state_size);
  return open_ring(values, capacity, oldest == capacity ? 0 : oldest, capacity);
}

bool Window::valid(Table section, const Shape& shape) {
  const std::uint32_t newest = reinterpret_cast<const State*>(section.data())->newest;
  return newest % shape.channels == 0 && newest / shape.channels < shape.history;
}

std::span<float> Window::row(std::size_t age) const {
  return {const_cast<float*>(&ring_[ring_.size() - (age + 1) * channels_]), channels_};
}

bool Window::is_still(std::size_t channel, float value, std::size_t rows) const {
  for (std::size_t age = 0; age < rows && age * channels_ < ring_.size(); ++age) {
    const float earlier = row(age)[channel];
    if (earlier != value && !is_missing(earlier)) return false;
  }
  return true;
}

}  // namespace tailwatch
