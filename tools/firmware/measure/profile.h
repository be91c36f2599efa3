// What the harness measures.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/// `file` is the model as a .twm file. Returns how many channels there are, or 0 on failure.
size_t profile_start(const void* file, size_t size);
/// Returns whether an episode is open.
bool profile_push(const float* sample);
/// What firmware does between samples. Returns false on failure.
bool profile_idle(uint32_t row);
