"""Builds an example as firmware, and runs it under QEMU."""

import argparse
import sys

import cores


def main() -> None:
    parser = argparse.ArgumentParser(prog="tools/emulate", description=__doc__)
    parser.add_argument("example", nargs="?", default="pump", choices=["pump", "minimal", "vibration"])
    parser.add_argument("--core", default="m4f", choices=cores.CORTEX_M + cores.CORTEX_A)
    options = parser.parse_args()
    cores.tell(f"tailwatch: building examples/{options.example} for {options.core}")
    cores.build(options.core, options.example)
    print(cores.emulate(options.core, options.example), end="")


if __name__ == "__main__":
    try:
        main()
    except RuntimeError as error:
        sys.exit(str(error))
