#include "monitor/section_checks.hpp"

#include "monitor/core.hpp"

namespace tailwatch {
namespace {

/// Floats need no check: whatever they hold, they index nothing.
bool is_sound(Section id, Table content, const Shape& shape) {
  for (const FeatureSpec& spec : feature_specs) {
    if (id != section_of(spec.id)) continue;
    return Margins::view(const_cast<std::byte*>(content.data()), spec.columns(shape.channels), shape.knots,
                         spec.sides())
        .valid();
  }
  switch (id) {
    case Section::episodes:
      return Episodes::valid(content, shape);
    case Section::triage:
      return Triage::valid(content, shape);
    case Section::window:
      return Window::valid(content, shape);
    case Section::reservoir:
      return Reservoir::valid(content, shape);
    case Section::calibration:
      return Calibration::valid(content, shape);
    case Section::schedule:
      return Schedule::valid(content);
    case Section::score_queue:
    case Section::margin_queue:
      return DelayQueue::valid(content);
    default:
      return true;
  }
}

}  // namespace

SectionHeader expected_header(Section id, const Shape& shape) {
  for (std::size_t i = 0; i < section_count; ++i) {
    if (const SectionHeader header = section_header(i, shape); header.id == id) return header;
  }
  return {};
}

Status check_sections(Table sections, const Shape& shape, bool whole_state) {
  SectionHeader header{};
  Table content;
  for (std::size_t next = 0; take_section(sections, header, content); ++next) {
    while (next < section_count && section_header(next, shape).size == 0) ++next;
    const SectionHeader expected =
        whole_state && next < section_count ? section_header(next, shape) : expected_header(header.id, shape);
    if (!whole_state && (expected.size == 0 || !is_in_models(header.id))) continue;
    if (header.id == expected.id && header.version > expected.version) return Status::newer_version;
    if (header != expected || !is_sound(header.id, content, shape)) return Status::invalid;
  }
  return sections.empty() ? Status::ok : Status::invalid;
}

}  // namespace tailwatch
