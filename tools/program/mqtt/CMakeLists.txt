find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
pkg_check_modules(mosquitto REQUIRED IMPORTED_TARGET libmosquitto>=2.0)
tailwatch_tool_library(mqtt tailwatch_cli PkgConfig::mosquitto Threads::Threads)
