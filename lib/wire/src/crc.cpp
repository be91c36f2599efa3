#include "tailwatch/wire/crc.hpp"

#include <boost/crc.hpp>

namespace tailwatch::wire {
namespace {

#if UINTPTR_MAX > UINT32_MAX
boost::crc_32_type calculator(std::uint32_t remainder) { return boost::crc_32_type(remainder); }
#else
// Boost's faster calculator fills a table of 1 KB of RAM on its first use, which an interrupt must not meet.
boost::crc_basic<32> calculator(std::uint32_t remainder) {
  using Standard = boost::crc_32_type;
  return boost::crc_basic<32>(Standard::truncated_polynominal, remainder, Standard::final_xor_value,
                              Standard::reflect_input, Standard::reflect_remainder);
}
#endif

}  // namespace

Crc32& Crc32::add(std::span<const std::byte> bytes) {
  auto crc = calculator(remainder_);
  crc.process_bytes(bytes.data(), bytes.size());
  remainder_ = static_cast<std::uint32_t>(crc.get_interim_remainder());
  return *this;
}

std::uint32_t Crc32::value() const { return static_cast<std::uint32_t>(calculator(remainder_).checksum()); }

}  // namespace tailwatch::wire
