find_path(TAILWATCH_DYGRAPHS dygraph.min.js PATHS /usr/share/javascript/dygraphs REQUIRED
  DOC "The folder of dygraph.min.js and dygraph.min.css, which reports carry inside them")

# The page with its style and scripts in place, as a string in the program.
file(READ page/report.html page)
function(embed marker)
  set(all "")
  foreach(file IN LISTS ARGN)
    file(READ ${file} text)
    string(REGEX REPLACE "(//|/\\*)# sourceMappingURL=[^\n]*" "" text "${text}")
    string(APPEND all "${text}\n")
  endforeach()
  string(REPLACE "/*${marker}*/" "${all}" page "${page}")
  set(page "${page}" PARENT_SCOPE)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS page/report.html ${ARGN})
endfunction()
embed(STYLE ${TAILWATCH_DYGRAPHS}/dygraph.min.css page/report.css)
embed(LIBRARY ${TAILWATCH_DYGRAPHS}/dygraph.min.js)
embed(SCRIPT page/common.js page/series.js page/traces.js page/spectra.js page/episodes.js page/angles.js
  page/evidence.js page/main.js)
file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/page.new "R\"page(${page})page\"\n")
file(COPY_FILE ${CMAKE_CURRENT_BINARY_DIR}/page.new ${CMAKE_CURRENT_BINARY_DIR}/page.inc ONLY_IF_DIFFERENT)

tailwatch_tool_library(report tailwatch_session tailwatch_fit)
target_include_directories(tailwatch_report PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
