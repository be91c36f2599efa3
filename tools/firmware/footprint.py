"""Measures the library's flash, RAM, stack and instructions per sample on each Cortex-M core, under QEMU."""

import argparse
import csv
import json
import math
import shutil
import sys
import tempfile
from array import array
from dataclasses import asdict, dataclass
from pathlib import Path

import cores
import functions
import recordings
import waveforms

PROFILES = {"minimal": 3, "default": 8, "full": 8}
FIT_OPTIONS = {"minimal": ["--minimal"]}
# SysTick's clock on each emulated board, and the time that the toolchain files give an instruction.
CLOCK_HZ = {"m0": 16e6, "m4f": 25e6, "m7": 25e6, "m55": 32e6}
INSTRUCTION_SECONDS = 128e-9
ALARM_BIT = 1 << 31
# What each call is given: a value for each channel, or a block of waveforms.
Samples = recordings.Rows | list[bytes]


@dataclass
class Footprint:
    core: str
    profile: str
    channels: int
    flash: int
    ram: int
    stack: int
    mean_instructions: int
    max_instructions: int
    model_flash: int


@dataclass
class Run:
    instructions: list[int]
    alarms: list[bool]
    stack: int


def write_csv(path: Path, rows: recordings.Rows) -> Path:
    with open(path, "w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(f"s{c}" for c in range(len(rows[0])))
        writer.writerows(array("f", row) for row in rows)
    return path


def fit(profile: str, channels: int, work: Path) -> Path:
    training = write_csv(work / "training.csv", recordings.healthy(channels, 5000, seed=1))
    cores.call(cores.PROGRAM, "fit", training, "-o", work / "model.twm", *FIT_OPTIONS.get(profile, []))
    return work / "model.twm"


def build(core: str, profile: str, model: Path) -> None:
    header = cores.folder(core) / "tools/firmware/measure" / profile / "model.h"
    header.parent.mkdir(parents=True, exist_ok=True)
    text = cores.call(cores.PROGRAM, "export", model, "--name", "model", "-o", "-")
    if not header.exists() or header.read_text() != text:
        header.write_text(text)
    cores.build(core, "measure_empty", f"measure_{profile}")


def run(core: str, profile: str, rows: Samples, work: Path, *qemu_options: str) -> Run:
    samples = (row if isinstance(row, bytes) else array("f", row).tobytes() for row in rows)
    (work / "samples.bin").write_bytes(b"".join(samples))
    cores.emulate(core, f"measure_{profile}", *qemu_options, cwd=work)
    *words, stack = array("I", (work / "results.bin").read_bytes())
    ticks_each = CLOCK_HZ[core] * INSTRUCTION_SECONDS
    return Run([round(word % ALARM_BIT / ticks_each) for word in words], [word >= ALARM_BIT for word in words], stack)


def flash_and_ram(core: str, profile: str) -> tuple[int, int]:
    sizes = cores.call("arm-none-eabi-size", cores.image(core, f"measure_{profile}")).splitlines()[1]
    text, data, bss = map(int, sizes.split()[:3])
    return text + data, data + bss


def read_csv(path: Path, model: Path) -> recordings.Rows:
    """The model's channels from a plain CSV file."""
    described = json.loads(cores.call(cores.PROGRAM, "inspect", model, "--json"))
    names = [channel["name"] for channel in described["channels"]]
    with open(path, newline="", encoding="utf-8-sig") as file:
        try:
            return [[float(row[name] or "nan") for name in names] for row in csv.DictReader(file)]
        except (KeyError, ValueError) as error:
            raise RuntimeError(f"{path} must be plain CSV with a column of numbers for each channel: {error}")


def measure(core: str, profile: str, rows: recordings.Rows, work: Path) -> Footprint:
    """Measures the model at work/model.twm. The mean is over `rows`."""
    return measure_calls(core, profile, len(rows[0]), rows, recordings.hostile(rows), work)


def measure_waveforms(core: str, work: Path) -> Footprint:
    """The mean is for each raw value, and the worst is a call that ends a window."""
    waveforms.fit(work)
    faulty = waveforms.blocks(40, "--fault", "looseness,at=10%,for=90%", "--fault", "outer-race,at=50%,for=50%")
    cost = measure_calls(core, "waveform", waveforms.AXES, waveforms.blocks(100, "--healthy"), faulty, work)
    cost.mean_instructions = math.ceil(cost.mean_instructions / waveforms.BLOCK_VALUES)
    return cost


def measure_calls(core: str, profile: str, channels: int, rows: Samples, hard_rows: Samples, work: Path) -> Footprint:
    build(core, profile, work / "model.twm")
    overhead = run(core, "empty", [[0.0]], work).instructions[0]
    usual = run(core, profile, rows, work)
    hardest = run(core, profile, hard_rows, work)
    flash, ram = flash_and_ram(core, profile)
    empty_flash, empty_ram = flash_and_ram(core, "empty")
    symbols = cores.symbols(core, f"measure_{profile}")
    tables = next(size for size, _, name in symbols if name.startswith("model_tables"))
    return Footprint(core, profile, channels, flash - empty_flash - tables, ram - empty_ram,
                     max(usual.stack, hardest.stack), round(sum(usual.instructions) / len(rows)) - overhead,
                     max(usual.instructions + hardest.instructions) - overhead, tables)


def print_functions(core: str, profile: str, rows: Samples, work: Path) -> None:
    run(core, profile, rows, work, *functions.TRACE_OPTIONS, str(work / "trace"))
    cores.tell("   flash  instructions per sample")
    for name, size, executed in functions.costs(cores.image(core, f"measure_{profile}"), work / "trace"):
        cores.tell(f"{size:8} {round(executed / len(rows)) or '':6}  {name}")


def print_table(results: list[Footprint]) -> None:
    """As Markdown, in the order of Footprint's fields."""
    headings = ["Core", "Profile", "Channels", " Flash", "   RAM", "Stack", "Mean instructions", "  Worst", "  Model"]
    print(f"| {' | '.join(headings)} |")
    print("|" + "".join("-" * (len(heading) + 1) + ":|" for heading in headings))
    for result in results:
        cells = [f"{value:,}" if isinstance(value, int) else value for value in asdict(result).values()]
        print(f"| {' | '.join(cell.rjust(len(heading)) for cell, heading in zip(cells, headings))} |")


def main() -> None:
    parser = argparse.ArgumentParser(prog="tools/footprint", description=__doc__)
    parser.add_argument("--core", action="append", choices=cores.CORTEX_M, help="by default, all")
    parser.add_argument("--profile", action="append", choices=[*PROFILES, "waveform"], help="by default, all but that")
    parser.add_argument("--channels", type=int, choices=range(1, 257), metavar="N", help="instead of the profile's")
    parser.add_argument("--rows", type=int, default=10000, help="how many healthy samples the mean is over")
    parser.add_argument("--symbols", action="store_true", help="list each function's flash and instructions")
    parser.add_argument("--json", action="store_true")
    parser.add_argument("--model", type=Path, help="measure this model instead; needs --recording")
    parser.add_argument("--recording", type=Path, help="a CSV file of usual samples for that model")
    options = parser.parse_args()
    if bool(options.model) != bool(options.recording):
        parser.error("--model and --recording go together")

    if "waveform" in (options.profile or []) and "m0" in (options.core or []):
        parser.error("on a Cortex-M0, a window of waveforms takes longer than the clock can count")

    results = []
    for profile in options.profile or (["default"] if options.model else PROFILES):
        with tempfile.TemporaryDirectory() as name:
            work = Path(name)
            if profile == "waveform":
                for core in options.core or ["m4f"]:
                    results.append(measure_waveforms(core, work))
                    if options.symbols:
                        print_functions(core, profile, waveforms.blocks(10, "--healthy"), work)
                continue
            if options.model:
                rows = read_csv(options.recording, options.model)[:options.rows]
                shutil.copy(options.model, work / "model.twm")
            else:
                channels = options.channels or PROFILES[profile]
                rows = recordings.healthy(channels, options.rows, seed=2)
                fit(profile, channels, work)
            if not rows:
                raise RuntimeError("there are no samples to measure")
            for core in options.core or cores.CORTEX_M:
                cores.tell(f"tailwatch: measuring {core}, {profile}")
                results.append(measure(core, profile, rows, work))
                if options.symbols:
                    print_functions(core, profile, rows[:2000], work)
    results.sort(key=lambda result: cores.CORTEX_M.index(result.core))
    if options.json:
        print(json.dumps([asdict(result) for result in results], indent=2))
    else:
        print_table(results)


if __name__ == "__main__":
    try:
        main()
    except (RuntimeError, OSError) as error:
        sys.exit(str(error))
