# The examples and the images that the tests and tools/footprint run, for the board of the toolchain file.

set(TAILWATCH_PROGRAM ${PROJECT_SOURCE_DIR}/build/bin/tailwatch CACHE FILEPATH
  "The tailwatch program for this computer, which fits and exports the images' models")

# Adds NAME.h to TARGET: a model of what `tailwatch simulate SIMULATE...` gives, fitted with the options FIT.
function(tailwatch_simulated_model target name)
  cmake_parse_arguments(PARSE_ARGV 2 options "" "" "SIMULATE;FIT")
  add_custom_command(OUTPUT ${name}.h ${name}.twm ${name}.csv
    COMMAND ${TAILWATCH_PROGRAM} simulate ${options_SIMULATE} > ${name}.csv
    COMMAND ${TAILWATCH_PROGRAM} fit ${name}.csv --ignore truth ${options_FIT} -o ${name}.twm
    COMMAND ${TAILWATCH_PROGRAM} export ${name}.twm -o ${name}.h
    DEPENDS ${TAILWATCH_PROGRAM} VERBATIM)
  target_sources(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${name}.h)
  target_include_directories(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
endfunction()

function(tailwatch_image name)
  add_executable(${name} ${ARGN})
  tailwatch_options(${name})
  target_link_libraries(${name} PRIVATE tailwatch::tailwatch tailwatch_port)
endfunction()

string(JOIN "\n" emulator ${CMAKE_CROSSCOMPILING_EMULATOR})
file(WRITE ${PROJECT_BINARY_DIR}/emulator.txt "${emulator}")

add_subdirectory(ports)
add_subdirectory(examples/minimal)
add_subdirectory(examples/pump)
add_subdirectory(examples/vibration)
add_subdirectory(tests/firmware/replay)
if(CMAKE_SYSTEM_NAME STREQUAL Generic)
  add_subdirectory(tests/firmware/interrupts)
  add_subdirectory(tools/firmware/measure)
endif()
