"""Runs clang-tidy on every C and C++ source, or on the translation units whose paths hold one of the words given.

It needs build/, configured by the test preset, with the program built.
"""

import json
import os
import re
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / "build"
GENERATED = ROOT / "lib/wire/generated"
# Its peer's header is not in Debian, so it is checked only once tools/bench has added it to the build.
NEEDS_PEERS = ROOT / "benchmarks/peers.cpp"
# Nor is CMSIS-DSP's.
NEEDS_CMSIS = ROOT / "lib/waveform/fft/cmsis_dsp.c"
KISSFFT = os.environ.get("TAILWATCH_KISSFFT_DIR", str(BUILD / "kissfft"))
DEVICE_INCLUDES = ("lib/c/include", "lib/stream/include", "lib/waveform/include", "lib/wire/include", "ports/include")
# These include a model of waveforms.
MOTOR_SOURCES = (ROOT / "examples/vibration/main.c", ROOT / "tools/firmware/measure/waveform.c")
CORTEX_M_FLAGS = ("--target=armv6m-none-eabi", "-ffreestanding", "-isystem", "/usr/include/newlib")


def sources_in(unit: Path) -> set[Path]:
    if unit.parent.name != "Unity":
        return {unit}
    return set(map(Path, re.findall(r'#include "(.*)"', unit.read_text())))


def tracked_sources() -> set[Path]:
    names = subprocess.check_output(["git", "ls-files", "*.c", "*.cpp"], cwd=ROOT, text=True).splitlines()
    return {ROOT / name for name in names if not (ROOT / name).is_relative_to(GENERATED)}


def export_headers(folder: Path) -> None:
    """Writes what the firmware's sources include and a firmware build would generate."""
    def tailwatch(*words: str) -> bytes:
        return subprocess.run([BUILD / "bin/tailwatch", *words], cwd=folder, capture_output=True, check=True).stdout

    (folder / "pump.csv").write_bytes(tailwatch("simulate", "pump", "--healthy", "--rows", "3000"))
    tailwatch("fit", "pump.csv", "--ignore", "truth", "--target", "vibration", "-o", "pump.twm")
    for name in ("pump", "model"):
        tailwatch("export", "pump.twm", "--name", name, "-o", f"{name}.h")
    (folder / "recording.inc").write_text("{},\n")

    (folder / "motor").mkdir()
    (folder / "motor.csv").write_bytes(tailwatch("simulate", "motor", "--healthy", "--rows", "70000"))
    tailwatch("fit", "motor.csv", "--waveform", "12kHz", "--slow", "rpm,load", "-o", "motor.twm")
    for name in ("motor", "model"):
        tailwatch("export", "motor.twm", "--name", name, "-o", f"motor/{name}.h")
    (folder / "motor/recording.inc").write_text("FRAME(0, 0, 0, 0, 0),\n")


def firmware_flags(source: Path, exported: Path) -> list[str]:
    flags = ["-std=c17" if source.suffix == ".c" else "-std=c++20", "-isystem", KISSFFT,
             "-isystem", str(exported / "motor" if source in MOTOR_SOURCES else exported)]
    flags += [f"-I{ROOT / folder}" for folder in DEVICE_INCLUDES]
    return flags + list(CORTEX_M_FLAGS if source.parent.name in ("cortex-m", "armv6m") else ())


def passes(unit: Path, arguments: list[str]) -> bool:
    began = time.monotonic()
    done = subprocess.run(["clang-tidy-22", "--quiet", f"--config-file={ROOT / '.clang-tidy'}",
                           "--extra-arg=-Wreserved-identifier", unit, *arguments], capture_output=True, text=True)
    findings = done.stdout + done.stderr if done.returncode != 0 else ""
    print(f"{unit.relative_to(ROOT)}: {time.monotonic() - began:.0f} s\n{findings}", end="", flush=True)
    return done.returncode == 0


def main(words: list[str]) -> int:
    def chosen(unit: Path) -> bool:
        return not words or any(word in str(unit.relative_to(ROOT)) for word in words)

    tracked = tracked_sources()
    units = {Path(entry["file"]) for entry in json.loads((BUILD / "compile_commands.json").read_text())}
    held = {unit: sources_in(unit) & tracked for unit in units}
    gcc_folder = subprocess.check_output(["g++", "-print-file-name="], text=True).strip()
    as_built = ["-p", str(BUILD), f"--extra-arg=--gcc-install-dir={gcc_folder}"]
    # The largest go first, so that no core is left with one at the end.
    jobs = {unit: as_built for unit in sorted(units, key=lambda unit: (-len(held[unit]), unit))
            if held[unit] and chosen(unit)}
    firmware = sorted(filter(chosen, tracked.difference(*held.values(), {NEEDS_PEERS, NEEDS_CMSIS})))
    with tempfile.TemporaryDirectory() as exported, ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        if firmware:
            export_headers(Path(exported))
        jobs |= {source: ["--", *firmware_flags(source, Path(exported))] for source in firmware}
        if not jobs:
            sys.exit(f"no translation unit's path holds {' or '.join(words)}")
        return 0 if all(list(pool.map(passes, jobs, jobs.values()))) else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
