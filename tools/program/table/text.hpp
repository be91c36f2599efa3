#pragma once

#include <algorithm>
#include <array>
#include <string>
#include <string_view>

namespace tailwatch::table {

inline bool is_digit(char c) { return c >= '0' && c <= '9'; }
inline bool is_letter(char c) { return (c | 0x20) >= 'a' && (c | 0x20) <= 'z'; }
/// NUL counts: loggers leave runs of it where power was lost.
inline bool is_space(char c) { return c == ' ' || c == '\t' || c == '\r' || c == '\n' || c == '\0'; }
inline char lower(char c) { return is_letter(c) ? static_cast<char>(c | 0x20) : c; }

/// For scanning text a byte at a time.
class ByteSet {
 public:
  constexpr explicit ByteSet(std::string_view members) {
    for (const char c : members) has_[static_cast<unsigned char>(c)] = true;
  }
  [[nodiscard]] constexpr bool has(char c) const { return has_[static_cast<unsigned char>(c)]; }

 private:
  std::array<bool, 256> has_{};
};

[[gnu::noinline]] inline std::string_view trim_slowly(std::string_view text) {
  for (std::size_t before = 0; before != text.size();) {
    before = text.size();
    while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
    while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
    if (text.empty() || ((text.front() | text.back()) & 0x80) == 0) break;
    for (const std::string_view space : {"\u00a0", "\u200b", "\ufeff"}) {
      if (text.starts_with(space)) text.remove_prefix(space.size());
      if (text.ends_with(space)) text.remove_suffix(space.size());
    }
  }
  return text;
}

/// Without the spaces at either end, no-break and zero-width ones included.
inline std::string_view trim(std::string_view text) {
  const auto visible = [](char c) { return static_cast<signed char>(c) > ' '; };
  return text.empty() || (visible(text.front()) && visible(text.back())) ? text : trim_slowly(text);
}

inline bool same_but_for_case(std::string_view a, std::string_view b) {
  return std::ranges::equal(a, b, {}, lower, lower);
}

/// `words` are in lower case.
inline bool is_one_of(std::string_view text, std::initializer_list<std::string_view> words) {
  return std::ranges::any_of(words, [&](std::string_view word) { return same_but_for_case(text, word); });
}

}  // namespace tailwatch::table
