"""Raw waveforms through the program, against SciPy and closed forms."""

import gzip
import json
import subprocess
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pytest
from program import PROGRAM, json_lines, run, save, table
from scipy import signal, stats
from scipy.io import wavfile

RATE = 12_000
WAVEFORM = ("--waveform", "12kHz")
BEARING = ("--rpm", "rpm", "--bearing", "9,7.94,39.04")
ORDERS = {"outer-race": 3.5848, "inner-race": 5.4152, "ball": 4.7135}  # As published for a 6205.


def noise(samples: int, seed: int, axes: int = 1) -> np.ndarray:
    return np.random.default_rng(seed).normal(size=(samples, axes))


def sine(hertz: float, samples: int = 16_384) -> np.ndarray:
    return np.sin(2 * np.pi * hertz * np.arange(samples) / RATE + 1)


def readings(folder: Path, values: np.ndarray, *options: object) -> pd.DataFrame:
    rows = table("score", save(folder / "in.csv", pd.DataFrame({"a": values})), *WAVEFORM, "--readings", *options)
    return rows.rename(columns=lambda name: name.removeprefix("a."))


def opened(*args: object) -> list[dict[str, Any]]:
    return [event for event in json_lines("watch", *args) if event["event"] == "open"]


def motor(path: Path, *options: object) -> Path:
    path.write_text(run("simulate", "motor", *options).stdout)
    return path


def write_wav(path: Path, values: np.ndarray, rate: int = RATE) -> Path:
    wavfile.write(path, rate, np.round(1000 * values).astype(np.int16))
    return path


@pytest.fixture(scope="module")
def motor_model(tmp_path_factory: pytest.TempPathFactory) -> Path:
    folder = tmp_path_factory.mktemp("motor")
    run("fit", motor(folder / "healthy.csv", "--healthy"), *WAVEFORM, *BEARING, "-o", folder / "motor.twm")
    return folder / "motor.twm"


@pytest.fixture(scope="module")
def noise_model(tmp_path_factory: pytest.TempPathFactory) -> Path:
    folder = tmp_path_factory.mktemp("noise")
    run("fit", write_wav(folder / "healthy.wav", noise(40_000, 1, 2)), "-o", folder / "noise.twm")
    return folder / "noise.twm"


@pytest.mark.parametrize("window, overlap", [(256, 0), (1024, 0.75), (2048, 0), (16_384, 0.5)])
@pytest.mark.parametrize("offset, size", [(0, 1), (2048, 3), (0, 1e9), (1e-6, 1e-7)])
def test_measures_are_scipys(window: int, overlap: float, offset: float, size: float, tmp_path: Path) -> None:
    ringing = signal.lfilter([1], [1, -0.2, 0.8], np.random.default_rng(2).standard_t(5, 32_768))
    values = np.float32(offset + size * ringing * (1 + 0.8 * sine(281.25, 32_768))).astype(float)
    got = readings(tmp_path, values, "--window", window, "--overlap", overlap, "--bands", "100,900,5000",
                   "--unit", "g", "--rpm", 6000, "--orders", "flaw=2.8125")
    hop = round(window * (1 - overlap))
    windows = signal.detrend(np.lib.stride_tricks.sliding_window_view(values, window)[::hop], type="constant")
    assert got["row"].tolist() == list(range(window, len(values) + 1, hop))

    hertz, density = signal.periodogram(windows, RATE, "hann")
    step = hertz[1]

    def band(low: float, high: float, weight: Any = 1) -> np.ndarray:
        return np.sqrt((density * weight)[:, (hertz >= low) & (hertz < high)].sum(axis=1) * step)

    bins = np.fft.fft(windows * signal.get_window("hann", window))
    inside = np.abs(np.fft.fftfreq(window, 1 / RATE))
    filtered = np.fft.ifft(bins * ((inside >= 2000) & (inside < 5000))).real
    # The envelope has the window already, which takes 3/8 of its power.
    lines = signal.periodogram(np.abs(signal.hilbert(filtered))[:, ::8], RATE / 8, "boxcar")[1] * step * 8 / 3
    place = 281.25 / step
    near = np.arange(int(place * 0.985), int(place * 1.015) + 2)
    tone = signal.periodogram(sine(281.25, window), RATE, "hann")[1] * step * 2
    peak = np.abs(windows).max(axis=1)
    expected = {"rms": windows.std(axis=1), "peak": peak, "crest_factor": peak / windows.std(axis=1),
                "kurtosis": stats.kurtosis(windows, axis=1, fisher=False), "band_100_900": band(100, 900),
                "band_900_5000": band(900, 5000), "envelope_2000_5000": band(2000, 5000),
                "velocity": 9806.65 / (2 * np.pi) * band(10, 1000, 1 / (hertz**2 + step**2)),
                "flaw": np.sqrt(lines[:, near].sum(axis=1) / tone[near].sum())}
    for name, wanted in expected.items():
        np.testing.assert_allclose(got[name], wanted, rtol=1e-3, err_msg=name)


@pytest.mark.parametrize("hertz", [29.95, 50, 80, 333.3, 937.5])
def test_a_sine_has_its_closed_forms(hertz: float, tmp_path: Path) -> None:
    got = readings(tmp_path, 0.5 * sine(hertz), "--unit", "g", "--rpm", 60 * hertz)
    rms = 0.5 / np.sqrt(2)
    np.testing.assert_allclose(got["velocity"], 9806.65 * rms / (2 * np.pi * hertz), rtol=1e-3)
    np.testing.assert_allclose(got[["1x", "band_0_1500"]], rms, rtol=1e-3)
    whole_cycles = readings(tmp_path, 0.5 * sine(RATE / 1024 * round(hertz / 10 * 2 + 1)))
    np.testing.assert_allclose(whole_cycles[["rms", "kurtosis"]] / [rms, 1.5], 1, rtol=1e-3)


def test_modulation_is_a_line_of_the_envelope(tmp_path: Path) -> None:
    modulated = 2 * (1 + 0.3 * sine(107.4)) * sine(3100)
    got = readings(tmp_path, modulated, "--rpm", 1800, "--orders", "bpfo=3.58,other=7")
    np.testing.assert_allclose(got["outer_race"], 2 * 0.3 / np.sqrt(2), rtol=1e-3)
    assert got["other"].max() < 1e-3
    np.testing.assert_allclose(readings(tmp_path, modulated)["envelope_line"], 2 * 0.3 / np.sqrt(2), rtol=1e-3)
    np.testing.assert_allclose(readings(tmp_path, sine(100), "--unit", "in/s")["velocity"], 25.4 / 2**0.5, rtol=1e-3)


@pytest.mark.parametrize("fault, measure", [("imbalance", "1x"), ("looseness", "harmonics"), ("ball", "ball"),
                                            ("outer-race", "outer_race"), ("inner-race", "inner_race")])
def test_a_fault_stands_and_is_named_at_a_changing_speed(fault: str, measure: str, motor_model: Path,
                                                         tmp_path: Path) -> None:
    path = motor(tmp_path / "trial.csv", "--seed", 2, "--rows", 120_000, "--fault", f"{fault},at=60000,for=60000")
    events = json_lines("watch", path, "--model", motor_model)
    assert events[0]["event"] == "open" and 60_000 < events[0]["row"] <= 63_000
    assert "close" not in {event["event"] for event in events}
    findings = [event for event in events if "finding" in event]
    assert {event["finding"]["name"].split(".")[1] for event in findings} == {measure}
    if fault in ORDERS:
        rpm = pd.read_csv(path)["rpm"][findings[0]["row"] - 1]
        hertz = findings[0]["finding"]["frequency"]
        assert hertz == pytest.approx(ORDERS[fault] * rpm / 60, abs=0.1)
        assert f": {fault} frequency (" in findings[0]["finding"]["text"]


def test_a_healthy_motor_keeps_the_promised_rate(motor_model: Path, tmp_path: Path) -> None:
    path = motor(tmp_path / "healthy.csv", "--healthy", "--seed", 4, "--rows", 2_048_000)
    assert opened(path, "--model", motor_model) == []
    assert len(opened(path, "--model", motor_model, "--false-alarm-rate", 0.005)) <= 1.5 * 0.005 * 2000


def test_what_a_few_seconds_of_training_can_tell(noise_model: Path, tmp_path: Path) -> None:
    def pages(values: np.ndarray) -> list[dict[str, Any]]:
        return opened(write_wav(tmp_path / "trial.wav", values), "--model", noise_model)

    healthy = noise(60_000, 2, 2)
    assert pages(healthy) == pages(1.15 * healthy) == []
    louder = pages(2 * healthy)[0]["channels"][0]
    assert louder["observed"] / louder["expected"] == pytest.approx(2, rel=0.15)
    assert pages(healthy * [1, 0])[0]["channels"][0]["name"].startswith("c2.")
    knock = healthy.copy()
    knock[30_000, 0] = 30
    assert 30_000 < pages(knock)[0]["row"] <= 31_024


def test_growing_impacts_are_not_learnt_away(noise_model: Path, tmp_path: Path) -> None:
    values = noise(300_000, 3, 2)
    values[::3000] *= np.linspace(1, 4, 100)[:, None]
    values[-4000:] += 3 * sine(150, 4000)[:, None]
    events = json_lines("watch", write_wav(tmp_path / "trial.wav", values), "--model", noise_model)
    assert [event["event"] for event in events if event["event"] != "finding"][-1] == "open"


def test_every_form_of_a_recording_gives_the_same_rows(tmp_path: Path) -> None:
    counts = np.round(1000 * noise(9000, 4, 2))
    wav = write_wav(tmp_path / "a.wav", counts / 1000)
    expected = run("score", wav, "--readings").stdout
    assert expected.count("\n") == 1 + 9000 // 1024
    frame = pd.DataFrame(counts / 32768, columns=["c1", "c2"])
    assert run("score", save(tmp_path / "a.csv", frame), *WAVEFORM, "--readings").stdout == expected
    wavfile.write(tmp_path / "floats.wav", RATE, np.float32(counts / 32768))
    wavfile.write(tmp_path / "wide.wav", RATE, np.int32(counts * 65536))
    (tmp_path / "a.gz").write_bytes(gzip.compress(wav.read_bytes()))
    for name in ("floats.wav", "wide.wav", "a.gz"):
        assert run("score", tmp_path / name, "--readings").stdout == expected
    # A recorder that is still running cannot know the lengths in its header.
    endless = b"RIFF\xff\xff\xff\x7f" + wav.read_bytes()[8:40] + b"\x00\x00\xff\x7f" + wav.read_bytes()[44:]
    for sound in (wav.read_bytes(), endless):
        piped = subprocess.run([PROGRAM, "score", "-", "--readings"], input=sound, capture_output=True, check=True)
        assert piped.stdout.decode() == expected
    second = table("score", wav, "--readings", "--ignore", "c1")
    assert second["c2.rms"].equals(table("score", wav, "--readings")["c2.rms"]) and "c1.rms" not in second


@pytest.mark.parametrize("marked_by", ["each sample's time", "one time", "their length"])
def test_no_window_spans_two_snapshots(marked_by: str, tmp_path: Path) -> None:
    snapshot = np.arange(5 * 2560) // 2560
    frame = pd.DataFrame({"a": noise(len(snapshot), 5)[:, 0] + 100 * snapshot})
    options = ["--snapshot", 2560] if marked_by == "their length" else []
    if not options:
        within = np.arange(len(snapshot)) % 2560 / RATE * (marked_by != "one time")
        frame.insert(0, "time", 1.8e9 + 600 * snapshot + within)
    rows = table("score", save(tmp_path / "a.csv", frame), *WAVEFORM, "--readings", *options)
    assert rows["row"].tolist() == [2560 * i + end for i in range(5) for end in (1024, 2048)]
    np.testing.assert_allclose(rows["a.rms"], 1, rtol=0.1)


def test_slow_channels_sit_beside_waveforms(tmp_path: Path) -> None:
    def recording(seed: int, heat: float) -> Path:
        samples = 150_000
        frame = pd.DataFrame({"temperature": np.nan, "a": noise(samples, seed)[:, 0]})
        frame.loc[::500, "temperature"] = 40 + 0.1 * noise(samples // 500, seed)[:, 0]
        frame.loc[100_000:, "temperature"] += heat
        return save(tmp_path / f"{seed}.csv", frame)

    fitted = run("fit", recording(6, 0), *WAVEFORM, "-o", tmp_path / "a.twm", "--json")
    assert json.loads(fitted.stdout)["waveforms"]["slow"] == ["temperature"] and "slow channels" in fitted.stderr
    cause = opened(recording(7, 25), "--model", tmp_path / "a.twm")[0]["channels"][0]
    assert cause["name"] == "temperature" and cause["observed"] == pytest.approx(65, abs=1)


def test_a_state_remembers_the_front_end_and_the_row(tmp_path: Path) -> None:
    values = noise(400 * 512, 8)
    values[350 * 512:] *= 5
    options = (*WAVEFORM, "--window", 512, "--bands", "50,700,3000")
    whole = opened(save(tmp_path / "all.csv", values), *options)
    run("watch", save(tmp_path / "a.csv", values[:300 * 512]), *options, "--state", tmp_path / "s.tws")
    run("merge", tmp_path / "s.tws", "-o", tmp_path / "m.twm")
    rest = save(tmp_path / "b.csv", values[300 * 512:])
    assert opened(rest, "--state", tmp_path / "s.tws") == whole and whole[0]["row"] == 351 * 512
    assert opened(rest, "--model", tmp_path / "m.twm")[0]["row"] == 51 * 512


def test_classes_and_one_left_out(tmp_path: Path) -> None:
    def labelled(seed: int, kinds: list[str]) -> Path:
        parts = []
        for kind in kinds:
            fault = ["--healthy"] if kind == "ok" else ["--fault", f"{kind},at=1,for=100%"]
            rows = table("simulate", "motor", "--seed", seed, "--rows", 150_000, *fault)
            parts.append(rows[["x", "z"]].assign(label=kind))
        return save(tmp_path / f"{seed}.csv", pd.concat(parts))

    known = ["ok", "imbalance", "looseness"]
    run("fit", labelled(1, known), *WAVEFORM, "--label", "label", "-o", tmp_path / "a.twm")
    rows = table("score", labelled(1, [*known, "outer-race"]), "--model", tmp_path / "a.twm")
    truth = np.array([*known, "unknown"])[(rows["row"] - 1) // 150_000]
    assert ((rows["class"] == truth).groupby(truth).mean() >= 0.95).all()


def test_the_other_commands_take_waveforms(motor_model: Path, tmp_path: Path) -> None:
    path = motor(tmp_path / "trial.csv", "--seed", 3, "--rows", 120_000, "--fault", "looseness,at=50%,for=10%")
    result = json_lines("evaluate", path, "--model", motor_model, "--truth", "truth", "--json")[0]
    assert (result["events"], result["events_caught"], result["false_alarms"]) == (1, 1, 0)
    assert json.loads(run("inspect", path, *WAVEFORM, "--json").stdout)["rows"] == 120_000 // 1024
    ranks = table("rank", path, *WAVEFORM, *BEARING, "--reference", motor_model.with_name("healthy.csv"))
    assert ranks["x.harmonics"][60:69].min() > 1000 > ranks["x.harmonics"][:55].median()
    assert "x.rms" in run("groups", motor_model.with_name("healthy.csv"), *WAVEFORM).stdout
    planted = table("simulate", write_wav(tmp_path / "a.wav", noise(2000, 9)), "--fault", "spike,at=1000,size=50")
    assert len(planted) == 2000 and planted["truth"][planted["c1"].idxmax()] == 1


def test_clipping_is_told_and_nothing_else_is_taken_for_it(tmp_path: Path) -> None:
    def told(values: np.ndarray) -> bool:
        return "c1 is clipped" in run("score", write_wav(tmp_path / "a.wav", values)).stderr

    values = noise(40_000, 10)[:, 0]
    assert told(np.clip(values, -2, 2)) and told(np.minimum(3 * sine(50, 40_000) + 0.01 * values, 2.5))
    assert not any(map(told, [values, values / 1000, values / 200, sine(1000), sine(30) / 20, 0 * values]))


@pytest.mark.parametrize("options, status, words", [
    (["--waveform", "12"], 2, "write 12kHz"),
    (["--waveform", "fast"], 2, "not a rate"),
    (["--window", 1024], 2, "--window needs --waveform"),
    ([*WAVEFORM, "--window", 1000], 2, "power of two"),
    ([*WAVEFORM, "--bands", "10,7000"], 1, "nothing above 6000 Hz"),
    ([*WAVEFORM, "--bands", "100,101"], 1, "lies between bins"),
    ([*WAVEFORM, "--bearing", "9,7.94,39.04"], 2, "give --rpm"),
    ([*WAVEFORM, "--rpm", "speed"], 1, "no channel 'speed'"),
    ([*WAVEFORM, "--rpm", 30_000, "--orders", "a=5"], 1, "sample faster"),
    ([*WAVEFORM, "--unit", "volts"], 2, "not g, mg"),
    ([*WAVEFORM, "--window", 8192], 1, "too short: a window takes 8192"),
    (WAVEFORM, 1, "too short: it gives 43 healthy windows"),
])
def test_a_mistake_is_named(options: list[object], status: int, words: str, tmp_path: Path) -> None:
    path = save(tmp_path / "a.csv", noise(3000, 11))
    assert words in run("fit", path, "-o", tmp_path / "a.twm", *options, status=status).stderr


def test_a_wrong_rate_or_kind_of_input_is_refused(noise_model: Path, tmp_path: Path) -> None:
    def refusal(*args: object, status: int = 1) -> str:
        return run("watch", *args, status=status).stderr

    values = noise(5000, 12, 2)
    wav = write_wav(tmp_path / "a.wav", values, 48_000)
    assert "it is 48000 Hz, and the model or state is for 12000 Hz" in refusal(wav, "--model", noise_model)
    assert "it is 48000 Hz, and --waveform says 12000 Hz" in refusal(wav, *WAVEFORM)
    frame = pd.DataFrame(values, columns=["c1", "c2"])
    numbered = save(tmp_path / "a.csv", frame.assign(burst=np.arange(5000) // 1200))
    assert "give --ignore burst --snapshot 1200" in refusal(numbered, *WAVEFORM)
    timed = save(tmp_path / "a.csv", frame.assign(time=np.arange(5000) / 25_600))
    refusal(timed, "--model", noise_model, "--ignore", "time", status=0)
    assert "its times give 25600 Hz, not 12000 Hz" in refusal(timed, "--model", noise_model)
    assert "give it to 'fit'" in refusal(timed, "--model", noise_model, "--window", 512, status=2)
    assert "too short to judge" in refusal(wav, status=0)
    run("fit", timed, "-o", tmp_path / "rows.twm")
    assert "is of plain rows" in refusal(wav, "--model", tmp_path / "rows.twm")
    assert "cut short" not in refusal(wav, status=0)
    wav.write_bytes(wav.read_bytes()[:-1000])
    assert "cut short" in refusal(wav, status=0)
    wav.write_bytes(wav.read_bytes()[:30])
    assert "cannot be read as sound" in refusal(wav)
