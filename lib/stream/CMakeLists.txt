tailwatch_device_library(stream)
target_include_directories(tailwatch_stream PRIVATE src)
target_include_directories(tailwatch_stream SYSTEM PUBLIC $<BUILD_INTERFACE:${TAILWATCH_DEVICE_HEADERS}>)
# Highway needs a format for half floats to be chosen on 32-bit Cortex-A, though none is used.
if(CMAKE_SYSTEM_PROCESSOR MATCHES "^arm" AND CMAKE_SIZEOF_VOID_P EQUAL 4 AND CMAKE_SYSTEM_NAME STREQUAL Linux)
  target_compile_options(tailwatch_stream PRIVATE $<$<CXX_COMPILER_ID:GNU>:-mfp16-format=ieee>)
endif()
# The file says why. At -Os, Clang does not inline far enough.
set_source_files_properties(src/support/ring.cpp PROPERTIES
  COMPILE_OPTIONS "$<IF:$<CXX_COMPILER_ID:GNU>,-Os,-O2>;-fno-sanitize=all")

option(TAILWATCH_SOFT_FLOAT
  "On a Cortex-M0, replace libgcc's float helpers with smaller and faster ones, for the whole image" OFF)
if(TAILWATCH_SOFT_FLOAT AND CMAKE_SYSTEM_NAME STREQUAL Generic)
  target_link_options(tailwatch_stream INTERFACE LINKER:--undefined=tailwatch_soft_float)
  target_sources(tailwatch_stream PRIVATE armv6m/soft_float.c)
  # The compiler calls these helpers only after link-time optimisation has run, so they stay out of it.
  set_source_files_properties(armv6m/soft_float.c PROPERTIES COMPILE_OPTIONS "-fno-lto;-O2")
endif()
