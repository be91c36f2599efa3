find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_library(CCTZ_LIBRARY cctz REQUIRED)

tailwatch_library(tailwatch_detector src)
target_include_directories(tailwatch_detector PUBLIC include)
target_link_libraries(tailwatch_detector PUBLIC tailwatch_wire_host fmt::fmt nlohmann_json::nlohmann_json
  PRIVATE ${CCTZ_LIBRARY})

find_path(TAILWATCH_KISSFFT_TEMPLATE kissfft.hh PATH_SUFFIXES kissfft REQUIRED)
target_include_directories(tailwatch_detector SYSTEM PRIVATE ${TAILWATCH_KISSFFT_TEMPLATE})
# Part of it is compiled for AVX2, which must not reach the other files.
set_source_files_properties(src/vector_fft.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON
  COMPILE_OPTIONS $<$<CONFIG:Release>:-O3>)
