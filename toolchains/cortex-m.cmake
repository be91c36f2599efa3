# What the bare-metal toolchain files share. Each sets cpu_flags and qemu_machine, then includes this one.

set(CMAKE_SYSTEM_NAME Generic)
set(CMAKE_SYSTEM_PROCESSOR arm)
set(CMAKE_C_COMPILER arm-none-eabi-gcc)
set(CMAKE_CXX_COMPILER arm-none-eabi-g++)
set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)

# nanopb's error messages would take 1 KB.
set(CMAKE_C_FLAGS_INIT "-mthumb ${cpu_flags} -ffunction-sections -fdata-sections -DPB_NO_ERRMSG")
set(CMAKE_CXX_FLAGS_INIT "${CMAKE_C_FLAGS_INIT} -fno-exceptions -fno-rtti -fno-threadsafe-statics -Wno-psabi")
set(CMAKE_EXE_LINKER_FLAGS_INIT "--specs=nano.specs -Wl,--gc-sections")

# With shift=7 every instruction takes 128 ns, longer than two SysTick ticks, so SysTick counts them exactly.
set(CMAKE_CROSSCOMPILING_EMULATOR qemu-system-arm -M ${qemu_machine}
  -display none -monitor none -serial none -nic none -semihosting -icount shift=7 -kernel)
