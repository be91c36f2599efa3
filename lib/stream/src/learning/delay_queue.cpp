#include "learning/delay_queue.hpp"

namespace tailwatch {

DelayQueue::DelayQueue(Memory& memory, Section id)
    : ends_(memory.section(id).take<Ends>()),
      ring_(open_ring(reinterpret_cast<Delayed*>(ends_ + 1), capacity(memory.find(id)->size), ends_->first,
                      ends_->size)) {}

bool DelayQueue::valid(Table section) {
  const auto ends = TableReader(section).value<Ends>();
  return ends.first < capacity(section.size()) && ends.size <= capacity(section.size());
}

void DelayQueue::push(std::uint16_t key, std::uint32_t row, float value) {
  ring_.push_back({key, static_cast<std::uint16_t>(row), value});
  ends_->size = static_cast<std::uint16_t>(ring_.size());
}

Delayed DelayQueue::pop() {
  const Delayed oldest = ring_.front();
  ring_.pop_front();
  *ends_ = {static_cast<std::uint16_t>(ring_.array_one().first - ring_.get_allocator().block),
            static_cast<std::uint16_t>(ring_.size())};
  return oldest;
}

void DelayQueue::clear() {
  while (!ring_.empty()) pop();
}

}  // namespace tailwatch
