"""Every emulated core against the desktop program, on the same models and recordings."""

import io
import json
import re
import struct
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pytest

from firmware import ALARM, CORES, PUSH, PUSH_COUNTS, built, cores, replay
from program import json_lines, run, save, table

RARITY_TOLERANCE = 0.01
HALF = 1500
each_core = pytest.mark.parametrize("core", CORES)


@dataclass
class Case:
    model: Path
    recording: Path
    samples: np.ndarray


def as_floats(rows: pd.DataFrame) -> pd.DataFrame:
    """Rounded as a device holds them, so that the desktop is given the same numbers."""
    return rows.astype("float32").astype("float64")


def make_case(folder: Path, training: pd.DataFrame, rows: pd.DataFrame, *options: object) -> Case:
    run("fit", save(folder / "training.csv", training), "-o", folder / "model.twm", *options)
    return Case(folder / "model.twm", save(folder / "rows.csv", as_floats(rows)), rows.to_numpy("float32"))


def pump_rows(*options: object) -> pd.DataFrame:
    return table("simulate", "pump", *options).drop(columns=["time", "truth"])


@pytest.fixture(scope="module")
def pump(tmp_path_factory: pytest.TempPathFactory) -> Case:
    rows = pump_rows("--rows", 3000, "--seed", 2, "--fault", "blockage,at=900,for=40",
                     "--fault", f"cavitation,at={HALF - 10},for=40", "--fault", "rub,at=2500,for=30")
    rows.iloc[2000:2020, 3] = np.nan
    return make_case(tmp_path_factory.mktemp("pump"), pump_rows("--healthy", "--rows", 4000), rows)


def decoded(packets: list[bytes], *options: object) -> list[dict[str, Any]]:
    text = run("decode", "-", *options, stdin="".join(packet.hex() + "\n" for packet in packets)).stdout
    return [json.loads(line) for line in text.splitlines()]


def outline(events: list[dict[str, Any]], causes: int = 4) -> list[object]:
    return [(e["event"], e["row"], e.get("episode"), [c["name"] for c in e.get("channels", [])][:causes])
            for e in events]


def assert_same_scores(rows: np.ndarray, desktop: pd.DataFrame) -> None:
    np.testing.assert_array_equal(rows["phase"] == ALARM, desktop["alarm"] == 1)
    np.testing.assert_allclose(rows["rarity"], desktop["rarity"], atol=RARITY_TOLERANCE, rtol=0)


@each_core
def test_scores_and_episodes_are_those_of_the_desktop(core: str, pump: Case) -> None:
    expected = json_lines("watch", pump.recording, "--model", pump.model)
    assert sum(event["event"] == "open" for event in expected) >= 3
    desktop = table("score", pump.recording, "--model", pump.model)
    assert_same_scores(replay(core, pump.samples, pump.model).rows, desktop)

    pushed = replay(core, pump.samples, pump.model, PUSH)
    assert outline(decoded(pushed.events, "--model", pump.model)) == outline(expected)
    assert outline(decoded(pushed.short_events, "--model", pump.model), 1) == outline(expected, 1)
    assert max(map(len, pushed.short_events)) <= 51


@each_core
def test_with_no_model_and_integer_counts(core: str, tmp_path: Path) -> None:
    counts = np.random.default_rng(1).normal(2048, 20, (2000, 5)).round()
    counts[1700:1720, 2] += 400
    desktop = table("score", save(tmp_path / "counts.csv", counts))
    assert desktop["alarm"][1700:1720].all()
    np.testing.assert_array_equal(replay(core, counts, how=PUSH_COUNTS).rows["phase"] == ALARM, desktop["alarm"] == 1)


@pytest.mark.parametrize("stage, options", [
    ("classifier", ["--label", "label"]),
    ("encoder", ["--label", "label", "--method", "lhtr"]),
    ("regression", ["--target", "vibration"]),
    ("scorer", ["--method", "damex"]),
    ("scorer", ["--method", "mexico"]),
    ("scorer", ["--method", "mv-set"]),
])
def test_each_stage_on_every_core(stage: str, options: list[str], tmp_path: Path) -> None:
    if "--label" in options:
        rows = table("simulate", "spectra", "--rows", 1300).drop(columns=["time", "truth"], errors="ignore")
        rows = rows if stage == "encoder" else rows[[*rows.columns[:-1:8], "label"]]
    else:
        rows = pump_rows("--rows", 1300, "--fault", "blockage,at=1100,for=30")
    inputs = rows.drop(columns=options[1], errors="ignore")[1000:]
    assert stage != "encoder" or inputs.shape[1] == 64
    case = make_case(tmp_path, rows[:1000], inputs, *options)
    desktop = pd.read_csv(io.StringIO(run("score", case.recording, "--model", case.model).stdout), dtype={"class": str})
    header = run("export", case.model, "-o", "-").stdout
    assert re.findall(r"tailwatch_enable_(\w+)", header) == [stage]

    for core in CORES:
        result = replay(core, case.samples, case.model).rows
        assert_same_scores(result, desktop)
        if "--label" in options:
            names = re.findall(r'"(.*)"', header.split("_class_names")[1].split(";")[0]) + ["unknown"]
            assert desktop["class"].nunique() > 1
            assert [names[label] for label in result["label"]] == desktop["class"].tolist()
        elif stage == "regression":
            np.testing.assert_allclose(result["prediction"], desktop["prediction"], rtol=1e-5)


def test_state_saved_anywhere_resumes_everywhere(pump: Case, tmp_path: Path) -> None:
    rows = pd.read_csv(pump.recording, float_precision="round_trip")
    whole = table("score", pump.recording, "--model", pump.model)
    assert whole["alarm"][HALF - 1] == 1
    later = slice(HALF, HALF + 200)
    file = tmp_path / "state.tws"
    run("watch", save(tmp_path / "first.csv", rows[:HALF]), "--model", pump.model, "--state", file)
    states = [file.read_bytes()] + [replay(core, pump.samples[:HALF], pump.model, PUSH).state for core in CORES]
    expected = [e for e in json_lines("watch", pump.recording, "--model", pump.model) if e["row"] > HALF]

    for state in set(states):
        for core in CORES:
            resumed = replay(core, pump.samples[later], pump.model, state=state)
            assert "flash is whole" in resumed.said
            assert_same_scores(resumed.rows, whole[later])
        file.write_bytes(state)
        events = json_lines("watch", save(tmp_path / "rest.csv", rows[HALF:]), "--model", pump.model, "--state", file)
        assert outline(events) == outline(expected)


def test_a_bad_update_is_refused_and_the_old_model_goes_on(pump: Case, tmp_path: Path) -> None:
    samples = pump.samples[:1100]
    training = pump_rows("--healthy", "--rows", 1000, "--seed", 5)

    def fitted(rows: pd.DataFrame) -> bytes:
        return make_case(tmp_path, rows, rows[:1]).model.read_bytes()

    good = fitted(training)
    undisturbed = replay("m4f", samples, pump.model).rows
    for update, reason in [(good[:500] + bytes([good[500] ^ 4]) + good[501:], "is damaged"),
                           (good[:-1], "is cut short"),
                           (b"\xff" * 64, "was not written by tailwatch"),
                           (fitted(training.iloc[:, :7]), "was made for other channels"),
                           (fitted(training.iloc[:, ::-1]), "was made for other channels")]:
        result = replay("m4f", samples, pump.model, update=update, update_row=300)
        assert f"update {reason}" in result.said
        assert result.rows.tobytes() == undisturbed.tobytes()

    updated = replay("m4f", samples, pump.model, update=good, update_row=300)
    assert "update is whole" in updated.said
    assert (updated.rows["rarity"][300:] != undisturbed["rarity"][300:]).any()
    assert (updated.rows["phase"][900:940] == ALARM).any()


def pushed_by_interrupts(core: str, case: Case, work: Path, longest_pause: int,
                         frozen: bool) -> tuple[list[bytes], int, int]:
    """The events, how many saves were made and opened again, and how many pushes interrupted the store."""
    (work / "job.bin").write_bytes(struct.pack("<2I", longest_pause, frozen))
    (work / "model.twm").write_bytes(case.model.read_bytes())
    (work / "samples.bin").write_bytes(case.samples.tobytes())
    cores.emulate(core, "interrupts", cwd=work)
    saves, inside = struct.unpack("<2I", (work / "tally.bin").read_bytes())
    return [bytes.fromhex(line) for line in (work / "events.txt").read_text().split()], saves, inside


@pytest.mark.parametrize("core", ["m0", "m4f"])
@pytest.mark.parametrize("frozen", [False, True])
def test_pushes_that_interrupt_saves_keep_the_episodes(core: str, frozen: bool, pump: Case, tmp_path: Path) -> None:
    cores.build(core, "interrupts")
    plain, _, _ = pushed_by_interrupts(core, pump, tmp_path, 0, frozen)
    assert sum(event["event"] == "open" for event in decoded(plain)) >= 3
    for longest_pause in (200003, 600011):
        events, saves, inside = pushed_by_interrupts(core, pump, tmp_path, longest_pause, frozen)
        assert saves >= 3 and inside >= 500
        # Learning pauses during a save's writes, so only a frozen monitor's events are the same to the bit.
        assert events == plain or not frozen
        for event, expected in zip(decoded(events), decoded(plain), strict=True):
            assert (event["event"], event["episode"]) == (expected["event"], expected["episode"])
            assert event.get("ending") == expected.get("ending")
            # A return is judged against baselines that have paused too, while the pump's load wanders.
            assert abs(event["row"] - expected["row"]) <= (0 if event["event"] == "open" else 300)


@pytest.mark.parametrize("core", ["m0", "m4f"])
def test_the_empty_image_hides_no_library_function_from_the_footprint(core: str) -> None:
    cores.build(core, "measure_empty")
    functions = {name for _, letter, name in cores.symbols(core, "measure_empty") if letter in "tTW"}
    assert {"main", "port_flash_write"} <= functions
    assert not [name for name in functions if re.match(r"_|mem|str|tailwatch|pb_", name)]


@each_core
def test_the_examples(core: str) -> None:
    assert cores.emulate(built(core), "minimal") == "alarm on input 1\n"
    before, after = cores.emulate(core, "pump").split("resetting\n")
    assert "no saved state" in before and re.search(r"row 8\d\d: ALARM", before)
    assert "is whole; watching from row 1501" in after and re.search(r"row 24\d\d: ALARM [2-9]", after)
    assert decoded([bytes.fromhex(re.findall(r"radio: (\w+)", after)[-1])])[0]["event"] == "open"


@pytest.mark.parametrize("core", cores.CORTEX_M)
@pytest.mark.parametrize("image", ["replay", "pump", "minimal"])
def test_no_image_links_a_heap_exceptions_or_doubles(core: str, image: str) -> None:
    listing = cores.call("arm-none-eabi-nm", cores.image(built(core), image))
    assert " main\n" in listing
    assert not re.findall(r"\w*(?:[mc]alloc|realloc|sbrk|_Zn[wa]|_Zd[la]|__cxa_|_Unwind|__gxx_|__throw)\w*", listing)
    assert not re.findall(r"__aeabi_(?:d\w+|\w+2d)\b|__\w+df\d", listing)


@pytest.mark.parametrize("core, instruction", [("a32", r"vmul\.f32\s+q"), ("a64", r"fmul\s+v\d+\.4s")])
def test_cortex_a_uses_neon(core: str, instruction: str) -> None:
    objdump = {"a32": "arm-linux-gnueabihf-objdump", "a64": "aarch64-linux-gnu-objdump"}[core]
    assert re.search(instruction, cores.call(objdump, "-d", cores.image(built(core), "replay")))
