// The board's flash, as a store needs it in C.
#pragma once

#include <string.h>
#include <tailwatch.h>

#include "port.h"

static inline bool port_storage_read(void* context, uint32_t address, void* bytes, size_t size) {
  (void)context;
  memcpy(bytes, port_flash() + address, size);
  return true;
}

static inline bool port_storage_erase(void* context, uint32_t address) {
  (void)context;
  port_flash_erase(address);
  return true;
}

static inline bool port_storage_write(void* context, uint32_t address, const void* bytes, size_t size) {
  (void)context;
  port_flash_write(address, bytes, size);
  return true;
}

/// Initialises a `tailwatch_flash` for a monitor that works in so many bytes.
#define PORT_STORAGE(memory)                                        \
  {.slot_size = TAILWATCH_SLOT_SIZE(memory, PORT_FLASH_ERASE_SIZE), \
   .erase_size = PORT_FLASH_ERASE_SIZE,                             \
   .write_size = PORT_FLASH_WRITE_SIZE,                             \
   .read = port_storage_read,                                       \
   .erase = port_storage_erase,                                     \
   .write = port_storage_write}
