find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_library(CCTZ_LIBRARY cctz REQUIRED)

tailwatch_library(tailwatch_detector src)
target_include_directories(tailwatch_detector PUBLIC include)
target_link_libraries(tailwatch_detector PUBLIC tailwatch_wire_host fmt::fmt nlohmann_json::nlohmann_json
  PRIVATE ${CCTZ_LIBRARY})
