"""Flash, RAM, stack and instructions, which are all exactly repeatable, must not grow unnoticed."""

from pathlib import Path

import numpy as np
import pytest

from firmware import footprint
from program import save, table

KB = 1024
# Flash, RAM, and mean and worst instructions per sample. Each is the budget in docs/firmware.md where
# that is met, and otherwise a little above the measured cost.
CEILINGS = {
    ("m0", "minimal"): (40 * KB, 3.25 * KB, 2000, 80000),
    ("m4f", "default"): (56 * KB, 32 * KB, 2900, 58000),
    ("m4f", "full"): (74 * KB, 34 * KB, 2900, 61000),
}


@pytest.mark.parametrize("core, profile", CEILINGS)
def test_costs_stay_under_their_ceilings(core: str, profile: str, tmp_path: Path) -> None:
    channels = footprint.PROFILES[profile]
    footprint.fit(profile, channels, tmp_path)
    cost = footprint.measure(core, profile, footprint.recordings.healthy(channels, 10000, seed=2), tmp_path)
    measured = (cost.flash, cost.ram, cost.mean_instructions, cost.max_instructions)
    assert all(0 < value <= most for value, most in zip(measured, CEILINGS[core, profile])), cost
    assert 0 < cost.stack < KB


@pytest.mark.parametrize("core, profile", [("m0", "minimal"), ("m4f", "default")])
def test_the_measured_image_does_the_whole_job(core: str, profile: str, tmp_path: Path) -> None:
    channels = footprint.PROFILES[profile]
    model = footprint.fit(profile, channels, tmp_path)
    rows = np.array(footprint.recordings.healthy(channels, 1500, seed=7), "float32").astype("float64")
    rows[1000:1020, 1] *= 2
    footprint.build(core, profile, model)
    desktop = table("score", save(tmp_path / "rows.csv", rows), "--model", model)["alarm"] == 1
    assert desktop[1000:1020].all()
    assert footprint.run(core, profile, rows.tolist(), tmp_path).alarms == desktop.tolist()
