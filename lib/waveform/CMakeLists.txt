tailwatch_device_library(waveform)
target_sources(tailwatch_waveform PRIVATE fft/${TAILWATCH_FFT}.c)
target_link_libraries(tailwatch_waveform PUBLIC tailwatch_stream PRIVATE ${TAILWATCH_FFT_LIBRARY})
target_include_directories(tailwatch_waveform SYSTEM PRIVATE ${TAILWATCH_FFT_HEADERS})
# These loops run for every raw sample, so they are built for speed even where the rest is built for size.
target_compile_options(tailwatch_waveform PRIVATE $<$<CONFIG:Release,MinSizeRel>:-O3>)
# With a Cortex-M55's vectors, each level of KissFFT's recursion would take 400 bytes of stack.
set_source_files_properties(fft/kissfft_sources.c PROPERTIES COMPILE_OPTIONS -fno-tree-vectorize)
