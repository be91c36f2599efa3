"""Builds firmware images for each core, and runs them under QEMU."""

import fcntl
import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = Path(os.environ.get("TAILWATCH", ROOT / "build/bin/tailwatch")).resolve()
BUILD = PROGRAM.parents[1]
NANOPB = Path(os.environ.get("TAILWATCH_NANOPB_DIR", ROOT / "build/nanopb")).resolve()
KISSFFT = Path(os.environ.get("TAILWATCH_KISSFFT_DIR", ROOT / "build/kissfft")).resolve()

CORTEX_M = ("m0", "m4f", "m7", "m55")
CORTEX_A = ("a32", "a64")
# Most of a build's time goes on parsing the same headers.
UNITY_BUILD = ("-DCMAKE_UNITY_BUILD=ON", "-DCMAKE_UNITY_BUILD_BATCH_SIZE=0")


def call(*command: object, cwd: Path | None = None) -> str:
    """A command's standard output. Its messages are shown only if it fails."""
    words = [str(word) for word in command]
    done = subprocess.run(words, cwd=cwd, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=1200)
    if done.returncode != 0:
        raise RuntimeError(f"{' '.join(words)} ended with status {done.returncode}\n{done.stdout}{done.stderr}")
    return done.stdout


def folder(core: str) -> Path:
    return BUILD / "cores" / core


def image(core: str, name: str) -> Path:
    return folder(core) / "bin" / name


def build(core: str, *targets: str) -> None:
    folder(core).mkdir(parents=True, exist_ok=True)
    with open(folder(core) / "lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        # CMake reads a toolchain file's flags only once, and is given these options only once.
        configured = folder(core) / "emulator.txt"
        edited = max(file.stat().st_mtime for file in [*(ROOT / "toolchains").iterdir(), Path(__file__)])
        if not (folder(core) / "build.ninja").exists() or configured.stat().st_mtime < edited:
            (folder(core) / "CMakeCache.txt").unlink(missing_ok=True)
            call("cmake", "-S", ROOT, "-B", folder(core), "-G", "Ninja",
                 "--toolchain", ROOT / f"toolchains/{core}.cmake",
                 f"-DCMAKE_BUILD_TYPE={'MinSizeRel' if core in CORTEX_M else 'Release'}", "-DTAILWATCH_FIRMWARE=ON",
                 f"-DTAILWATCH_PROGRAM={PROGRAM}", f"-DTAILWATCH_NANOPB_DIR={NANOPB}",
                 f"-DTAILWATCH_KISSFFT_DIR={KISSFFT}", *UNITY_BUILD)
        jobs = os.environ.get("CMAKE_BUILD_PARALLEL_LEVEL", os.cpu_count())
        call("cmake", "--build", folder(core), "--parallel", jobs, "--target", *targets)


def emulate(core: str, name: str, *qemu_options: object, cwd: Path | None = None) -> str:
    """Runs an image that has been built, and returns what it printed."""
    return call(*(folder(core) / "emulator.txt").read_text().splitlines(), image(core, name), *qemu_options, cwd=cwd)


def symbols(core: str, name: str) -> list[tuple[int, str, str]]:
    """The size, nm's letter and the name of each symbol of a Cortex-M image, largest first."""
    listing = call("arm-none-eabi-nm", "--print-size", "--size-sort", "--reverse-sort", "--demangle", image(core, name))
    by_address = {line.split()[0]: line.split(maxsplit=3)[1:] for line in listing.splitlines()}
    return [(int(size, 16), letter, symbol) for size, letter, symbol in by_address.values()]


def tell(message: str) -> None:
    print(message, file=sys.stderr, flush=True)
