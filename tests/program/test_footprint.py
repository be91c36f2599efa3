"""Flash, RAM, stack and instructions against their budgets. All four are exactly repeatable."""

from pathlib import Path

import numpy as np
import pytest

from firmware import footprint
from program import save, table

KB = 1024
# Flash, RAM, and mean and worst instructions per sample.
BUDGETS = {
    ("m0", "minimal"): (16 * KB, 2.5 * KB, 2000, 30000),
    ("m4f", "default"): (32 * KB, 32 * KB, 2000, 25000),
    ("m4f", "full"): (48 * KB, 34 * KB, 2000, 25000),
}


@pytest.mark.parametrize("core, profile", BUDGETS)
def test_within_budget(core: str, profile: str, tmp_path: Path) -> None:
    channels = footprint.PROFILES[profile]
    footprint.fit(profile, channels, tmp_path)
    cost = footprint.measure(core, profile, footprint.recordings.healthy(channels, 10000, seed=2), tmp_path)
    measured = (cost.flash, cost.ram, cost.mean_instructions, cost.max_instructions)
    assert all(0 < value <= budget for value, budget in zip(measured, BUDGETS[core, profile])), cost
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
