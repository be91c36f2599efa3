"""Times tailwatch beside its peers. docs/speed.md gives the method."""

import argparse
import json
import sys
import tempfile
from pathlib import Path
from typing import Any

import commands
import forms
import library
import pandas as pd
import sound

PROGRAM_TABLES = {
    "small_file": (commands.small, "Each command on 1,000 rows of 8 channels"),
    "commands": (commands.sizes, "Processor seconds"),
    "growth": (commands.growth, "Processor seconds and peak megabytes, at 8 channels"),
    "learners": (commands.learners, "Beside other detectors"),
    "long_report": (commands.long_report, "Seconds on the simulated pump"),
    "forms": (forms.large, f"Reading {forms.VALUES:,} values: nanoseconds for each, by channels"),
    "small_forms": (forms.small, f"Reading {forms.SMALL_ROWS:,} rows: milliseconds, by channels"),
    "waveforms": (sound.beside_numpy, "From a WAV file to alarms: nanoseconds for each value"),
}
TABLES = {"widths": (library.widths, "Nanoseconds for each Gaussian value"), **PROGRAM_TABLES}


def print_headline(results: dict[str, Any]) -> None:
    print(f"Nanoseconds for each value, over {results['rows']:,} rows of {results['channels']} channels")
    print(pd.DataFrame({kind["data"]: {**kind["ns_per_value"], "margins_vs_hdr": kind["margins_vs_hdr"],
                                       "monitor_vs_p2": kind["monitor_vs_p2"]}
                        for kind in results["data"]}).to_string())
    print(f"\nAt worst, the margins are {results['margins_vs_hdr']} times as fast as HdrHistogram, "
          f"and the monitor {results['monitor_vs_p2']} times as fast as extended P².")


def print_tables(results: dict[str, Any]) -> None:
    if "data" in results:
        print_headline(results)
    for key, (_, title) in TABLES.items():
        if key in results:
            print(f"\n{title}\n{pd.DataFrame(results[key]).to_string(index=False)}")


def main() -> None:
    parser = argparse.ArgumentParser(prog="tools/bench", description=__doc__, allow_abbrev=False)
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    scope = parser.add_mutually_exclusive_group()
    scope.add_argument("--program", action="store_true", help="time each command and each form of table instead")
    scope.add_argument("--full", action="store_true", help="time the library at 1 to 256 channels, and the program")
    parser.add_argument("--data", type=Path, nargs="+", action="extend", default=[], metavar="FILE",
                        help="recordings of 8 or more channels, as .csv or .csv.gz (default: a simulated pump)")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        results: dict[str, Any] = {}
        if not options.program:
            print("tailwatch: timing the library", file=sys.stderr)
            results = library.headline(folder, options.data)
        for key, (measure, _) in (TABLES if options.full else PROGRAM_TABLES if options.program else {}).items():
            print(f"tailwatch: timing {key}", file=sys.stderr)
            results[key] = measure(folder)
    if options.json:
        print(json.dumps(results, indent=2))
    else:
        print_tables(results)


if __name__ == "__main__":
    main()
