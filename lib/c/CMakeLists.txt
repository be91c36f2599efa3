# The C API and what exported headers need. It links the rest, so users name it tailwatch::tailwatch.
tailwatch_device_library(c)
add_library(tailwatch::tailwatch ALIAS tailwatch_c)
set_target_properties(tailwatch_c PROPERTIES EXPORT_NAME tailwatch)
target_link_libraries(tailwatch_c PUBLIC tailwatch_stream)

if(TARGET tailwatch_wire)
  target_sources(tailwatch_c PRIVATE wire/messages.cpp wire/saving.cpp)
  target_link_libraries(tailwatch_c PUBLIC tailwatch_wire)
else()
  target_compile_definitions(tailwatch_c PUBLIC TAILWATCH_WITHOUT_NANOPB)
endif()

if(TARGET tailwatch_waveform)
  target_sources(tailwatch_c PRIVATE ../waveform/c/blocks.cpp)
  # An object of its own, so that a program with no waveforms links no FFT.
  set_source_files_properties(../waveform/c/blocks.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  target_link_libraries(tailwatch_c PUBLIC tailwatch_waveform)
else()
  target_compile_definitions(tailwatch_c PUBLIC TAILWATCH_WITHOUT_FFT)
endif()
