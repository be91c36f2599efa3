#include "tailwatch/detector/line_protocol.hpp"

#include <doctest/doctest.h>

using namespace tailwatch;

TEST_CASE("undated notices of one kind are different points") {
  detector::NamedEvent named;
  named.event.kind = EventKind::stale;
  named.event.row = 700;
  CHECK(detector::to_line_protocol(named).starts_with("tailwatch,episode=0,event=stale,notice=700 row=700i"));
}

TEST_CASE("a long tag is cut between characters, and holds no control character") {
  std::string stream = "\x7f";
  std::string kept = "%7F";
  for (int i = 0; i < 1500; ++i) stream += "\u00e9";
  for (int i = 0; i < 1023; ++i) kept += "\u00e9";
  detector::NamedEvent named;
  named.stream = stream;
  CHECK(detector::to_line_protocol(named).find(",stream=" + kept + " row=") != std::string::npos);
}
