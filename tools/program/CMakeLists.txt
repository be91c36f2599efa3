find_package(fmt REQUIRED)

# The calling folder's sources as the library tailwatch_NAME, linked to the libraries that follow.
function(tailwatch_tool_library name)
  tailwatch_library(tailwatch_${name} .)
  target_include_directories(tailwatch_${name} PUBLIC ${PROJECT_SOURCE_DIR}/tools/program)
  target_link_libraries(tailwatch_${name} PUBLIC tailwatch_detector ${ARGN})
endfunction()

file(GLOB commands CONFIGURE_DEPENDS commands/*.cpp)
add_executable(tailwatch main.cpp ${commands})
tailwatch_options(tailwatch)
# The manual's generator links every object but this one.
set_source_files_properties(main.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_link_libraries(tailwatch PRIVATE tailwatch_fit)

file(GLOB parts CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */CMakeLists.txt)
foreach(part IN LISTS parts)
  get_filename_component(part ${part} DIRECTORY)
  add_subdirectory(${part})
  if(TARGET tailwatch_${part})
    target_link_libraries(tailwatch PRIVATE tailwatch_${part})
  endif()
endforeach()
