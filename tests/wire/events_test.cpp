#include "tailwatch/wire/events.hpp"

#include <doctest/doctest.h>

#include <cmath>

#include "samples.hpp"

using namespace tailwatch;
using namespace tailwatch::wire;

namespace {

Event usual_event() {
  Event event{.row = 1'000'000, .episode = 12, .length = 300, .rarity = 7.256F, .kind = EventKind::open};
  event.cause_count = 4;
  event.cause_slots = {Cause{255, Symptom::stuck, 0, 0.5F, 1e6F, 0.5F, -2},
                       Cause{0, Symptom::level, -1, 0.25F, 1, 2, 3}, Cause{7, Symptom::relation, 1, 0.15F},
                       Cause{3, Symptom::shift, 1, 0.1F}};
  return event;
}

Event decoded(std::span<const std::byte> bytes) {
  ReceivedEvent received;
  CHECK(looks_like_event(bytes));
  REQUIRE(decode_event(bytes, received) == Status::ok);
  return received.event;
}

}  // namespace

TEST_CASE("the full form keeps an event exactly") {
  Event event = usual_event();
  event.label = {3, 1, 0.875F};
  std::array<std::byte, max_event_size> buffer{};
  ReceivedEvent received;
  REQUIRE(decode_event(encode_event(event, 99, buffer), received) == Status::ok);
  CHECK(received.model_id == 99);
  CHECK(received.event.rarity == event.rarity);
  CHECK(received.event.label.id == 3);
  CHECK(received.event.label.confidence == 0.875F);
  CHECK(received.event.causes()[0].observed<double>() == 1000000.5);
  CHECK(received.event.causes()[1].direction == -1);
  CHECK(encode_event(event, 99, std::span(buffer).first(60)).empty());
}

TEST_CASE("the short form keeps a usual event's four causes and the first one's readings") {
  std::array<std::byte, max_short_event_size> buffer{};
  const Event read = decoded(encode_short_event(usual_event(), buffer));
  CHECK(read.row == 1'000'000);
  CHECK(read.episode == 12);
  CHECK(read.length == 300);
  CHECK(read.rarity == 7.26F);
  CHECK(read.label.id == Label::none);
  REQUIRE(read.cause_count == 4);
  CHECK(read.causes()[0].channel == 255);
  CHECK(read.causes()[0].symptom == Symptom::stuck);
  CHECK(read.causes()[0].observed() == 1000000.5F);
  CHECK(read.causes()[1].direction == -1);
  CHECK(read.causes()[2].share == 0.15F);
  CHECK(std::isnan(read.causes()[1].observed()));
}

TEST_CASE("the largest event there can be still fits 51 bytes, with its first cause") {
  Event event = usual_event();
  event.row = UINT64_MAX;
  event.episode = event.length = UINT32_MAX;
  event.rarity = 1e30F;
  event.label = {INT16_MAX, 1, 1};
  event.kind = EventKind::close;
  event.ending = Ending::acknowledged;
  std::array<std::byte, 100> buffer{};
  const auto bytes = encode_short_event(event, buffer);
  CHECK(bytes.size() <= 51);
  const Event read = decoded(bytes);
  CHECK(read.row == UINT64_MAX);
  CHECK(read.label.id == INT16_MAX);
  CHECK(read.ending == Ending::acknowledged);
  CHECK(read.cause_count == 1);
  CHECK(decoded(encode_short_event(usual_event(), std::span(buffer).first(26))).cause_count == 1);
}

TEST_CASE("an event with a flipped bit or a missing end is refused") {
  std::array<std::byte, max_event_size> one{};
  std::array<std::byte, max_event_size> other{};
  ReceivedEvent received;
  for (const auto bytes : {encode_short_event(usual_event(), one), encode_event(usual_event(), 1, other)}) {
    for (std::size_t bit = 0; bit < 8 * bytes.size(); ++bit) {
      CHECK(decode_event(bytes.first(bit / 8), received) != Status::ok);
      bytes[bit / 8] ^= std::byte{1} << bit % 8;
      CHECK(decode_event(bytes, received) != Status::ok);
      bytes[bit / 8] ^= std::byte{1} << bit % 8;
    }
  }
}

TEST_CASE("an event is of the earliest version that can hold it, and each symptom comes back") {
  for (int symptom = 0; symptom <= static_cast<int>(last_symptom); ++symptom) {
    Event event{.row = 5, .episode = 1, .kind = EventKind::open, .cause_count = 1};
    event.cause_slots[0] = {
        .channel = 255, .symptom = static_cast<Symptom>(symptom), .direction = 1, .share = 1};
    std::array<std::byte, max_event_size> buffer;
    const std::span<const std::byte> packet = encode_short_event(event, buffer);
    CHECK(std::to_integer<int>(packet[1]) == (symptom > 8 ? 3 : symptom > 5 ? 2 : 1));
    ReceivedEvent received;
    REQUIRE(decode_event(packet, received) == Status::ok);
    CHECK(received.event.causes()[0].symptom == event.cause_slots[0].symptom);
    CHECK(received.event.causes()[0].share == 1);
  }
}
