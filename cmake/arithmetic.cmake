# The flags that the library's results depend on, whatever else a project sets. NaN is a missing value, and fused
# multiply-adds would make cores round differently.
set(TAILWATCH_ARITHMETIC -ffp-contract=off -fno-math-errno)
if(NOT PROJECT_NAME STREQUAL CMAKE_PROJECT_NAME OR CONFIG_TAILWATCH)
  list(PREPEND TAILWATCH_ARITHMETIC -fno-fast-math)
endif()
