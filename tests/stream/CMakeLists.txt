tailwatch_doctest(stream tailwatch_stream)
target_include_directories(test_stream PRIVATE ${PROJECT_SOURCE_DIR}/lib/stream/src)

add_executable(library_example ${PROJECT_SOURCE_DIR}/examples/library/main.cpp)
tailwatch_options(library_example)
target_link_libraries(library_example PRIVATE tailwatch_stream)
add_test(NAME library_example COMMAND library_example)
set_tests_properties(library_example PROPERTIES PASS_REGULAR_EXPRESSION "^sample 9001: channel 2\n$")
