#include "table/json_document.hpp"

#include "table/text.hpp"

namespace tailwatch::table {

JsonStart json_start(std::string_view first_bytes, bool no_more) {
  constexpr std::string_view spaces = " \t\r\n\xef\xbb\xbf";
  const JsonStart if_cut_here = no_more ? JsonStart::other : JsonStart::unclear;
  const std::size_t first = first_bytes.find_first_not_of(spaces);
  if (first == first_bytes.npos) return if_cut_here;
  const std::string_view text = first_bytes.substr(first);
  if (text[0] != '{' && text[0] != '[') return JsonStart::other;
  const std::size_t second = text.find_first_not_of(spaces, 1);
  const std::size_t line_end = std::min(text.find('\r'), text.find('\n'));
  if (second == text.npos) return if_cut_here;
  if (text[0] == '{') return line_end < second && text[second] == '"' ? JsonStart::objects : JsonStart::other;
  if (text[second] != '{' && text[second] != '[') return JsonStart::other;

  // An array on each line is JSON Lines, and its items are the channels of one sample.
  const std::string_view line = trim(text.substr(0, line_end));
  const bool closed = std::ranges::count(line, '[') == std::ranges::count(line, ']');
  if (line_end != text.npos && !closed) return JsonStart::array;
  if (text.find_first_not_of(spaces, line_end) != text.npos) return JsonStart::other;
  return no_more ? JsonStart::array : JsonStart::unclear;
}

char* JsonUnfolder::between_records(char c, char* out) {
  const bool outer = c == ']' || (c == '[' && in_array_ && !array_open_);
  const bool opens = !outer && (c == '{' || c == '[');
  if (outer) array_open_ = c == '[';
  if (stray_ && (outer || opens || c == ',' || c == '\n')) *out++ = '\n', stray_ = false;
  if (outer || c == ',' || is_space(c) || (c & 0x80) != 0) return out;
  depth_ = opens;
  stray_ = !opens;
  *out++ = c;
  return out;
}

char* JsonUnfolder::unfold(std::string_view text, char* out) {
  static constexpr ByteSet marks("{}[]\\\r\n");
  for (const char *at = text.data(), *end = at + text.size(); at != end;) {
    if (depth_ == 0) {
      out = between_records(*at++, out);
    } else if (escaped_ && *at != '\n' && *at != '\r') {
      *out++ = *at++;
      escaped_ = false;
    } else if (!marks.has(*at)) {
      bool in_string = in_string_;
      for (char c = 0; at != end && !marks.has(c = *at); ++at) {
        in_string ^= c == '"';
        *out++ = c;
      }
      in_string_ = in_string;
    } else if (const char c = *at++; c == '\n' || c == '\r') {
      // No string holds a line break, so a lost quote does no harm past its line.
      in_string_ = escaped_ = false;
      *out++ = ' ';
    } else {
      *out++ = c;
      escaped_ = in_string_ && c == '\\';
      if (in_string_ || c == '\\') continue;
      depth_ = c == '{' || c == '[' ? depth_ + 1 : depth_ - 1;
      if (depth_ == 0) *out++ = '\n';
    }
  }
  return out;
}

}  // namespace tailwatch::table
