tailwatch_image(vibration main.c)
tailwatch_simulated_model(vibration motor SIMULATE motor --healthy --rows 360000
  FIT --waveform 12kHz --rpm rpm --bearing 9,7.94,39.04)

# The recording that stands in for the sensor, as rows of a C array: no header or truth.
add_custom_command(OUTPUT recording.inc
  COMMAND ${TAILWATCH_PROGRAM} simulate motor --rows 14336 --fault outer-race,at=4000,for=20000 > recording.csv
  COMMAND sed -E "1d; s/^(.*),[^,]*/FRAME(\\1),/" recording.csv > recording.inc
  DEPENDS ${TAILWATCH_PROGRAM} VERBATIM)
target_sources(vibration PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/recording.inc)
