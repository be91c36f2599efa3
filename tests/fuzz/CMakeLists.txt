file(GLOB sources CONFIGURE_DEPENDS *_fuzz.cpp)

if(NOT TAILWATCH_SANITIZE)
  # Never linked: this gives clang-tidy every fuzzer in one translation unit.
  add_library(fuzzers_for_lint OBJECT EXCLUDE_FROM_ALL ${sources})
  tailwatch_options(fuzzers_for_lint)
  target_link_libraries(fuzzers_for_lint PRIVATE tailwatch_gateway)
  set_target_properties(fuzzers_for_lint PROPERTIES UNITY_BUILD_UNIQUE_ID LLVMFuzzerTestOneInput)
  return()
endif()

foreach(part IN ITEMS nanopb stream wire wire_host table mqtt detector gateway)
  if(TARGET tailwatch_${part})
    target_compile_options(tailwatch_${part} PRIVATE -fsanitize=fuzzer-no-link)
  endif()
endforeach()
# A call for each comparison slows the monitor down, and its numbers have no keywords to find.
target_compile_options(tailwatch_stream PRIVATE -fno-sanitize-coverage=trace-cmp,indirect-calls,stack-depth)
# Optimising instrumented code is slow, and pays only where the tests and fuzzers spend their time.
foreach(part IN ITEMS stream wire fit)
  target_compile_options(tailwatch_${part} PRIVATE -O1)
endforeach()

# Checking every pointer inside Eigen's expressions would take minutes to compile. The address sanitizer still
# checks each access.
target_compile_options(tailwatch_fit PRIVATE -fno-sanitize=null,alignment,pointer-overflow,object-size)

add_custom_target(fuzzers)
foreach(source IN LISTS sources)
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  tailwatch_options(${name})
  target_compile_options(${name} PRIVATE -fsanitize=fuzzer)
  target_link_options(${name} PRIVATE -fsanitize=fuzzer)
  if(name MATCHES "^(config|payload)_")
    target_link_libraries(${name} PRIVATE tailwatch_gateway)
  elseif(name MATCHES "^(table|fields|time)_")
    target_link_libraries(${name} PRIVATE tailwatch_table)
  else()
    target_link_libraries(${name} PRIVATE tailwatch_wire_host)
  endif()
  add_dependencies(fuzzers ${name})
endforeach()
