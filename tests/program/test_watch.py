"""The main job from the command line: fit, watch, score, rank, inspect and evaluate."""

import json
import os
import re
import select
import signal
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.signal import lfilter
from sklearn.metrics import average_precision_score

from program import PROGRAM, json_lines, run, save, table


def plant(seed: int, rows: int, timed: bool = True) -> pd.DataFrame:
    rng = np.random.default_rng(seed)
    load = lfilter([np.sqrt(0.19)], [1, -0.9], rng.normal(size=rows))
    frame = pd.DataFrame({
        "flow": 30 + load + rng.normal(0, 0.1, rows),
        "current": 4 + 0.5 * load + rng.normal(0, 0.05, rows),
        "pressure": 101325 + 5 * rng.normal(size=rows),
    })
    if timed:
        frame.insert(0, "time", pd.date_range("2026-03-01", periods=rows, freq="2s").strftime("%Y-%m-%dT%H:%M:%S"))
    return frame


def fitted(folder: Path, rows: pd.DataFrame | np.ndarray, *options: object) -> Path:
    run("fit", save(folder / "train.csv", rows), "-o", folder / "m.twm", *options)
    return folder / "m.twm"


def opened(events: list[dict]) -> list[tuple[int, str]]:
    return [(event["row"], event["channels"][0]["name"]) for event in events if event["event"] == "open"]


def test_an_episode_gives_its_channel_values_history_and_return_period(tmp_path: Path) -> None:
    model = fitted(tmp_path, plant(1, 5000))
    rows = plant(2, 500)
    rows.loc[299, "pressure"] = 101200.25
    shuffled = save(tmp_path / "new.csv", rows[["pressure", "time", "current", "flow"]].assign(other=1.5))
    first, last = json_lines("watch", shuffled, "--model", model)
    assert (first["event"], first["row"], first["time"]) == ("open", 300, "2026-03-01T00:09:58")
    cause = first["channels"][0]
    assert (cause["name"], cause["direction"]) == ("pressure", "low")
    assert cause["observed"] == pytest.approx(101200.25, abs=0.01)
    assert cause["expected"] == pytest.approx(101325, abs=10)
    assert cause["before"] == pytest.approx(list(rows["pressure"][284:300]), abs=0.01)
    assert re.fullmatch(r"far beyond anything in 2\.\d hours of history", first["return_period"])
    assert (last["event"], last["episode"], last["ending"], last["opened"]) == ("close", 1, "recovered", first["time"])
    assert "pressure" in run("watch", shuffled, "--model", model, "--format", "text").stdout


@pytest.mark.parametrize("with_model", [False, True])
@pytest.mark.parametrize("command", ["watch", "score"])
def test_stopping_and_going_on_gives_the_output_of_one_run(tmp_path: Path, with_model: bool, command: str) -> None:
    model = ("--model", fitted(tmp_path, plant(1, 2000))) if with_model else ()
    rows = plant(3, 1500).drop(range(900, 950))
    rows.loc[600:700, "flow"] += 25
    rows.loc[1200, "pressure"] += 200
    header = int(command == "score")
    whole = run(command, save(tmp_path / "all.csv", rows), *model).stdout.splitlines()[header:]
    cuts, pieces = [0, 1, 7, 255, 256, 605, 640, 900, 1151, len(rows)], []
    for start, end in zip(cuts, cuts[1:]):
        part = save(tmp_path / "part.csv", rows[start:end])
        pieces += run(command, part, *model, "--state", tmp_path / "s.tws").stdout.splitlines()[header:]
    assert len(whole) >= 4 and pieces == whole
    assert json.loads(run("inspect", tmp_path / "s.tws", "--json").stdout)["rows"] == len(rows)


def test_a_live_pipe_gets_its_event_at_once_and_ctrl_c_saves_the_state(tmp_path: Path) -> None:
    rows = plant(4, 600)
    rows.loc[599, "pressure"] += 300
    lines = rows.to_csv(index=False).splitlines(keepends=True)
    lines[400] = lines[400].rsplit(",", 1)[0] + ",oops\n"
    command = [PROGRAM, "watch", "-", "--state", str(tmp_path / "s.tws")]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as watch:
        watch.stdin.write("".join(lines).encode())
        watch.stdin.flush()
        assert select.select([watch.stdout], [], [], 60)[0]
        assert json.loads(watch.stdout.readline())["row"] == 600
        assert "another" in run("watch", "-", "--state", tmp_path / "s.tws", status=1).stderr
        watch.send_signal(signal.SIGINT)
        assert watch.wait(60) == 0
        said = watch.stderr.read().decode()
    assert "Warming up" in said and "401" in said and "pressure" in said and "oops" in said
    assert json.loads(run("inspect", tmp_path / "s.tws", "--json").stdout)["phase"] == "alarm"


def test_output_that_cannot_be_written_is_an_error_and_the_state_stays_behind_it(tmp_path: Path) -> None:
    command = [PROGRAM, "score", str(save(tmp_path / "a.csv", plant(5, 300))), "--state", str(tmp_path / "s.tws")]
    with open("/dev/full", "w") as full:
        done = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True)
    assert done.returncode == 1 and "No space" in done.stderr
    assert not (tmp_path / "s.tws").exists()


def test_score_agrees_with_watch_and_is_empty_while_warming_up(tmp_path: Path) -> None:
    rows = plant(6, 3000, timed=False)
    rows.loc[2000:2020, "current"] -= 1
    path = save(tmp_path / "a.csv", rows)
    scores = table("score", path)
    assert list(scores) == ["row", "time", "radius", "extreme", "rarity", "alarm", "health"]
    assert scores["rarity"][:255].isna().all() and scores["rarity"][256:].notna().all()
    onsets = list(scores["row"][scores["alarm"].diff() == 1])
    assert 2001 in onsets and onsets == [row for row, _ in opened(json_lines("watch", path))]
    assert (scores["radius"] >= 1).all() and scores["extreme"][2000] == 1


def test_the_rate_comes_from_the_rows_own_clock(tmp_path: Path) -> None:
    path = save(tmp_path / "a.csv", plant(7, 400))
    said = run("watch", path, "--false-alarm-every", "30d").stderr
    assert "once in 30 days" in said and "1,300,000 samples" in said and "extrapolated" in said
    untimed = save(tmp_path / "b.csv", plant(7, 400, timed=False))
    assert "--sample-period" in run("watch", untimed, "--false-alarm-every", "30d", status=2).stderr
    assert "duration" in run("watch", path, "--false-alarm-every", "soon", status=2).stderr
    assert "chance" in run("watch", path, "--false-alarm-rate", "3", status=2).stderr


def test_fit_tells_a_series_from_shuffled_rows_and_states_its_cost(tmp_path: Path) -> None:
    rows = plant(8, 3000)
    shuffled = rows.sample(frac=1, random_state=1)
    for frame, features in (rows, "series"), (rows.drop(columns="time"), "series"), (shuffled, "rows"):
        model = json.loads(run("inspect", fitted(tmp_path, frame), "--json").stdout)
        assert model["features"] == features
        assert 0 < model["ram_bytes"] < 17_000 and model["flash_bytes"] > 0
    assert "too few rows" in run("fit", save(tmp_path / "few.csv", rows[:20]), "-o", tmp_path / "x", status=1).stderr


def test_fit_gives_the_best_monitor_that_fits_the_ram_and_says_what_it_left_out(tmp_path: Path) -> None:
    training, model = save(tmp_path / "a.csv", plant(8, 3000)), tmp_path / "m.twm"
    faulty = plant(9, 600)
    faulty.loc[500, "pressure"] += 60
    taken, left_out = [], []
    for kilobytes in (4, 5, 7, 64):
        said = run("fit", training, "-o", model, "--ram", f"{kilobytes}KB").stdout
        described = json.loads(run("inspect", model, "--json").stdout)
        taken.append(described["ram_bytes"])
        left_out.append(described["healthy_behaviour"].get("left_out_to_fit_ram", []))
        assert all(part in said for part in left_out[-1])
        assert taken[-1] <= 1024 * kilobytes
        assert 501 in dict(opened(json_lines("watch", save(tmp_path / "b.csv", faulty), "--model", model)))
    assert taken == sorted(set(taken)) and taken[0] > 0.9 * 4096
    assert "the noise feature" in left_out[0] and left_out[-1] == []
    assert "the smallest takes" in run("fit", training, "-o", model, "--ram", "1KB", status=1).stderr
    assert "not a size" in run("fit", training, "-o", model, "--ram", "lots", status=2).stderr


def test_on_a_terminal_fit_gives_a_few_plain_lines(tmp_path: Path) -> None:
    screen, terminal = os.openpty()
    command = [PROGRAM, "fit", str(save(tmp_path / "a.csv", plant(8, 3000))), "-o", str(tmp_path / "m.twm")]
    subprocess.run(command, stdout=terminal, check=True)
    lines = os.read(screen, 4096).decode().splitlines()
    os.close(terminal)
    os.close(screen)
    assert [line[:14].strip() for line in lines] == ["Rows", "Channels", "False alarms", "Extremes", "On a device"]
    assert "3,000" in lines[0] and "about once a day" in lines[2]


def test_a_few_faults_in_the_training_rows_do_not_blind_the_model(tmp_path: Path) -> None:
    def faulty(seed: int, starts: list[int]) -> pd.DataFrame:
        rows = plant(seed, 20_000, timed=False)
        for start in starts:
            rows.loc[start:start + 99, "flow"] += 1.5
            rows.loc[start + 500, "pressure"] += 60
        return rows

    model = fitted(tmp_path, faulty(9, [2000, 7000, 12_000, 17_000]))
    alarms = table("score", save(tmp_path / "new.csv", faulty(10, [5000, 15_000])), "--model", model)["alarm"]
    assert all(alarms[start:start + 10].any() and alarms[start + 500] for start in (5000, 15_000))


def test_a_machine_that_starts_elsewhere_in_its_slow_cycle_raises_no_alarm(tmp_path: Path) -> None:
    def simulated(seed: int, *options: object) -> pd.DataFrame:
        return table("simulate", "pump", "--healthy", "--seed", seed, *options)

    model = fitted(tmp_path, simulated(1))
    for seed in range(2, 6):
        assert json_lines("watch", save(tmp_path / "new.csv", simulated(seed, "--rows", 500)), "--model", model) == []


def test_a_row_between_two_modes_is_rare_though_no_channel_is_large(tmp_path: Path) -> None:
    rng = np.random.default_rng(11)
    model = fitted(tmp_path, rng.normal(size=(5000, 3)) + rng.choice([-8, 8], (5000, 1)))
    probes = save(tmp_path / "probes.csv", np.array([[8.0, 8, 8], [0, 0, 0]]))
    assert list(table("score", probes, "--model", model, "--frozen")["alarm"]) == [0, 1]


def test_extremes_in_new_directions_make_the_model_stale(tmp_path: Path) -> None:
    def shocks(seed: int, pairs: list[list[int]]) -> np.ndarray:
        rng = np.random.default_rng(seed)
        rows = rng.normal(size=(60_000, 6))
        for row in range(0, len(rows), 40):
            rows[row, pairs[rng.integers(len(pairs))]] += 4 + 2 * rng.exponential()
        return rows

    model = fitted(tmp_path, shocks(12, [[0, 1], [2, 3], [4, 5]]))
    for pairs, stale in ([[0, 1], [2, 3], [4, 5]], False), ([[0, 3, 4], [1, 2, 5]], True):
        events = json_lines("watch", save(tmp_path / "new.csv", shocks(13, pairs)), "--model", model, "--notices")
        assert any(event["event"] == "stale" for event in events) == stale


def test_a_model_or_state_that_does_not_belong_is_named(tmp_path: Path) -> None:
    rows = plant(14, 400)
    path, model, state = save(tmp_path / "a.csv", rows), fitted(tmp_path, rows), tmp_path / "s.tws"
    run("watch", path, "--state", state)
    assert "no model" in run("watch", path, "--state", state, "--model", model, status=1).stderr
    narrow = save(tmp_path / "b.csv", rows.drop(columns="flow"))
    assert "flow" in run("watch", narrow, "--model", model, status=1).stderr
    whole = model.read_bytes()
    for content, word in (whole[:-9], "cut"), (whole[:200] + bytes([whole[200] ^ 1]) + whole[201:], "damaged"):
        model.write_bytes(content)
        assert word in run("watch", path, "--model", model, status=1).stderr


def test_rank_agrees_with_an_exact_sort(tmp_path: Path) -> None:
    values = 1e9 + np.random.default_rng(15).standard_t(3, (50_000, 1))
    reference, ordered = save(tmp_path / "reference.csv", values), np.sort(values, axis=0)
    counts = np.array([25_000, 5000, 500])
    for side, probes in ("upper", ordered[-counts]), ("lower", ordered[counts - 1]):
        ranks = table("rank", save(tmp_path / "probes.csv", probes), "--reference", reference, "--tails", side)
        assert list(ranks["s0"]) == pytest.approx(50_001 / (counts + 1), rel=0.05)
    few = save(tmp_path / "few.csv", np.array([[5.5], [3.5], [4.5], [5.5]]))
    assert list(table("rank", few)["s0"]) == pytest.approx(
        [1, 1, 1.5, 2], rel=1e-3)


def test_evaluate_agrees_with_scikit_learn(tmp_path: Path) -> None:
    model = fitted(tmp_path, plant(16, 5000))
    rows = plant(17, 3000).assign(state="ok")
    for start, size in (500, 5), (1500, 0), (2500, 5):
        rows.loc[start:start + 19, "state"] = "leak"
        rows.loc[start + 3:start + 19, "flow"] -= size
    path = save(tmp_path / "trial.csv", rows)
    result = json.loads(run("evaluate", path, "--truth", "state", "--model", model, "--json").stdout)
    scores, truth = table("score", path, "--model", model), rows["state"] == "leak"
    assert (result["events"], result["events_caught"], result["median_delay_samples"]) == (3, 2, 3)
    assert result["average_precision"] == pytest.approx(average_precision_score(truth, scores["rarity"]), abs=0.005)
    assert result["healthy_share_in_alarm"] == pytest.approx(scores["alarm"][~truth].mean())
    assert result["false_alarms"] == 0
