# Plays the few functions of Zephyr's build system that zephyr/CMakeLists.txt calls, and lists its sources.
cmake_minimum_required(VERSION 3.22)
project(zephyr_stand_in LANGUAGES C CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CONFIG_TAILWATCH y)
set(CONFIG_NANOPB y)

function(zephyr_library)
  add_library(module STATIC)
  target_include_directories(module PRIVATE ${TAILWATCH_NANOPB_DIR})
endfunction()
function(zephyr_include_directories)
  target_include_directories(module PUBLIC ${ARGN})
endfunction()
function(zephyr_compile_definitions)
  target_compile_definitions(module PUBLIC ${ARGN})
endfunction()
foreach(what IN ITEMS sources include_directories compile_options compile_definitions)
  cmake_language(EVAL CODE "function(zephyr_library_${what})\n target_${what}(module PRIVATE \${ARGN})\n endfunction()")
endforeach()

add_subdirectory(../../../zephyr module)
