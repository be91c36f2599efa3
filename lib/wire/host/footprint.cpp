#include "tailwatch/wire/footprint.hpp"

#include "tailwatch/pipeline.hpp"
#include "tailwatch/waveform.hpp"

namespace tailwatch::wire {

Footprint footprint(const ModelFile& model) {
  Pipeline pipeline({}, static_cast<std::uint16_t>(model.channels.size()));
  pipeline.enable_all();
  Footprint cost;
  cost.memory = pipeline.memory_for(model.view());
  cost.ram = cost.memory + Pipeline::size_on_32_bits;
  if (waveform::Plan plan; plan.open(model.view()[Part::waveform]) == Status::ok) {
    cost.waveform_memory = waveform::Analyser::memory_needed(plan.header());
    cost.ram += cost.waveform_memory + WaveformInput::size_on_32_bits;
  }
  for (const Bytes& part : model.parts) cost.flash += padded(part.size());
  return cost;
}

}  // namespace tailwatch::wire
