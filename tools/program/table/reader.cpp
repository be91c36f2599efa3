#include "table/reader.hpp"

#include <fmt/format.h>

#include "table/rows.hpp"
#include "table/waveform/windows.hpp"

namespace tailwatch::table {

bool RowSource::append(Frames& frames, std::size_t count) {
  frames.values.resize(frames.count * channels().size());
  for (; count > 0; --count, ++frames.count) {
    const Row* const row = next();
    if (row == nullptr) return false;
    for (const double value : row->values) frames.values.push_back(static_cast<float>(value));
    if (has_time()) frames.times.push_back(row->time);
    for (const std::string_view cell : row->extras) frames.extras.emplace_back(cell);
  }
  return true;
}

Reader::Reader(const std::string& path, Options options) {
  if (options.stream_by.empty() && !options.stream.empty())
    throw cli::UsageError("--stream needs --stream-by");
  auto input = std::make_unique<Input>(path, options.before_wait);
  const WaveformOptions& waveform = options.waveform;
  const bool windowed = !waveform.raw && (input->is_sound() || waveform.known || !waveform.rate.empty());
  if (windowed && !waveform.allowed) {
    throw DataError(
        fmt::format("{} is to be read as waveforms, but the model or state is of plain rows", input->name()));
  }
  if (windowed) {
    require_one_stream(options);
    if (waveform.known) options.channels = waveform.known->columns();
  } else {
    require_no_choices(waveform, "needs --waveform RATE");
  }
  source_ = input->is_sound() ? sound_rows(std::move(input), options) : table_rows(std::move(input), options);
  if (!windowed) return;
  auto windows = std::make_unique<Windows>(std::move(source_), options);
  waveforms_ = windows->waveforms();
  source_ = std::move(windows);
}
Reader::~Reader() = default;

const Row* Reader::next() { return source_->next(); }
const std::vector<std::string>& Reader::channels() const { return source_->channels(); }
bool Reader::has_time() const { return source_->has_time(); }
double Reader::progress() const { return source_->progress(); }
double Reader::number(std::string_view cell) const { return source_->number(cell); }
const std::string& Reader::name() const { return source_->name(); }
Summary Reader::summary() const { return source_->summary(); }

}  // namespace tailwatch::table
