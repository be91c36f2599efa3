#pragma once

#include <cstddef>

#include "tailwatch/wire/files.hpp"

namespace tailwatch::wire {

/// What a model costs a microcontroller, in bytes. The library's code comes on top.
struct Footprint {
  std::size_t memory = 0;           ///< The block that the monitor and the model's stages work in.
  std::size_t waveform_memory = 0;  ///< The block that a front end for waveforms works in.
  std::size_t ram = 0;              ///< Those blocks, and their objects on a 32-bit core.
  std::size_t flash = 0;            ///< The model's tables.
};

Footprint footprint(const ModelFile& model);

}  // namespace tailwatch::wire
