#include "ram.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <functional>

#include "tailwatch/wire/footprint.hpp"

namespace tailwatch::fit {
namespace {

using Saving = std::function<void(Shape&)>;

Saving at_most(std::uint8_t Shape::* size, std::uint8_t most) {
  return [=](Shape& shape) { shape.*size = std::min(shape.*size, most); };
}

Saving lacking(FeatureId id) {
  return [=](Shape& shape) { shape.features = without(shape.features, id); };
}

/// Those that cost the least detection come first. Sizes only give detail, so they go before any feature, and
/// features go from the last in their list to the first. The routine is as large as all of them, and goes
/// before.
std::vector<Saving> savings(const Shape& shape) {
  const Shape least = Shape::minimal(shape.channels);
  std::vector<Saving> all;
  // A lone channel has no others to be predicted from.
  if (shape.channels == 1) all.push_back(lacking(FeatureId::relation));
  all.insert(all.end(), {at_most(&Shape::history, 8), at_most(&Shape::reservoir, 16),
                         at_most(&Shape::history, least.history), at_most(&Shape::reservoir, least.reservoir),
                         at_most(&Shape::knots, least.knots)});
  all.push_back(lacking(FeatureId::routine));
  for (std::size_t i = feature_specs.size(); i-- > 1;) all.push_back(lacking(feature_specs[i].id));
  all.push_back(lacking(FeatureId::counters));
  all.insert(all.end(), {at_most(&Shape::history, 2), at_most(&Shape::knots, 8)});
  return all;
}

std::vector<std::string> differences(const Shape& wanted, const Shape& got) {
  std::vector<std::string> words;
  for (const Listed& one : listed_features) {
    if (has(wanted.features, one.id) && !has(got.features, one.id))
      words.push_back(fmt::format("the {} {}", one.name, one.id < FeatureId::counters ? "feature" : "stage"));
  }
  const auto fewer = [&](std::uint8_t Shape::* size, const char* what) {
    if (got.*size < wanted.*size)
      words.push_back(fmt::format("{} of {} {}", wanted.*size - got.*size, wanted.*size, what));
  };
  fewer(&Shape::knots, "knots in each tail");
  fewer(&Shape::reservoir, "places in the reservoir");
  fewer(&Shape::history, "samples of history");
  return words;
}

}  // namespace

std::vector<std::string> shrink_to_fit(Shape& shape, const wire::ModelFile& model, std::size_t ram) {
  const Shape wanted = shape;
  wire::ModelFile trial = model;
  const auto ram_with = [&](const std::vector<Saving>& made) {
    trial.shape = wanted;
    for (const Saving& saving : made) saving(trial.shape);
    return wire::footprint(trial).ram;
  };
  std::vector<Saving> made = savings(wanted);
  if (const std::size_t least = ram_with(made); least > ram) {
    throw DataError(fmt::format("no monitor of {} channel{} fits in {} bytes of RAM: the smallest takes {}",
                                wanted.channels, wanted.channels == 1 ? "" : "s", ram, least));
  }
  // From the dearest to the cheapest, each saving is undone if there is room.
  for (std::size_t i = made.size(); i-- != 0;) {
    std::vector<Saving> fewer = made;
    fewer.erase(fewer.begin() + static_cast<std::ptrdiff_t>(i));
    if (ram_with(fewer) <= ram) made = std::move(fewer);
  }
  ram_with(made);
  shape = trial.shape;
  return differences(wanted, shape);
}

}  // namespace tailwatch::fit
