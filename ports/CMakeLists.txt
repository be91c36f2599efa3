# tailwatch_port: the board that the toolchain file names, or else this computer.

add_library(tailwatch_port STATIC)
tailwatch_options(tailwatch_port)
target_include_directories(tailwatch_port PUBLIC include)

if(CMAKE_SYSTEM_NAME STREQUAL Linux)
  target_sources(tailwatch_port PRIVATE linux/port.c)
else()
  set(script ${CMAKE_CURRENT_SOURCE_DIR}/cortex-m/image.ld)
  target_sources(tailwatch_port PRIVATE cortex-m/startup.c cortex-m/semihosting.c)
  target_link_options(tailwatch_port INTERFACE -nostartfiles -T${script})
  set_target_properties(tailwatch_port PROPERTIES INTERFACE_LINK_DEPENDS ${script})
endif()

if(TAILWATCH_FLASH_DRIVER)
  target_sources(tailwatch_port PRIVATE ${TAILWATCH_FLASH_DRIVER})
else()
  target_sources(tailwatch_port PRIVATE ram_flash.c)
endif()
