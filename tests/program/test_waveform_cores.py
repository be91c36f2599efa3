"""Waveforms on every emulated core, against the desktop program."""

import json
import re
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pytest
from firmware import ALARM, CORES, PUSH_WAVEFORMS, built, cores, footprint, replay
from program import json_lines, run, table

KB = 1024
WINDOW = 1024


@pytest.fixture(scope="module")
def folder(tmp_path_factory: pytest.TempPathFactory) -> Path:
    work = tmp_path_factory.mktemp("motor")
    footprint.waveforms.fit(work)
    faults = ["--fault", "imbalance,at=5000,for=3000", "--fault", "inner-race,at=48000,for=20000"]
    (work / "trial.csv").write_text(run("simulate", "motor", "--rows", 60 * WINDOW, *faults).stdout)
    return work


def outline(events: list[dict[str, Any]], samples_in_row: int) -> list[object]:
    return [(event["event"], event["row"] * samples_in_row, [cause["name"] for cause in event["channels"]])
            for event in events if event["event"] != "finding"]


@pytest.mark.parametrize("core", CORES)
def test_every_core_gives_the_desktops_episodes(core: str, folder: Path) -> None:
    model, trial = folder / "model.twm", folder / "trial.csv"
    expected = json_lines("watch", trial, "--model", model)
    assert [event["event"] for event in expected] == ["open", "close", "open", "finding"]
    desktop = table("score", trial, "--model", model, "--readings")

    frames = pd.read_csv(trial).to_numpy()
    blocks = np.hstack([frames[:, :3].reshape(-1, 3 * 64), frames[63::64, 3:5]])
    device = replay(core, blocks, model, PUSH_WAVEFORMS, channels=desktop.columns.size - 7)
    windows = device.rows[WINDOW // 64 - 1::WINDOW // 64]
    np.testing.assert_array_equal(windows["phase"] == ALARM, desktop["alarm"] == 1)
    np.testing.assert_allclose(windows["radius"], desktop["x.inner_race"], rtol=1e-3)
    assert windows["rarity"].nonzero()[0][0] + 1 == expected[-1]["row"] // WINDOW

    packets = "".join(packet.hex() + "\n" for packet in device.events)
    events = [json.loads(line) for line in run("decode", "-", "--model", model, stdin=packets).stdout.splitlines()]
    assert outline(events, WINDOW) == outline(expected, 1)
    assert events[0]["channels"][0]["observed"] == pytest.approx(expected[0]["channels"][0]["observed"], rel=1e-3)


def test_the_example_names_its_fault_in_64_kb() -> None:
    cores.build(built("m4f"), "vibration")
    assert re.fullmatch(r"window [45]: ALARM 1, .*\n  [xyz]\.outer_race at \d+ Hz is \d+ times .*\nend .*\n",
                        cores.emulate("m4f", "vibration"))
    ram = sum(size for size, kind, name in cores.symbols("m4f", "vibration") if kind in "bBdD" and "flash" not in name)
    assert 50 * KB < ram < 63 * KB  # The stack takes the last.


def test_three_axes_keep_their_budget(tmp_path: Path) -> None:
    cost = footprint.measure_waveforms(built("m4f"), tmp_path)
    assert 0 < cost.mean_instructions <= 150 and cost.ram + cost.stack <= 64 * KB and 0 < cost.stack < KB, cost
