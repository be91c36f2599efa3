#include "profile.h"

size_t profile_start(const void* file, size_t size) {
  (void)file;
  (void)size;
  return 1;
}

bool profile_push(const float* sample) {
  (void)sample;
  return false;
}

bool profile_idle(uint32_t row) {
  (void)row;
  return true;
}
