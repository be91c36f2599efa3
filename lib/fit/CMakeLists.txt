find_package(Eigen3 3.4 REQUIRED)
find_package(fmt REQUIRED)
find_package(Threads REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.cpp)
add_library(tailwatch_fit STATIC ${sources})
tailwatch_options(tailwatch_fit)
target_include_directories(tailwatch_fit PUBLIC include PRIVATE src)
target_link_libraries(tailwatch_fit PUBLIC tailwatch_wire_host Eigen3::Eigen fmt::fmt Threads::Threads)
