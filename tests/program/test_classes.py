"""fit --label, its diagnostics, and augment, as a user runs them."""

import io
import json
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import RandomForestClassifier
from sklearn.neighbors import NearestNeighbors

from program import json_lines, run, save, table


def pump(rows: int, seed: int) -> pd.DataFrame:
    """Noisy sensors with a leak (pressure and flow low) and a rarer blockage (pressure high, flow low)."""
    random = np.random.default_rng(seed)
    fault = random.choice(["none", "leak", "blocked"], rows, p=[0.97, 0.025, 0.005])
    frame = pd.DataFrame(random.normal(size=(rows, 4)), columns=["pressure", "flow", "current", "noise"])
    frame.pressure += 1e6 + 8 * (fault == "blocked") - 8 * (fault == "leak")
    frame.flow -= 8 * (fault != "none")
    return frame.assign(fault=fault)


def fitted(folder: Path, rows: pd.DataFrame, *options: object) -> Any:
    return json.loads(run("fit", save(folder / "train.csv", rows), "-o", folder / "m.twm", "--json", *options).stdout)


def scored(folder: Path, rows: pd.DataFrame) -> pd.DataFrame:
    return table("score", save(folder / "test.csv", rows), "--model", folder / "m.twm", "--frozen")


@pytest.mark.parametrize("method", [[], ["--method", "lhtr"]])
def test_rows_and_events_name_the_fault(tmp_path: Path, method: list[str]) -> None:
    fitted(tmp_path, pump(4000, 1), "--label", "fault", *method)
    test = pump(4000, 2)
    assert (scored(tmp_path, test)["class"] == test.fault).groupby(test.fault).mean().min() > 0.95

    stream = test[test.fault == "none"].head(600).reset_index(drop=True)
    stream.loc[300:304, ["pressure", "flow"]] -= 8
    events = json_lines("watch", save(tmp_path / "stream.csv", stream), "--model", tmp_path / "m.twm")
    assert [event["class"] for event in events if event["event"] == "open" and 300 < event["row"] < 306] == ["leak"]


@pytest.mark.parametrize("faults", [["leak"], ["leak", "blocked"]])
@pytest.mark.parametrize("method", [[], ["--method", "lhtr"]])
def test_where_only_faults_are_labelled_the_rest_is_healthy(
    tmp_path: Path, method: list[str], faults: list[str]
) -> None:
    train, test = (rows[rows.fault.isin(["none", *faults])] for rows in (pump(4000, 1), pump(4000, 2)))
    model = fitted(tmp_path, train.replace("none", ""), "--label", "fault", *method)
    assert model["classes"] == sorted(["healthy", *faults])
    truth = test.fault.replace("none", "healthy").to_numpy()
    assert (scored(tmp_path, test)["class"] == truth).groupby(truth).mean().min() > 0.9


@pytest.mark.parametrize("method", [[], ["--method", "lhtr"]])
def test_a_huge_spike_in_a_channel_that_was_only_ever_noisy_is_unknown(tmp_path: Path, method: list[str]) -> None:
    fitted(tmp_path, pump(4000, 1), "--label", "fault", *method)
    spikes = pd.DataFrame({"pressure": 1e6, "flow": 0.5, "current": [50, -12, 0.1, 0], "noise": [0.2, 0, 12, -50]})
    assert list(scored(tmp_path, spikes)["class"]) == ["unknown"] * 4


def test_among_equal_classes_a_new_fault_is_unknown_and_a_larger_one_is_named(tmp_path: Path) -> None:
    def draw(seed: int, **centres: list[int]) -> pd.DataFrame:
        rows = np.repeat(list(centres.values()), 100, axis=0)
        rows = rows + np.random.default_rng(seed).normal(size=rows.shape)
        return pd.DataFrame(rows, columns=["a", "b", "c"]).assign(kind=np.repeat(list(centres), 100))

    train = draw(1, idle=[0, 0, 0], worn=[40, 20, 0], loose=[20, 40, 40])
    fitted(tmp_path, train, "--label", "kind", "--healthy", "idle")
    test = draw(2, idle=[0, 0, 0], worn=[60, 30, 0], loose=[20, 40, 40], unknown=[10, 30, 10])
    assert (scored(tmp_path, test)["class"] == test.kind).groupby(test.kind).mean().min() > 0.95


def test_beside_a_healthy_class_an_empty_label_teaches_nothing(tmp_path: Path) -> None:
    train, test = pump(8000, 1), pump(3000, 2)
    train.loc[2000:, "fault"] = ""
    assert fitted(tmp_path, train, "--label", "fault")["classes"] == ["blocked", "leak", "none"]
    assert (scored(tmp_path, test)["class"] == "leak")[test.fault == "leak"].mean() > 0.9


def test_augment_makes_only_faults_where_only_they_are_labelled(tmp_path: Path) -> None:
    rows = save(tmp_path / "a.csv", pump(1500, 1).replace("none", ""))
    assert set(table("augment", rows, "--label", "fault", "--count", 20).fault) == {"leak", "blocked"}


@pytest.mark.parametrize("columns", [8, 300])
def test_an_encoder_calls_a_new_direction_unknown_and_a_larger_fault_by_name(tmp_path: Path, columns: int) -> None:
    def draw(seed: int, known: float, new: float = 0) -> pd.DataFrame:
        rows = np.random.default_rng(seed).normal(size=(1000, columns))
        rows[:100, :columns // 4] += known
        rows[:, -2:] += [new, -new]
        return pd.DataFrame(rows).add_prefix("e").assign(kind=np.repeat(["worn", "ok"], [100, 900]))

    fitted(tmp_path, draw(1, 6), "--label", "kind", "--method", "lhtr")
    for rows in draw(2, 6), draw(3, 30):
        assert (scored(tmp_path, rows)["class"] == rows.kind).groupby(rows.kind).mean().min() > 0.98
    novel = scored(tmp_path, draw(4, 0, 15))
    assert (novel["class"] == "unknown").all() and novel.extreme.all()


def test_a_sparse_classifier_finds_the_few_channels_that_matter_among_many(tmp_path: Path) -> None:
    def widened(seed: int) -> pd.DataFrame:
        noise = pd.DataFrame(np.random.default_rng(seed).normal(size=(3000, 60))).add_prefix("n")
        return noise.join(pump(3000, seed + 1))

    fitted(tmp_path, widened(1), "--label", "fault", "--method", "sparse-logistic")
    test = widened(3)
    assert (scored(tmp_path, test)["class"] == test.fault).groupby(test.fault).mean().min() > 0.9


def test_logistic_classes_far_out_beat_a_forest_on_raw_data(tmp_path: Path) -> None:
    def draw(rows: int, seed: int) -> pd.DataFrame:
        laws = (table("simulate", "logistic", "--dimension", 4, "--delta", delta, "--rows", rows, "--seed", seed + i)
                .drop(columns=["time", "truth"], errors="ignore").assign(label=i) for i, delta in enumerate((0.1, 0.5)))
        return pd.concat(laws).sample(frac=1, random_state=seed)

    train, test = draw(5000, 1), draw(50000, 3)
    test = test.iloc[np.argsort(-test.drop(columns="label").max(axis=1).to_numpy())[:1000]]
    fitted(tmp_path, train, "--label", "label")
    forest = RandomForestClassifier(30, random_state=1).fit(train.drop(columns="label"), train.label)
    ours = np.mean(scored(tmp_path, test)["class"].astype(str).to_numpy() != test.label.astype(str))
    assert ours <= (1 - forest.score(test.drop(columns="label"), test.label)) / 3
    assert (tmp_path / "m.twm").stat().st_size <= 16000


def test_an_encoder_takes_more_columns_than_a_monitor(tmp_path: Path) -> None:
    random = np.random.default_rng(1)
    kinds = random.integers(2, size=600)
    rows = pd.DataFrame(random.normal(size=(600, 300)) + 0.4 * kinds[:, None]).add_prefix("e").assign(kind=kinds)
    fitted(tmp_path, rows[:400], "--label", "kind", "--method", "lhtr")
    assert np.mean(scored(tmp_path, rows[400:])["class"] == kinds[400:]) > 0.95


@pytest.mark.parametrize("rows, options, status, words", [
    (pump(10, 1), ["--label", "fault"], 1, "too few rows"),
    (pump(100, 1).assign(fault="leak"), ["--label", "fault"], 1, "only one class, 'leak'"),
    (pump(100, 1), ["--label", "flow"], 1, "use --target"),
    (pump(500, 1), ["--label", "fault", "--budget", 100], 1, "too small"),
    (pump(500, 1), ["--label", "fault", "-k", 501], 1, "k must be"),
    (pump(100, 1), ["--method", "forest"], 2, "needs --label"),
    (pump(100, 1), ["--method", "lhtr"], 2, "needs --label"),
])
def test_fit_says_why_not(tmp_path: Path, rows: pd.DataFrame, options: list[str], status: int, words: str) -> None:
    assert words in run("fit", save(tmp_path / "a.csv", rows), "-o", tmp_path / "m.twm", *options, status=status).stderr
    assert not (tmp_path / "m.twm").exists()


def test_diagnostics_agree_with_hill_and_say_when_data_are_few(tmp_path: Path) -> None:
    random = np.random.default_rng(1)
    rows = pd.DataFrame({"bursty": random.pareto(1.5, 10000), "calm": random.normal(50, 2, 10000)})
    bursty, calm = fitted(tmp_path, rows)["diagnostics"]["tail_indices"]
    top = np.sort(rows.bursty - rows.bursty.median())[-101:]
    assert bursty["upper"] == pytest.approx(1 / np.mean(np.log(top[1:] / top[0])), abs=0.01)
    assert (bursty["tail"], calm["tail"]) == ("heavy", "light")
    fitted(tmp_path, rows[:100])
    assert "Too few data" in run("inspect", tmp_path / "m.twm").stdout


def test_diagnostics_tell_a_change_from_too_many_channels(tmp_path: Path) -> None:
    noise = pd.DataFrame(np.random.default_rng(1).normal(size=(5000, 50))).add_prefix("s")
    assert "every direction" in fitted(tmp_path, noise)["diagnostics"]["summary"]
    noise.iloc[:2500, :2] *= 3
    noise.iloc[2500:, 2:4] *= 3
    assert "Later extremes" in fitted(tmp_path, noise.iloc[:, :4])["diagnostics"]["summary"]


def test_augment_makes_new_far_rows_in_the_form_of_its_input(tmp_path: Path) -> None:
    rows = pump(2000, 1).assign(valve=lambda rows: (rows.noise > 0).astype(int), serial=7,
                                starts=lambda rows: (rows.current.abs() * 9).round())
    rows.insert(1, "fault", rows.pop("fault").replace("leak", 'leak, "slow"'))
    rows.insert(0, "time", pd.date_range("2024-01-01", periods=len(rows), freq="s"))
    command = ("augment", save(tmp_path / "a.csv", rows), "--label", "fault", "--count", 301)
    text = run(*command).stdout
    assert text == run(*command).stdout
    made = pd.read_csv(io.StringIO(text))
    assert list(made.columns) == list(rows.columns)
    assert sorted(made.fault.value_counts()) == [100, 100, 101]
    assert set(made.valve) == {0, 1} and set(made.serial) == {7}
    assert made.starts.min() >= 0 and made.starts.dtype == int

    sensors = ["pressure", "flow", "current", "noise"]
    old, new = ((frame[sensors] - rows[sensors].mean()).to_numpy() for frame in (rows, made))
    assert RandomForestClassifier(30, random_state=1).fit(old, rows.fault).score(new, made.fault) >= 0.9
    assert np.median(np.linalg.norm(new, axis=1)) > np.quantile(np.linalg.norm(old, axis=1), 0.75)
    near = NearestNeighbors(n_neighbors=1).fit(old)
    assert np.median(near.kneighbors(new)[0]) >= np.median(near.kneighbors()[0]) / 2
    assert fitted(tmp_path, pd.concat([rows, made]), "--label", "fault")["rows"] == 2301

    assert set(table(*command, "--class", "blocked").fault) == {"blocked"}
    assert "no class 'jam'" in run(*command, "--class", "jam", status=1).stderr
    rows.loc[:1, "fault"] = "jam"
    save(tmp_path / "a.csv", rows)
    done = run(*command)
    assert "Left out: class 'jam' has too few rows" in done.stderr and len(done.stdout.splitlines()) == 302
