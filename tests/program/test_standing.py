"""Alarms that stand, wear and health, and what the program learns or stores for them."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter
from scipy.stats import spearmanr

from firmware import ALARM, PUSH, replay
from program import json_lines, run, save, table

START, DAY = 1_767_571_200, 144
MONTHLY = ("--false-alarm-every", "30d")


def slow(rng: np.random.Generator, rows: int, memory: float) -> np.ndarray:
    keep = np.exp(-1 / memory)
    return np.asarray(lfilter([np.sqrt(1 - keep**2)], [1, -keep], rng.normal(size=rows)))


def pump(days: int, seed: int = 1) -> pd.DataFrame:
    """Ten minutes apart from midwinter on, in the open air."""
    rng, day = np.random.default_rng(seed), np.arange(days * DAY) / DAY
    load = 1 + 0.04 * slow(rng, len(day), 10)
    air = 8 - 9 * np.cos(day / 58) + 3 * np.sin(2 * np.pi * day) + 2.5 * slow(rng, len(day), 300)
    return pd.DataFrame({"time": START + 600 * np.arange(len(day)), "air": air,
                         "current": 12 * load + rng.normal(0, 0.1, len(day)),
                         "vibration": 2.2 * load * rng.lognormal(0, 0.08, len(day))})


def noise(rows: int, seed: int = 1, step: float = 60) -> pd.DataFrame:
    values = pd.DataFrame(np.random.default_rng(seed).normal(20, 1, (rows, 3)), columns=list("abc"))
    return values.assign(time=START + step * np.arange(rows))


def fit(folder: Path, rows: pd.DataFrame, *options: object) -> tuple[str, Path]:
    run("fit", save(folder / "train.csv", rows), "-o", folder / "m.twm", *options)
    return "--model", folder / "m.twm"


def pages(folder: Path, rows: pd.DataFrame, *options: object) -> list[tuple[int, str, str]]:
    events = json_lines("watch", save(folder / "rows.csv", rows), *options)
    return [(e["row"], e["channels"][0]["name"], e["channels"][0]["symptom"]) for e in events if e["event"] == "open"]


@pytest.mark.parametrize("with_model", [True, False])
@pytest.mark.parametrize("rate", ["30d", "365d"])
@pytest.mark.parametrize("days", [60, 180])
def test_a_pump_that_wears_is_in_alarm_before_its_vibration_doubles(tmp_path: Path, days: int, rate: str,
                                                                    with_model: bool) -> None:
    rows = pump(60 + days)
    worn = np.interp(np.arange(len(rows)), [60 * DAY, len(rows)], [1, 5])
    rows["vibration"] *= worn
    model = fit(tmp_path, rows[:30 * DAY]) if with_model else ()
    first = 30 * DAY if with_model else 0
    scores = table("score", save(tmp_path / "rows.csv", rows[first:]), "--false-alarm-every", rate, *model,
                   "--channel-health")
    worn = worn[first:]
    assert scores["alarm"][worn >= 1.75].all()
    assert scores["alarm"][worn == 1].mean() < 0.02
    assert spearmanr(scores["health"][worn > 1], worn[worn > 1])[0] < -0.95
    assert scores["health_vibration"].iloc[-1] < 20 and scores["health_air"].iloc[-1] == 100


def test_a_year_of_seasons_is_no_wear_unless_the_user_anchors_the_channel(tmp_path: Path) -> None:
    rows = pump(365)
    model = fit(tmp_path, rows[:30 * DAY])
    assert json.loads(run("inspect", model[1], "--json").stdout)["healthy_behaviour"]["wandering"] == ["air"]

    def worn(later: pd.DataFrame, *options: object) -> set[str]:
        return {name for _, name, symptom in pages(tmp_path, later, *MONTHLY, *options) if symptom == "wear"}

    assert worn(rows[30 * DAY:], *model) == set()
    assert worn(rows[30 * DAY:], *model, "--anchored", "air") == {"air"}
    assert worn(rows[30 * DAY:], *fit(tmp_path, rows[:30 * DAY], "--anchored", "air")) == {"air"}
    creeping = noise(40_000).assign(b=lambda frame: frame["b"] + np.maximum(0, frame.index - 5000) / 5000)
    assert worn(creeping[5000:], *fit(tmp_path, creeping[:5000])) == {"b"}
    assert worn(creeping[5000:], *fit(tmp_path, creeping[:5000], "--wandering", "b")) == set()
    assert "no channel 'd'" in run("watch", tmp_path / "rows.csv", "--anchored", "d", status=1).stderr


def test_a_machine_that_boots_in_another_season_is_quiet_and_one_that_boots_broken_is_not(tmp_path: Path) -> None:
    rows = pump(200)
    model = fit(tmp_path, rows[:30 * DAY])
    summer = rows[180 * DAY:185 * DAY]
    assert pages(tmp_path, summer, *MONTHLY, *model) == []
    for broken in summer.assign(vibration=1.4 * summer["vibration"]), summer.assign(air=-127):
        assert table("score", save(tmp_path / "rows.csv", broken), *MONTHLY, *model)["alarm"][300:].all()


def test_a_repair_closes_the_alarm_of_wear_and_raises_none(tmp_path: Path) -> None:
    rows = noise(30_000)
    rows.loc[5000:24_999, "b"] += np.linspace(0, 20, 20_000)
    events = json_lines("watch", save(tmp_path / "rows.csv", rows[5000:]), *MONTHLY, *fit(tmp_path, rows[:5000]))
    assert [event["event"] for event in events if event["row"] > 20_000] == ["close"]
    assert events[-1]["ending"] == "recovered" and events[-1]["row"] < 20_150


@pytest.mark.parametrize("code, rows", [(9.9e37, [0]), (65535, range(0, 3000, 50)), (-127, range(100, 250))])
def test_fit_leaves_error_codes_out_and_names_them(tmp_path: Path, code: float, rows: list[int]) -> None:
    training, trial = noise(3000), noise(500, 2)
    training.loc[rows, "b"] = code
    trial.loc[399, "b"] += 20
    model = fit(tmp_path, training)
    (named,) = json.loads(run("inspect", model[1], "--json").stdout)["healthy_behaviour"]["error_codes"]
    assert float(named.split()[0]) == code and f"in b ({len(rows)} row" in named
    assert pages(tmp_path, trial, *MONTHLY, *model) == [(400, "b", "level")]


def test_a_model_keeps_its_alarm_options_and_they_reach_firmware(tmp_path: Path) -> None:
    model = fit(tmp_path, noise(3000), "--on-delay", 3, "--accept-after", "2h")
    rows = noise(1000, 2)
    rows.loc[499:, "a"] += 30
    opened, closed = json_lines("watch", save(tmp_path / "rows.csv", rows), *model)
    assert (opened["row"], closed["row"], closed["ending"]) == (503, 623, "new_normal")
    phases = replay("m4f", rows[list("abc")].to_numpy(), model[1], PUSH).rows["phase"]
    assert list(np.flatnonzero(phases == ALARM) + 1) == list(range(503, 623))
    assert json_lines("watch", tmp_path / "rows.csv", *model, "--accept-after", 200)[1]["row"] == 703
    untimed = save(tmp_path / "untimed.csv", rows.drop(columns="time"))
    assert "--accept-after needs the time" in run("watch", untimed, "--accept-after", "2h", status=2).stderr


@pytest.mark.parametrize("spacing", [[1] * 20 + [300] * 5980, [3600] * 20 + [10] * 5980, ([0.01] * 99 + [6000]) * 60,
                                     list(np.random.default_rng(1).exponential(60, 6000))])
def test_the_sample_period_is_the_mean_of_the_recent_rows(tmp_path: Path, spacing: list[float]) -> None:
    rows = noise(6000).assign(time=START + np.cumsum(spacing))
    rows.loc[5950, "b"] += 60
    *_, (row, _, _) = pages(tmp_path, rows, *MONTHLY)
    assert row == 5951
    state = tmp_path / "s.tws"
    run("watch", tmp_path / "rows.csv", "--state", state)
    period = json.loads(run("inspect", state, "--json").stdout)["sample_period"]
    assert period == pytest.approx(np.mean(spacing[-1000:]), rel=0.15)


def test_a_gap_in_a_recording_is_a_notice_and_an_empty_channel_a_page(tmp_path: Path) -> None:
    rows = noise(3000).drop(range(1000, 1120))
    rows.loc[2000:, "c"] = np.nan
    done = run("watch", save(tmp_path / "rows.csv", rows), *MONTHLY, "--format", "text")
    assert "nothing was watched in the 2 hours before" in done.stderr and "still in alarm" in done.stderr
    assert done.stdout.endswith("ALARM 1: a lasting fault\n    c has stopped reporting\n")


def test_a_merged_state_takes_nothing_from_a_channel_that_one_never_saw(tmp_path: Path) -> None:
    seen, unseen = noise(5000).assign(b=lambda frame: frame["b"] + 1000), noise(5000, 2).assign(b=None)
    for name, rows in ("1", seen), ("2", unseen):
        run("watch", save(tmp_path / "rows.csv", rows), "--state", tmp_path / f"{name}.tws", "--channels", "a,b,c")
    run("merge", tmp_path / "1.tws", tmp_path / "2.tws", "-o", tmp_path / "m.twm")
    trial = noise(2000, 3).assign(b=lambda frame: frame["b"] + 1000)
    trial.loc[1499, "b"] += 25
    assert pages(tmp_path, trial, *MONTHLY, "--model", tmp_path / "m.twm") == [(1500, "b", "level")]
