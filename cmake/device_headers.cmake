# Boost and Highway for device code. A cross compiler must never see the host's /usr/include, so the two
# header folders are linked into the build tree.

set(TAILWATCH_DEVICE_HEADERS ${CMAKE_CURRENT_BINARY_DIR}/device-headers)
file(MAKE_DIRECTORY ${TAILWATCH_DEVICE_HEADERS})

find_path(TAILWATCH_BOOST_DIR boost/circular_buffer.hpp PATHS /usr/include /usr/local/include
  DOC "The folder that holds boost/" NO_CMAKE_FIND_ROOT_PATH)
if(NOT TAILWATCH_BOOST_DIR)
  message(FATAL_ERROR "tailwatch needs Boost's headers: install libboost-dev, or set TAILWATCH_BOOST_DIR")
endif()
file(CREATE_LINK ${TAILWATCH_BOOST_DIR}/boost ${TAILWATCH_DEVICE_HEADERS}/boost SYMBOLIC)

# Highway supplies the vector instructions, which a bare-metal Cortex-M build does not use.
find_path(TAILWATCH_HIGHWAY_DIR hwy/highway.h PATHS /usr/include /usr/local/include
  DOC "The folder that holds hwy/" NO_CMAKE_FIND_ROOT_PATH)
if(TAILWATCH_HIGHWAY_DIR)
  file(CREATE_LINK ${TAILWATCH_HIGHWAY_DIR}/hwy ${TAILWATCH_DEVICE_HEADERS}/hwy SYMBOLIC)
elseif(NOT CMAKE_SYSTEM_NAME STREQUAL Generic)
  message(WARNING "tailwatch: no Highway, so the monitor uses no vectors and is several times slower. "
    "Install libhwy-dev, or set TAILWATCH_HIGHWAY_DIR")
endif()

# In a debug build, the C library's assert would bring printf and a heap with it.
set(TAILWATCH_DEVICE_DEFINITIONS BOOST_DISABLE_ASSERTS)
