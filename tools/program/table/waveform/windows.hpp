#pragma once

#include "table/rows.hpp"
#include "table/waveform/breaks.hpp"

namespace tailwatch::table {

/// A row for each window of raw waveforms, from the front end that a device runs.
class Windows final : public RowSource, private waveform::SpectraObserver {
 public:
  /// Reads the first frames, to check the rate and to choose what the options leave open.
  Windows(std::unique_ptr<RowSource> raw, const Options& options);

  [[nodiscard]] const std::vector<std::string>& channels() const override { return waveforms_->channels(); }
  [[nodiscard]] bool has_time() const override { return true; }
  const Row* next() override;
  [[nodiscard]] double progress() const override { return raw_->progress(); }
  [[nodiscard]] double number(std::string_view cell) const override { return raw_->number(cell); }
  [[nodiscard]] const std::string& name() const override { return raw_->name(); }
  [[nodiscard]] Summary summary() const override;
  [[nodiscard]] const std::shared_ptr<const detector::Waveforms>& waveforms() const { return waveforms_; }

 private:
  [[nodiscard]] double settle_rate() const;
  void choose_plan();
  bool refill();
  /// Gives the analyser so many frames, and notes their slow channels and extras.
  void feed(std::size_t count);
  const Row* make_row();
  void observe(std::size_t axis, std::span<const float> samples, const waveform::Spectra& spectra) override;
  void warn(const std::string& message);

  std::unique_ptr<RowSource> raw_;
  WaveformOptions options_;
  bool explain_;
  double rate_ = settle_rate();
  std::shared_ptr<const detector::Waveforms> waveforms_ = options_.known;
  std::vector<std::size_t> places_;  ///< Of the plan's columns among the raw ones.
  wire::Bytes memory_;
  std::shared_ptr<waveform::Transform> transform_;
  waveform::Analyser analyser_;

  Frames frames_;
  bool more_ = true;
  std::size_t at_ = 0;
  std::optional<Breaks> breaks_;
  std::vector<std::size_t> broken_;  ///< The breaks among `frames_` that are still to come, last first.
  std::vector<float> axes_;          ///< Frames without their slow channels.

  std::vector<float> slow_;
  std::vector<std::string> extras_;       ///< For the next row.
  std::vector<std::string> last_extras_;  ///< Of the last frame of the row before.
  std::vector<std::string> row_extras_;
  std::vector<std::string_view> extra_views_;
  std::string stream_;
  std::vector<double> values_;
  std::vector<float> spectra_;
  detector::Window window_;
  Row row_;

  std::uint64_t windows_ = 0;
  std::vector<bool> clipped_;  ///< For each axis, whether that has been said.
  std::vector<std::string> warnings_;
};

}  // namespace tailwatch::table
