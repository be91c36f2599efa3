#include <doctest/doctest.h>

#include <algorithm>
#include <cstring>

#include "samples.hpp"
#include "tailwatch/wire/crc.hpp"
#include "tailwatch/wire/open_model.hpp"

using namespace tailwatch;
using namespace tailwatch::wire;
using namespace tailwatch::test;

TEST_CASE("the checksum is CRC-32, whole or in pieces") {
  const auto digits = std::as_bytes(std::span("123456789", 9));
  Crc32 pieces;
  pieces.add(digits.first(4));
  pieces.add(digits.subspan(4));
  // The check value of the standard.
  CHECK(crc32(digits) == 0xCBF43926);
  CHECK(pieces.value() == 0xCBF43926);
}

TEST_CASE("a model comes back as it was stored, and its tables are used in place") {
  std::mt19937 random(2);
  for (int trial = 0; trial < 200; ++trial) {
    const ModelFile model = sample_model(random, trial % 10 == 0 ? 20000 : 200);
    Bytes file = encode(model);
    const ModelFile read = decode_model(file, "m");
    REQUIRE(read.parts == model.parts);
    CHECK(read.channels == model.channels);
    CHECK(read.facts.at(1).value == "\"grid\"");
    CHECK(encode(read) == file);

    file.resize(file.size() + 64, std::byte{0xFF});
    Model view;
    REQUIRE(open_model(file, view) == Status::ok);
    CHECK(view.id == read.id);
    CHECK(view[Part::origins].data() > file.data());
    CHECK(view[Part::origins].data() < &file.back());
  }
}

TEST_CASE("a state comes back as it was stored") {
  std::mt19937 random(3);
  const StateFile state{7,          Shape::minimal(2), random_bytes(70000, random),
                        {"a", "b"}, "site/1",          {-5, {}, {1, 2, 3, 4, 5, -6}},
                        "note"};
  const StateFile read = decode_state(encode(state), "s");
  CHECK(read.model_id == 7);
  CHECK(read.shape == state.shape);
  CHECK(read.sections == state.sections);
  CHECK(read.channels == state.channels);
  CHECK(read.stream == "site/1");
  CHECK(read.notes == "note");
  CHECK(read.clock.last_time == -5);
  CHECK_FALSE(read.clock.episode_time.has_value());
  CHECK(read.clock.spacing == state.clock.spacing);
}

TEST_CASE("every flipped bit reads as damage, and every cut as a cut") {
  std::mt19937 random(4);
  Bytes file = encode(sample_model(random));
  Model view;
  for (std::size_t i = 0; i < file.size(); ++i) {
    CHECK(open_model(std::span(file).first(i), view) == Status::cut_short);
    for (unsigned bit = 0; bit < 8; ++bit) {
      file[i] ^= std::byte{1} << bit;
      CHECK(open_model(file, view) == Status::damaged);
      file[i] ^= std::byte{1} << bit;
    }
  }
  CHECK(view.id == 0);
}

TEST_CASE("a device skips fields that it does not know, and refuses malformed ones") {
  const auto opened = [](std::initializer_list<int> body, Model& model) {
    Bytes file(envelope_size + body.size());
    std::ranges::transform(body, &file[header_size], [](int byte) { return static_cast<std::byte>(byte); });
    seal_envelope(file, FileKind::model);
    return open_model(file, model);
  };
  Model model;
  // Fields 12 to 14 and 100, of each wire type, then a shape of 256 channels that has a field 9.
  REQUIRE(
      opened({0x60, 0x81, 1,    0x69, 1, 2,    3, 4,    5, 6, 7, 8, 0x75, 1, 2, 3, 4, 0xA2, 6, 1, 0xFF,  //
              0x0A, 7,    0x08, 0x80, 2, 0x48, 1, 0x18, 12},
             model) == Status::ok);
  CHECK(model.shape == Shape{256, {}, 12, 0, 0});

  CHECK(opened({0, 0}, model) == Status::invalid);                          // Tag 0.
  CHECK(opened({0x63}, model) == Status::invalid);                          // A group.
  CHECK(opened({0x80}, model) == Status::invalid);                          // Half a tag.
  CHECK(opened({0x60}, model) == Status::invalid);                          // No value.
  CHECK(opened({0x15, 0, 0}, model) == Status::invalid);                    // Half a float.
  CHECK(opened({0x2A, 2, 'a'}, model) == Status::invalid);                  // A name past the end.
  CHECK(opened({0x10, 0}, model) == Status::invalid);                       // A varint for a float.
  CHECK(opened({0x0A, 3, 0x18, 0x80, 2}, model) == Status::invalid);        // 256 knots.
  CHECK(opened({0x0A, 4, 0x08, 0x81, 0x80, 4}, model) == Status::invalid);  // 65,537 channels.
  CHECK(opened({0x0A, 1, 0x08, 1}, model) == Status::invalid);              // A value past its shape's end.
  CHECK(model.shape.channels == 256);
}

TEST_CASE("a refusal says what is wrong with the file") {
  std::mt19937 random(5);
  ModelFile model = sample_model(random);
  Bytes file = encode(model);
  const auto refusal = [&] { return error_of([&] { decode_model(file, "m"); }); };

  SUBCASE("newer") {
    file[6] = std::byte{format_version + 1};
    const std::uint32_t crc = crc32(std::span(file).first(15));
    std::memcpy(&file[15], &crc, sizeof crc);
    CHECK(refusal() == "m was written by a newer version of tailwatch");
  }
  SUBCASE("cut") {
    const std::string whole = std::to_string(file.size());
    file.resize(40);
    CHECK(refusal() == "m is cut short: it has 40 of its " + whole + " bytes");
  }
  SUBCASE("too long") {
    file.push_back({});
    CHECK(refusal() == "m is damaged: there are bytes after its end");
  }
  SUBCASE("a state") {
    file = encode(StateFile{});
    CHECK(refusal() == "m is a saved state, not a model");
  }
  SUBCASE("a table") {
    file.assign(100, std::byte{'a'});
    CHECK(refusal() == "m is not a model: it was not written by tailwatch");
  }
  SUBCASE("names that do not fit the tables") {
    model.channels.pop_back();
    file = encode(model);
    CHECK(refusal() == std::string("m ") + describe(Status::invalid));
  }
  SUBCASE("a number where a table belongs") {
    file.assign(envelope_size + 5, std::byte{1});
    file[header_size] = std::byte{4 << 3 | 5};
    seal_envelope(file, FileKind::model);
    Model view;
    CHECK(open_model(file, view) == Status::invalid);
  }
  SUBCASE("misaligned, which only a device minds") {
    file.insert(file.begin(), std::byte{});
    Model view;
    CHECK(open_model(std::span(file).subspan(1), view) == Status::misaligned);
    CHECK(decode_model(std::span(file).subspan(1), "m").parts == model.parts);
  }
}
