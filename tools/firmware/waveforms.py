"""What the waveform profile of tools/footprint is fitted on and fed with: those of examples/vibration."""

import csv
import struct
from pathlib import Path

import cores

AXES = 3
BLOCK_FRAMES = 64
BLOCK_VALUES = AXES * BLOCK_FRAMES
COUNTS_IN_G = 10_000


def fit(work: Path) -> Path:
    (work / "training.csv").write_text(cores.call(cores.PROGRAM, "simulate", "motor", "--healthy", "--rows", 360_000))
    cores.call(cores.PROGRAM, "fit", work / "training.csv", "-o", work / "model.twm",
               "--waveform", "12kHz", "--rpm", "rpm", "--bearing", "9,7.94,39.04")
    return work / "model.twm"


def blocks(windows: int, *options: str) -> list[bytes]:
    """As measure/waveform.c reads them. `options` are those of `simulate`."""
    lines = cores.call(cores.PROGRAM, "simulate", "motor", "--rows", 1024 * windows, *options).splitlines()
    frames = [[float(cell) for cell in row] for row in csv.reader(lines[1:])]
    return [struct.pack(f"<2f{BLOCK_VALUES}h", *frames[end - 1][AXES:AXES + 2],
                        *(round(g * COUNTS_IN_G) for frame in frames[end - BLOCK_FRAMES:end] for g in frame[:AXES]))
            for end in range(BLOCK_FRAMES, len(frames) + 1, BLOCK_FRAMES)]
