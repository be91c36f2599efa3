"""Runs tests/firmware/replay on an emulated core."""

import functools
import struct
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from program import ROOT

sys.path.append(str(ROOT / "tools/firmware"))
import cores as cores  # noqa: E402
import footprint as footprint  # noqa: E402, F401

CORES = cores.CORTEX_M + cores.CORTEX_A
PUSH, PUSH_SCORED, PUSH_COUNTS, PUSH_WAVEFORMS = range(4)
ALARM = 2
RESULT = np.dtype([("phase", "u1"), ("extreme", "u1"), ("label", "<i2"), ("radius", "<f4"), ("rarity", "<f4"),
                   ("prediction", "<f4")])


@dataclass
class Replay:
    said: str
    rows: np.ndarray
    short_events: list[bytes]
    events: list[bytes]
    state: bytes


@functools.cache
def built(core: str) -> str:
    cores.build(core, "replay", "pump", "minimal")
    return core


def replay(core: str, samples: np.ndarray, model: Path | None = None, how: int = PUSH_SCORED, state: bytes = b"",
           update: bytes = b"", update_row: int = 0, channels: int = 0) -> Replay:
    with tempfile.TemporaryDirectory() as name:
        work = Path(name)
        (work / "job.bin").write_bytes(struct.pack("<3I", channels or samples.shape[1], how, update_row))
        (work / "samples.bin").write_bytes(samples.astype("<f4").tobytes())
        (work / "model.twm").write_bytes(model.read_bytes() if model else b"")
        (work / "update.twm").write_bytes(update)
        (work / "state.tws").write_bytes(state)
        said = cores.emulate(built(core), "replay", cwd=work)

        packets = []
        rest = (work / "events.bin").read_bytes()
        while rest:
            packets.append(rest[1:1 + rest[0]])
            rest = rest[1 + rest[0]:]
        slot = (work / "saved.tws").read_bytes()
        length = int.from_bytes(slot[10:14], "little")
        return Replay(said, np.fromfile(work / "results.bin", RESULT), packets[::2], packets[1::2], slot[:length])
