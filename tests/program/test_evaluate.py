"""The figures of `evaluate`, against the same figures computed from the events that `watch` prints."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from program import json_lines, run, save

ROWS = 6000


@pytest.fixture(scope="module")
def model(tmp_path_factory: pytest.TempPathFactory) -> Path:
    folder = tmp_path_factory.mktemp("evaluate")
    run("fit", save(folder / "healthy.csv", np.random.default_rng(0).normal(size=(5000, 2))), "-o", folder / "m.twm")
    return folder / "m.twm"


def spiky(seed: int, spikes: list[int] | np.ndarray, truth: np.ndarray) -> pd.DataFrame:
    values = np.random.default_rng(seed).uniform(-1.5, 1.5, (ROWS, 2))
    values[spikes, 0] = 30
    return pd.DataFrame(values).add_prefix("s").assign(truth=truth.astype(int))


def pages_of(events: list[dict], stream: str | None = None) -> np.ndarray:
    opened = [event for event in events if event["event"] == "open"]
    return np.array([event["row"] - 1 for event in opened if event.get("stream") == stream])


def figures(streams: list[tuple[np.ndarray, np.ndarray]]) -> dict[str, float]:
    """From each stream's truth and the rows of its pages."""
    events, false, delays = 0, 0, []
    for truth, pages in streams:
        first, after = np.flatnonzero(np.diff(truth.astype(int), prepend=0, append=0)).reshape(-1, 2).T
        near = (pages >= first[:, None] - 10) & (pages < after[:, None] + 10)
        events += len(first)
        false += (~near.any(axis=0)).sum() + (near.sum(axis=1) - 4).clip(0).sum()
        delays += list((pages[near.argmax(axis=1)] - first)[near.any(axis=1)].clip(0))
    caught = len(delays)
    return {"events": events, "events_caught": caught, "false_alarms": false,
            "episodes": sum(len(pages) for _, pages in streams),
            "median_delay_samples": np.quantile(delays, 0.5, method="lower"), "longest_delay_samples": max(delays),
            "precision": caught / (caught + false), "recall": caught / events,
            "f1": 2 * caught / (caught + events + false)}


@pytest.mark.parametrize("spans, caught, false, delay", [
    ([(1010, 1020)], 1, 5, 0),
    ([(1011, 1020)], 0, 6, None),
    ([(980, 990)], 1, 5, 20),
    ([(980, 989)], 0, 6, None),
    ([(995, 996), (1004, 1005)], 2, 5, 5),
    ([(900, 2600)], 1, 2, 100),
    ([(900, ROWS)], 1, 2, 100),
])
def test_the_edges_of_an_event(tmp_path: Path, model: Path, spans: list[tuple[int, int]], caught: int, false: int,
                               delay: int | None) -> None:
    truth, spikes = np.zeros(ROWS), list(range(1000, 4000, 500))
    for first, last in spans:
        truth[first:last + 1] = 1
    words = (save(tmp_path / "trial.csv", spiky(1, spikes, truth)), "--model", model, "--frozen", "--json")
    assert list(pages_of(json_lines("watch", *words))) == spikes
    result = json.loads(run("evaluate", *words, "--truth", "truth").stdout)
    assert (result["events_caught"], result["false_alarms"]) == (caught, false)
    assert result.get("longest_delay_samples") == delay


@pytest.mark.parametrize("seed", range(4))
def test_interleaved_streams_agree_with_numpy(tmp_path: Path, model: Path, seed: int) -> None:
    rng = np.random.default_rng(seed)
    lengths = [1, 3, 10, 20, 60] * 10 + [600]
    truths = {name: np.repeat(np.arange(500) % 2, rng.choice(lengths, 500))[:ROWS] for name in "ab"}
    frames = [spiky(seed, rng.choice(ROWS, 80), truth).assign(unit=name) for name, truth in truths.items()]
    path = save(tmp_path / "trial.csv", pd.concat(frames).sort_index(kind="stable"))
    words = (path, "--model", model, "--frozen", "--stream-by", "unit", "--json")
    events = json_lines("watch", *words)
    expected = figures([(truth, pages_of(events, name)) for name, truth in truths.items()])
    assert 0 < expected["recall"] < 1 and 0 < expected["precision"] < 1
    result = json.loads(run("evaluate", *words, "--truth", "truth").stdout)
    assert {key: result[key] for key in expected} == pytest.approx(expected, rel=1e-5)
