# Compiler settings that every target of the project shares.

include(${CMAKE_CURRENT_LIST_DIR}/arithmetic.cmake)

# The desktop's code is C++23 and C23. The device library keeps to C++20, and its C header to C99, because chips'
# SDKs bring older compilers; the cross builds hold it to that.
if(TAILWATCH_TOOLS)
  set(oldest_GNU 16)
  set(oldest_Clang 22)
  if(CMAKE_CXX_COMPILER_VERSION VERSION_LESS "${oldest_${CMAKE_CXX_COMPILER_ID}}")
    message(FATAL_ERROR "The tailwatch program needs GCC ${oldest_GNU} or Clang ${oldest_Clang}, and "
      "${CMAKE_CXX_COMPILER} is version ${CMAKE_CXX_COMPILER_VERSION}. Name another in CC and CXX, and delete "
      "${PROJECT_BINARY_DIR}.")
  endif()
  set(CMAKE_C_STANDARD 23)
  set(CMAKE_CXX_STANDARD 23)
  if(CMAKE_CXX_COMPILER_ID STREQUAL Clang)
    # Clang would take the C++ library of the system's GCC, which may be older than the one on the PATH.
    execute_process(COMMAND g++ -print-file-name= OUTPUT_VARIABLE gcc_folder OUTPUT_STRIP_TRAILING_WHITESPACE
      COMMAND_ERROR_IS_FATAL ANY)
    add_compile_options(--gcc-install-dir=${gcc_folder})
    add_link_options(--gcc-install-dir=${gcc_folder})
  endif()
endif()
# There are no modules, and a search for them would turn unity builds off.
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)

if(PROJECT_IS_TOP_LEVEL)
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
  set(CMAKE_CXX_EXTENSIONS OFF)
  set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
  # tools/footprint reads the line tables, to tell whose code an inlined instruction is.
  set(CMAKE_CXX_FLAGS_MINSIZEREL "-Os -g1 -DNDEBUG")
  set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
endif()

function(tailwatch_options target)
  target_compile_features(${target} PUBLIC cxx_std_20)
  target_compile_options(${target} PRIVATE
    -Wall -Wextra -Wconversion ${TAILWATCH_ARITHMETIC}
    # Only Clang counts a change of sign among C++'s conversions; Eigen's indices are signed.
    $<$<COMPILE_LANGUAGE:CXX>:-Wno-sign-conversion>
    # On 32-bit Arm, GCC notes of every span that GCC 6 passed it differently.
    $<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-psabi>
    $<$<BOOL:${PROJECT_IS_TOP_LEVEL}>:-Werror>)
endfunction()

# A static library of the sources in FOLDER, beside the calling CMakeLists.txt.
function(tailwatch_library target folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_library(${target} STATIC ${sources})
  tailwatch_options(${target})
endfunction()

# The library tailwatch::NAME of the calling folder's src/ and include/, built to run with no heap or exceptions.
function(tailwatch_device_library name)
  tailwatch_library(tailwatch_${name} src)
  add_library(tailwatch::${name} ALIAS tailwatch_${name})
  set_target_properties(tailwatch_${name} PROPERTIES EXPORT_NAME ${name})
  target_include_directories(tailwatch_${name} PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
  target_compile_definitions(tailwatch_${name} PRIVATE ${TAILWATCH_DEVICE_DEFINITIONS})
  target_compile_options(tailwatch_${name} PRIVATE -ffunction-sections -fdata-sections
    "$<$<COMPILE_LANGUAGE:CXX>:-fno-exceptions;-fno-rtti>")
endfunction()
