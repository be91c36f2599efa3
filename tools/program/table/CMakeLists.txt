find_package(PkgConfig REQUIRED)
pkg_check_modules(sndfile REQUIRED IMPORTED_TARGET GLOBAL sndfile)
find_package(simdjson REQUIRED)
find_package(Threads REQUIRED)
find_package(ZLIB REQUIRED)

tailwatch_tool_library(table tailwatch_cli tailwatch_fit PkgConfig::sndfile simdjson::simdjson Threads::Threads ZLIB::ZLIB)
# Inlined into its caller, the date library's parser draws a warning from GCC about a value that only a failed parse has.
set_source_files_properties(time_format.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
