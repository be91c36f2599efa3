find_package(doctest REQUIRED)

# For the fuzzers too.
include_directories(${CMAKE_CURRENT_SOURCE_DIR})
add_compile_definitions(TAILWATCH_TEST_DIR="${CMAKE_CURRENT_SOURCE_DIR}")

add_library(tailwatch_test_main STATIC support/main.cpp)
tailwatch_options(tailwatch_test_main)
target_compile_definitions(tailwatch_test_main PUBLIC DOCTEST_CONFIG_SUPER_FAST_ASSERTS)
# Under Clang, doctest includes <ciso646>, whose #warning says that C++20 has removed it.
target_compile_options(tailwatch_test_main PUBLIC -Wno-cpp)
target_link_libraries(tailwatch_test_main PUBLIC doctest::doctest)

add_custom_target(doctests)

# The doctest cases in the calling folder, as one program and one test, linked to the libraries that follow.
function(tailwatch_doctest name)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_executable(test_${name} ${sources})
  tailwatch_options(test_${name})
  target_compile_options(test_${name} PRIVATE $<$<CONFIG:Release>:-O1>)
  target_link_libraries(test_${name} PRIVATE tailwatch_test_main ${ARGN})
  add_test(NAME ${name} COMMAND test_${name})
  set_tests_properties(${name} PROPERTIES LABELS doctest)
  add_dependencies(doctests test_${name})
endfunction()

# Tests of the built program, against independent answers. Debian's Python is the one that has scikit-learn.
find_program(TAILWATCH_PYTHON python3 PATHS /usr/bin NO_DEFAULT_PATH REQUIRED)
file(GLOB program_tests CONFIGURE_DEPENDS program/test_*.py)
foreach(file IN LISTS program_tests)
  get_filename_component(name ${file} NAME_WE)
  string(REPLACE "test_" "program." name ${name})
  add_test(NAME ${name} COMMAND ${TAILWATCH_PYTHON} -B -m pytest -q -p no:cacheprovider ${file})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "TAILWATCH=$<TARGET_FILE:tailwatch>;OMP_NUM_THREADS=1")
endforeach()

file(GLOB parts CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(part IN LISTS parts)
  get_filename_component(part ${part} DIRECTORY)
  add_subdirectory(${part})
endforeach()

# The longest test goes first, so that no core is left with it at the end.
set_tests_properties(stream DIRECTORY stream PROPERTIES COST 100)
