"""Machines that cycle, keep hours, switch modes and count, as the program sees them."""

import json
import re
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter

from firmware import ALARM, PUSH, replay
from program import json_lines, run, save, table

MONTHLY = ("--false-alarm-every", "30d")


def machine(name: str, *options: object) -> pd.DataFrame:
    return table("simulate", name, *options)


def opened(path: Path, *options: object) -> list[dict[str, Any]]:
    return [event for event in json_lines("watch", path, *MONTHLY, *options) if event["event"] == "open"]


@pytest.mark.parametrize("fitted", [False, True])
@pytest.mark.parametrize("name, rows, fault, words", [
    ("fridge", 30_000, "short-cycles,at=19d", r"\w"),
    ("fridge", 30_000, "long-runs,at=19d", r"\w"),
    ("office", 12_000, "closed,at=36d", r"is low for \d\d:00 on a working day"),
    ("office", 12_000, "moved-job,at=33d,for=24h", r"power .* \d\d:00 at the weekend"),
    ("fan", 300_000, "wrong-vibration,at=14d", "for what the other channels read"),
    ("heater", 300_000, "erratic,at=16d", "for what the other channels read"),
    ("meters", 10_000, "water-high,at=6d", "the rate of water_today"),
    ("meters", 10_000, "pulses-stall,at=6d", "the rate of pulses"),
    ("wind", 10_000, "vane-stuck,at=6d", "direction is stuck"),
])
def test_a_fault_is_paged_in_plain_words(tmp_path: Path, name: str, rows: int, fault: str, words: str,
                                         fitted: bool) -> None:
    recording = machine(name, "--rows", rows, "--fault", fault)
    faulty = np.flatnonzero(recording.pop("truth").astype(str) != "0")
    learnt = faulty[0] * 9 // 10
    model: list[object] = []
    if fitted:
        run("fit", save(tmp_path / "train.csv", recording[:learnt]), "-o", tmp_path / "m.twm")
        model = ["--model", tmp_path / "m.twm"]
    first = learnt if fitted else 0
    text = run("watch", save(tmp_path / "rows.csv", recording[first:faulty[-1] + 1]), *MONTHLY, *model,
               "--format", "text").stdout
    pages = [(first + int(row) - 1, cause) for row, cause in re.findall(r"\(row (\d+)\)  ALARM.*\n(.*)", text)]
    assert sum(learnt <= row < faulty[0] for row, _ in pages) <= 1
    causes = [cause for row, cause in pages if row >= faulty[0]]
    assert 1 <= len(causes) <= 4 and re.search(words, causes[0]), causes


@pytest.mark.parametrize("fitted", [False, True])
def test_a_job_that_did_not_run_is_paged_when_its_hour_ends(tmp_path: Path, fitted: bool) -> None:
    times = pd.date_range("2026-01-05", periods=31 * 288, freq="5min")
    runs = (times.hour == 2) & (times.minute < 25) & (times < "2026-02-04")
    rows = pd.DataFrame({"time": times, "load": np.random.default_rng(3).normal(10, 1, len(times)) + 20 * runs})
    model: list[object] = []
    if fitted:
        run("fit", save(tmp_path / "train.csv", rows[:28 * 288]), "-o", tmp_path / "m.twm")
        rows, model = rows[28 * 288:], ["--model", tmp_path / "m.twm"]
    text = run("watch", save(tmp_path / "rows.csv", rows), *MONTHLY, *model, "--format", "text").stdout
    assert re.search(r"2026-02-04.03:.*ALARM.*\n +load was low over the hour from 02:00 on a working day", text)


def watched(tmp_path: Path, rows: pd.DataFrame, learnt: int, fitted: bool) -> list[tuple[int, dict[str, Any]]]:
    """The row, from 0, and the first cause of each page after the rows that are `learnt`."""
    first, model = 0, []
    if fitted:
        run("fit", save(tmp_path / "train.csv", rows[:learnt]), "-o", tmp_path / "m.twm")
        first, model = learnt, ["--model", tmp_path / "m.twm"]
    pages = opened(save(tmp_path / "rows.csv", rows[first:]), *model)
    return [(first + page["row"] - 1, page["channels"][0]) for page in pages if first + page["row"] > learnt]


def workshop(days: int) -> pd.DataFrame:
    """Its load is high and unsteady from about 06:00 to 16:00 on working days."""
    rng = np.random.default_rng(5)
    times = pd.date_range("2026-01-05", periods=days * 288, freq="5min")
    hours = (times.hour + times.minute / 60).to_numpy()
    works = (times.dayofweek < 5) & (hours > np.repeat(rng.normal(6, 0.2, days), 288)) & (hours < 16)
    load = rng.normal(3, 0.3, len(times)) + works * np.repeat(rng.normal(50, 7, len(times) // 6), 6)
    return pd.DataFrame({"time": times, "load": load})


@pytest.mark.parametrize("fitted", [False, True])
def test_a_shift_that_does_not_start_is_paged_that_morning(tmp_path: Path, fitted: bool) -> None:
    rows, midnight = workshop(45), 44 * 288
    rows.loc[midnight:, "load"] = np.random.default_rng(6).normal(3, 0.3, 288)
    ((row, cause),) = watched(tmp_path, rows, 28 * 288, fitted)
    assert 6 * 12 <= row - midnight <= 11 * 12 and (cause["symptom"], cause["direction"]) == ("hour", "low")


@pytest.mark.parametrize("fitted", [False, True])
def test_a_small_load_left_on_is_paged_that_night(tmp_path: Path, fitted: bool) -> None:
    rows, evening = workshop(46), 44 * 288 + 20 * 12
    rows.loc[evening:evening + 9 * 12, "load"] += 7
    ((row, cause),) = watched(tmp_path, rows, 28 * 288, fitted)
    assert 0 <= row - evening <= 8 * 12 and (cause["symptom"], cause["direction"]) == ("hour", "high")


@pytest.mark.parametrize("every, minutes", [(1, 90), (7, 30)])
def test_a_model_knows_a_job_from_its_first_day(tmp_path: Path, every: int, minutes: int) -> None:
    rng = np.random.default_rng(7)
    times = pd.date_range("2026-01-05", periods=50 * 288, freq="5min")
    since = (np.arange(len(times)) * 5 - 120) % (every * 1440)
    load = rng.normal(5, 1, len(times)) + (since < minutes) * rng.normal(80, 5, len(times))
    assert watched(tmp_path, pd.DataFrame({"time": times, "load": load}), 28 * 288, True) == []


@pytest.mark.parametrize("seed", range(8))
def test_a_model_may_start_at_full_load_after_a_weekend(tmp_path: Path, seed: int) -> None:
    rng, learnt, count = np.random.default_rng(seed), 28 * 1440, 29 * 1440
    times = pd.date_range("2026-01-05", periods=count, freq="1min")
    speed = np.repeat(rng.choice([0, 0.5, 0.75, 1], count // 120), 120) * (times.dayofweek < 5)
    speed[learnt:learnt + 120] = 1
    rows = pd.DataFrame({"time": times, "speed": np.round(2900 * speed * rng.normal(1, 0.002, count)),
                         "power": 0.05 + 11 * speed**3 * rng.normal(1, 0.02, count),
                         "pressure": 1 + 4 * speed**2 + rng.normal(0, 0.03, count)})
    assert watched(tmp_path, rows, learnt, True) == []


@pytest.mark.parametrize("seed", range(3))
def test_a_model_of_a_switching_machine_may_start_in_another_season(tmp_path: Path, seed: int) -> None:
    rng, learnt, count = np.random.default_rng(seed), 28 * 1440, 31 * 1440
    air = 5 + lfilter([0.05], [1, -0.9997], rng.normal(size=count)) + rng.normal(0, 0.05, count)
    air[learnt:] += 9
    rows = pd.DataFrame({"time": pd.date_range("2026-01-05", periods=count, freq="1min"), "air": air,
                         "power": np.repeat(rng.choice([0, 5], count // 120), 120) + rng.normal(0, 0.05, count)})
    assert watched(tmp_path, rows, learnt, True) == []


def test_channels_that_move_together_hide_no_spike_in_another(tmp_path: Path) -> None:
    rng = np.random.default_rng(8)
    rows = rng.normal(size=(100_000, 8))
    rows[:, :6] += rng.standard_t(2, (len(rows), 1))
    rows[-10, 7] = 8
    last = [event for event in json_lines("watch", save(tmp_path / "rows.csv", rows)) if event["event"] == "open"][-1]
    assert (last["row"], last["channels"][0]["name"]) == (len(rows) - 9, "s7")


def test_less_than_one_step_of_a_coarse_sensor_is_no_drift(tmp_path: Path) -> None:
    rng = np.random.default_rng(9)
    reading = np.r_[np.full(600, 0.17), 0.17 - 0.01 * (rng.random(40_000) < np.linspace(0, 0.1, 40_000))]
    told = run("watch", save(tmp_path / "rows.csv", pd.DataFrame({"chlorine": reading})), "--format", "text").stderr
    assert "warmed up" in told and "slow drift" not in told


@pytest.mark.parametrize("first", [(0, 0, 0, 0), (0, 1, 0, 0)])
def test_readings_that_no_float_holds_are_judged_as_those_that_one_does(tmp_path: Path, first: tuple[int, ...]) -> None:
    steps = np.r_[first, np.zeros(600), np.random.default_rng(10).random(5000) < 0.02]
    exact, inexact = (table("score", save(tmp_path / "rows.csv", pd.DataFrame({"volts": rest + steps / 64})))["alarm"]
                      for rest in (3.25, 3.3))
    assert list(inexact) == list(exact)


def test_showers_become_routine(tmp_path: Path) -> None:
    rng, count = np.random.default_rng(11), 240 * 288
    rain = np.zeros(count)
    for start in rng.choice(count - 48, 80):
        length = rng.integers(3, 48)
        rain[start:start + length] += rng.gamma(0.7, 0.6, length)
    times = pd.date_range("2026-01-05", periods=count, freq="5min")
    rows = pd.DataFrame({"time": times, "rain": np.round(rain * 5) / 5})
    pages = watched(tmp_path, rows, 30 * 288, False)
    assert len(pages) <= 14 and all(cause["symptom"] != "relation" for _, cause in pages)


def daily_job(zone: str) -> pd.DataFrame:
    """Times in UTC through the start of summer time, of a job at 06:00 on the wall's clock."""
    times = pd.date_range("2026-02-20", "2026-04-05", freq="5min", tz="UTC")
    wall = times.tz_convert(zone)
    load = np.random.default_rng(1).normal(10, 1, len(times)) + 60 * ((wall.hour == 6) & (wall.minute < 30))
    return pd.DataFrame({"time": times.astype("int64") // 10**9, "load": load})


def test_hours_are_local_through_daylight_saving(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    rows = daily_job("Europe/Berlin")
    path, learnt = save(tmp_path / "rows.csv", rows), 30 * 288
    monkeypatch.setenv("TZ", "UTC")
    assert any(event["row"] > learnt for event in opened(path))
    monkeypatch.setenv("TZ", "Europe/Berlin")
    assert not any(event["row"] > learnt for event in opened(path))
    run("fit", save(tmp_path / "train.csv", rows[:learnt]), "-o", tmp_path / "m.twm")
    monkeypatch.setenv("TZ", "Asia/Tokyo")
    assert opened(save(tmp_path / "rest.csv", rows[learnt:]), "--model", tmp_path / "m.twm") == []
    monkeypatch.setenv("TZ", "Mars/Olympus")
    assert "time zone 'Mars/Olympus' is not known" in run("watch", path, status=1).stderr


def test_a_rate_is_by_the_clock(tmp_path: Path) -> None:
    rng = np.random.default_rng(2)
    seconds = 1_767_571_200 + rng.integers(20, 200, 6000).cumsum()
    seconds[5000:] += 500
    used = np.diff(seconds, prepend=seconds[0]) * rng.normal(0.01, 0.0005, 6000)
    used[5500:] *= 2
    path = save(tmp_path / "rows.csv", pd.DataFrame({"time": seconds, "volume": 4e6 + used.cumsum()}))
    (event,) = [event for event in opened(path) if event["row"] > 1000]
    (cause,) = event["channels"]
    assert (event["row"], cause["watched_by"]) == (5501, "rate")
    assert cause["observed"] == pytest.approx(2 * cause["expected"], rel=0.2)


def test_fit_names_counters_and_angles(tmp_path: Path) -> None:
    rows = machine("meters").drop(columns="truth").assign(direction=machine("wind")["direction"])
    fitted = json.loads(run("fit", save(tmp_path / "rows.csv", rows), "-o", tmp_path / "m.twm", "--json").stdout)
    assert fitted["healthy_behaviour"]["counters"] == ["energy_total", "water_today", "pulses"]
    assert fitted["healthy_behaviour"]["angles"] == ["direction"]


@pytest.mark.parametrize("core", ["m0", "m4f"])
def test_firmware_with_no_clock_keeps_the_desktops_routine(tmp_path: Path, core: str) -> None:
    rows = machine("fridge", "--rows", 19_000, "--fault", "long-runs,at=18000,for=500").drop(columns=["time", "truth"])
    rows = rows.astype("float32").astype("float64")
    run("fit", save(tmp_path / "train.csv", rows[:17_000]), "-o", tmp_path / "m.twm", "--sample-period", "1m")
    desktop = table("score", save(tmp_path / "rows.csv", rows[17_000:]), "--model", tmp_path / "m.twm")["alarm"] == 1
    assert desktop[1000:1500].any() and not desktop[:1000].any()
    device = replay(core, rows[17_000:].to_numpy(), tmp_path / "m.twm", PUSH).rows["phase"] == ALARM
    assert list(device) == list(desktop)


def test_chance_alarms_excuse_no_fault_of_their_size(tmp_path: Path) -> None:
    rows = np.random.default_rng(4).normal(size=(400_000, 1))
    events = json_lines("watch", save(tmp_path / "rows.csv", rows), "--false-alarm-rate", 1e-4)
    assert 15 <= sum(event["event"] == "open" and event["row"] > 100_000 for event in events) <= 60
