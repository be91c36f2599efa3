"""Files that each version of the format wrote, which every later version must open whole. Never write them again."""

import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from format_1 import BROKEN_LINK, DIP, SPIKE, STORED, readings, timed, trial
from mqtt_rig import rig_in
from program import json_lines, run, save, table

VERDICTS = json.loads((STORED / "verdicts.json").read_text())


@pytest.mark.parametrize("name", VERDICTS)
def test_a_stored_file_gives_the_verdicts_that_it_gave_when_it_was_written(tmp_path: Path, name: str) -> None:
    options = ["--model", STORED / name] if name.endswith(".twm") else ["--state", shutil.copy(STORED / name, tmp_path)]
    if name == "fitted.tws":
        options += ["--model", STORED / "series.twm"]
    scores = table("score", save(tmp_path / "trial.csv", trial()), *options, "--false-alarm-rate", 1e-5)
    assert scores["rarity"].notna().all()
    assert list(np.flatnonzero(np.diff(scores["alarm"], prepend=0) == 1) + 1) == VERDICTS[name]["opens"]
    rarities = scores["rarity"][[SPIKE - 1, BROKEN_LINK - 1, DIP - 1]]
    assert list(rarities) == pytest.approx(VERDICTS[name]["rarity"], rel=0.2, abs=0.2)


@pytest.mark.parametrize("state, model, rows", [("fitted.tws", "series.twm", 1000), ("unfitted.tws", None, 5000)])
def test_a_stored_state_goes_on_watching(tmp_path: Path, state: str, model: str | None, rows: int) -> None:
    assert json.loads(run("inspect", STORED / state, "--json").stdout)["rows"] == rows
    new = readings(9, 100)
    new.loc[4, ["a", "b"]] = 1.5, -3
    options = ("--state", shutil.copy(STORED / state, tmp_path), *(("--model", STORED / model) if model else ()))
    events = json_lines("watch", save(tmp_path / "new.csv", new), *options)
    assert [(event["row"], event["channels"][0]["symptom"]) for event in events if event["event"] == "open"] == [
        (rows + 5, "relation")
    ]


def test_a_stored_model_keeps_its_modes_classes_and_regression(tmp_path: Path) -> None:
    model = json.loads(run("inspect", STORED / "rows.twm", "--json").stdout)
    assert (model["features"], model["rows"], model["target"]) == ("rows", 3000, "y")
    probes = save(tmp_path / "probes.csv", pd.DataFrame({"a": [0, 15, 0], "b": [0, 30, 0], "c": [1e6, 1e6, 1e6 - 15]}))
    scores = table("score", probes, "--model", STORED / "rows.twm", "--frozen")
    assert list(scores["class"][1:]) == ["surge", "drop"]
    assert scores["rarity"][0] < 1 and (scores["rarity"][1:] > 4).all()
    assert scores["prediction"][1] == pytest.approx(45, rel=0.1)


def test_a_stored_encoder_names_its_classes(tmp_path: Path) -> None:
    scores = table("score", save(tmp_path / "trial.csv", trial()), "--model", STORED / "encoder.twm")
    assert list(scores["class"][[SPIKE - 1, DIP - 1]]) == ["surge", "drop"]


def test_a_stored_episode_is_still_open_and_closes(tmp_path: Path) -> None:
    state = shutil.copy(STORED / "in_alarm.tws", tmp_path)
    described = json.loads(run("inspect", state, "--json").stdout)
    assert described["phase"] == "alarm"
    (closed,) = json_lines("watch", save(tmp_path / "new.csv", timed(readings(7, 50), 3010)), "--state", state)
    assert (closed["event"], closed["episode"], closed["ending"]) == ("close", described["episodes"], "recovered")
    assert closed["opened"] == "2026-01-07T02:00:00Z"
    assert closed["channels"][0]["name"] == "c"


def test_a_stored_flash_slot_opens_on_the_desktop(tmp_path: Path) -> None:
    flash = (STORED / "flash.bin").read_bytes()
    (tmp_path / "slot.tws").write_bytes(flash[len(flash) // 2:])
    events = json_lines("watch", save(tmp_path / "trial.csv", trial()), "--model", STORED / "minimal.twm",
                        "--state", tmp_path / "slot.tws", "--false-alarm-rate", 1e-5)
    assert [event["row"] for event in events if event["event"] == "open"] == [2000 + SPIKE, 2000 + DIP]


@pytest.mark.parametrize("name", ["short_event.bin", "event.bin"])
def test_a_stored_radio_packet_is_decoded(name: str) -> None:
    (event,) = json_lines("decode", STORED / name, "--model", STORED / "minimal.twm")
    cause = event["channels"][0]
    assert (event["event"], event["row"], cause["name"], cause["direction"]) == ("open", 2001, "c", "low")
    assert cause["observed"] == pytest.approx(1e6 - 15, abs=0.1)


def test_a_stored_gateway_folder_goes_on_with_its_journal(tmp_path: Path) -> None:
    """It was killed after 700 samples, of which the last 40 are in the journal alone."""
    shutil.copytree(STORED / "gateway", tmp_path / "state")
    with rig_in(tmp_path) as rig:
        gateway = rig.gateway()
        rig.client.wait_for_status("plant/pump", "normal")
        rig.client.send([("plant/pump", timed(readings(8, 1), 700).assign(c=1e6 + 40).iloc[0].to_json())])
        rig.client.wait_for_status("plant/pump", "alarm")
        assert [event["row"] for event in rig.client.events("plant/pump")] == [701]
        assert gateway.metric("faults_total", reason="state") == 0


def test_a_state_of_format_2_goes_on_with_its_standing_faults(tmp_path: Path) -> None:
    """It was saved after 3,000 rows, with `c` 30 too high and `a` missing."""
    folder = STORED.with_name("format-2")
    rows = timed(readings(3, 600), 3000)
    rows.loc[:199, "a"] = None
    rows.loc[:399, "c"] += 30
    events = json_lines("watch", save(tmp_path / "new.csv", rows), "--model", folder / "series.twm", "--state",
                        shutil.copy(folder / "standing.tws", tmp_path), "--false-alarm-rate", 1e-5)
    assert [(event["event"], event["episode"]) for event in events] == [("close", 2)]
    assert 3405 < events[0]["row"] < 3420
