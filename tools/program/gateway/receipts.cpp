#include "gateway/receipts.hpp"

#include <algorithm>
#include <cstring>

namespace tailwatch::gateway {
namespace {

constexpr std::size_t most_receipts = 1U << 21;
/// Kept in any case, for a broker that answers requests out of turn.
constexpr std::size_t spare_receipts = 512;

std::uint64_t receipt_of(const mqtt::Message& message) {
  const std::hash<std::string_view> hash;
  return std::uint64_t{31 * hash(message.topic) + hash(message.payload)} << 16 | message.id;
}

}  // namespace

void Receipts::on_connect(bool session_resumed) {
  if (!session_resumed) recent_.clear();
  asking_ = false;
  expected_.assign(recent_.begin(), recent_.end());
  std::ranges::sort(expected_);
}

bool Receipts::is_repeat(const mqtt::Message& message) const {
  return !expected_.empty() && message.id != 0 && std::ranges::binary_search(expected_, receipt_of(message));
}

void Receipts::note_used(const mqtt::Message& message) {
  if (message.id == 0) return;
  if (!expected_.empty()) expected_ = std::vector<std::uint64_t>();
  recent_.push_back(receipt_of(message));
  ++since_asking_;
  keep_last(most_receipts);
}

bool Receipts::should_ask() {
  // While repeats may still come, old receipts have acknowledgements yet to be sent.
  if (asking_ || !expected_.empty() || recent_.size() < 2 * spare_receipts) return false;
  asking_ = true;
  since_asking_ = 0;
  return true;
}

std::size_t Receipts::on_answer() {
  asking_ = false;
  keep_last(since_asking_ + spare_receipts);
  return recent_.size();
}

void Receipts::keep_last(std::size_t count) {
  while (recent_.size() > count) recent_.pop_front();
}

std::string Receipts::save() const {
  std::string saved;
  for (const std::uint64_t& receipt : recent_)
    saved.append(reinterpret_cast<const char*>(&receipt), sizeof receipt);
  return saved;
}

void Receipts::restore(std::string_view saved) {
  recent_.clear();
  for (std::uint64_t receipt = 0; saved.size() >= sizeof receipt; saved.remove_prefix(sizeof receipt)) {
    std::memcpy(&receipt, saved.data(), sizeof receipt);
    recent_.push_back(receipt);
  }
}

}  // namespace tailwatch::gateway
