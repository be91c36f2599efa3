# One image for each profile, and an empty one to take away from them.

# The board's flash driver is no part of the library, so every image has it.
add_link_options(LINKER:--undefined=port_flash,--undefined=port_flash_erase,--undefined=port_flash_write)

add_executable(measure_empty harness.c empty.c)
target_link_libraries(measure_empty PRIVATE tailwatch_port)
foreach(profile IN ITEMS minimal default full waveform)
  set(source exported.c)
  if(profile MATCHES "full|waveform")
    set(source ${profile}.c)
  endif()
  tailwatch_image(measure_${profile} harness.c ${source})
  target_include_directories(measure_${profile} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${profile})
  # tools/footprint exports each profile's model.h before it builds these.
  set_target_properties(measure_${profile} PROPERTIES EXCLUDE_FROM_ALL ON)
endforeach()
