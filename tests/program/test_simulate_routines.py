"""Simulated machines that have a routine, against what their physics and timetables imply."""

import numpy as np
import pandas as pd
import pytest

from program import table

FAULTS = {
    "fridge": "stopped long-runs short-cycles",
    "office": "left-on closed missed-job moved-job night-load",
    "fan": "wrong-power wrong-vibration",
    "heater": "seized erratic",
    "meters": "energy-high energy-stall water-high water-stall pulses-high pulses-stall",
    "wind": "vane-offset vane-stuck",
}


def simulate(*words: object) -> pd.DataFrame:
    """Indexed by the time as it is written, whatever its zone."""
    rows = table("simulate", *words)
    return rows.set_index(pd.to_datetime(rows.pop("time").str[:19]))


def faulty(scenario: str, fault: str) -> pd.DataFrame:
    return simulate(scenario, "--fault", fault).query("truth == 1")


def run_lengths(on: pd.Series) -> np.ndarray:
    return np.diff(np.flatnonzero(np.diff(on.astype(int), prepend=0, append=0)))[::2]


def turn(degrees: pd.Series) -> pd.Series:
    return (degrees + 180) % 360 - 180


@pytest.mark.parametrize("scenario", FAULTS)
def test_a_machine_is_healthy_until_its_fault_begins(scenario: str) -> None:
    healthy = simulate(scenario)
    assert not healthy.truth.any() and healthy.notna().all().all()
    assert not healthy.equals(simulate(scenario, "--seed", 2))
    for fault in FAULTS[scenario].split():
        rows = simulate(scenario, "--fault", f"{fault},at=2001,for=400")
        assert list(np.flatnonzero(rows.truth)) == list(range(2000, 2400))
        assert rows[:2000].equals(healthy[:2000])
        assert not rows[2000:2400].assign(truth=0).equals(healthy[2000:2400])


@pytest.mark.parametrize("scenario", FAULTS)
@pytest.mark.parametrize("period", ["1ms", "30d"])
def test_any_period_gives_finite_values(scenario: str, period: str) -> None:
    assert np.isfinite(simulate(scenario, "--period", period, "--rows", 200, "--gaps", 0.1)).all().all()


@pytest.mark.parametrize("period", ["10s", "1m", "17m"])
def test_the_fridge_removes_the_heat_that_leaks_in(period: str) -> None:
    rows = simulate("fridge", "--period", period)
    assert rows.cabinet_temp.between(2.7, 5.3).all()
    leak = (rows.room_temp - rows.cabinet_temp).mean() / 12_600
    assert (rows.power > 50).mean() == pytest.approx(leak / 0.004, abs=0.015)


def test_the_fridge_s_faults_change_its_cycle() -> None:
    usual = run_lengths(simulate("fridge").power > 50)
    assert np.median(usual) == pytest.approx(13, abs=1)
    stopped = faulty("fridge", "stopped")
    assert stopped.power.max() < 5 and stopped.cabinet_temp.max() > 15
    assert np.median(run_lengths(faulty("fridge", "long-runs,for=2d").power > 50)) > 3 * usual.max()
    starts = len(run_lengths(faulty("fridge", "short-cycles,for=1d").power > 50))
    assert starts == pytest.approx(5 * len(usual) / 7, rel=0.2)


@pytest.mark.parametrize("start", ["2026-03-02T06:00:00Z", "2026-07-10T15:20:00+09:00", "1969-12-20T01:00:00"])
def test_the_office_keeps_the_hours_of_its_time_column(start: str) -> None:
    power = simulate("office", "--start", start).power
    day = power.between_time("09:30", "16:30")
    assert ((day > 30) == (day.index.dayofweek < 5)).all()
    assert power.between_time("02:00", "02:40").between(16, 20).all()
    assert power.between_time("18:30", "01:55").max() < 7 and power.between_time("02:45", "07:40").max() < 7


@pytest.mark.parametrize("fault, noon, evening, night", [
    ("left-on", 38, 24, 36), ("closed", 6, 6, 18), ("missed-job", 38, 6, 6), ("moved-job", 38, 18, 6),
    ("night-load", 39.5, 7.5, 19.5)])
def test_the_office_s_faults_change_its_day(fault: str, noon: float, evening: float, night: float) -> None:
    power = faulty("office", fault).power
    means = [power.between_time(f"{hour}:00", f"{hour}:40").mean() for hour in (12, 22, 2)]
    assert means == pytest.approx([noon, evening, night], rel=0.1)


def settled_modes(rows: pd.DataFrame) -> pd.DataFrame:
    return rows[rows["mode"].rolling(12).std() < 1e-3].groupby("mode").median()


def test_the_fan_obeys_the_cube_law_and_resonates() -> None:
    rows = simulate("fan")
    modes = settled_modes(rows)
    load = modes.power - modes.power[0]
    assert list(load / load[3]) == pytest.approx(list((modes.speed / modes.speed[3]) ** 3), abs=0.01)
    assert modes.vibration.idxmax() == 2
    assert rows.power[(rows["mode"] == 1) & (rows["mode"].shift() == 0)].min() > 1.2 * modes.power[1]


@pytest.mark.parametrize("channel", ["power", "vibration"])
def test_a_wrong_reading_of_the_fan_is_another_mode_s(channel: str) -> None:
    usual, wrong = settled_modes(simulate("fan")), settled_modes(faulty("fan", f"wrong-{channel},for=10h"))
    assert list(wrong[channel]) == pytest.approx(list(usual[channel][[2, 3, 0, 1]]), rel=0.02)
    assert list(wrong.speed) == pytest.approx(list(usual.speed), rel=0.01)


def test_the_heater_follows_its_valve_after_a_minute_until_it_fails() -> None:
    rows = simulate("heater")
    assert 5 * np.argmax([rows.outlet_temp.diff().corr(rows.valve.diff().shift(lag)) for lag in range(40)]) == 60
    assert rows.outlet_temp.corr(rows.valve.shift(13)) > 0.97
    seized, erratic = (faulty("heater", f"{fault},for=6h")[24:] for fault in ("seized", "erratic"))
    assert seized.outlet_temp.std() < 0.5 and seized.valve.std() > 15
    assert abs(erratic.outlet_temp.corr(erratic.valve.shift(13))) < 0.3
    assert erratic.outlet_temp.std() == pytest.approx(rows.outlet_temp.std(), rel=0.2)


def test_meters_rise_reset_and_wrap() -> None:
    rows = simulate("meters")
    steps = rows.diff()[1:]
    assert (steps.energy_total > 0).all() and steps.energy_total.mean() * 60 == pytest.approx(12, rel=0.03)
    assert list(steps.index[steps.water_today <= 0]) == list(pd.date_range("2026-03-03", periods=7))
    assert (rows.water_today.at_time("00:00") == 0).all()
    assert rows.pulses.between(0, 65_535).all() and (steps.pulses < 0).sum() == 6
    assert (steps.pulses % 65_536).between(10, 100).all()


@pytest.mark.parametrize("place, meter", enumerate(["energy", "water", "pulses"]))
@pytest.mark.parametrize("fault, factor", [("high", 5), ("stall", 0)])
def test_a_meter_s_fault_changes_only_its_own_rate(place: int, meter: str, fault: str, factor: int) -> None:
    rows = faulty("meters", f"{meter}-{fault},at=1d")
    usual = simulate("meters").loc[rows.index]
    counted, expected = ((each.iloc[:, :3].diff() % 65_536).sum().to_numpy() for each in (rows, usual))
    assert counted / expected == pytest.approx(np.where(np.arange(3) == place, factor, 1), abs=0.01)


def test_the_vanes_wrap_and_agree_until_one_fails() -> None:
    rows, offset, stuck = simulate("wind"), faulty("wind", "vane-offset"), faulty("wind", "vane-stuck")
    assert (rows.direction.min(), rows.direction.max()) == (0, 359)
    assert (rows.direction.diff().abs() > 300).sum() > 100 and turn(rows.direction.diff()).abs().max() < 30
    assert turn(rows.direction - rows.lower_direction).abs().max() < 30
    assert (turn(offset.direction - rows.direction[offset.index]) == 90).all() and offset.direction.max() < 360
    assert stuck.direction.nunique() == 1 and stuck.lower_direction.nunique() > 30
