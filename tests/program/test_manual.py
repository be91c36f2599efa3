"""The manual's examples, run as a reader would."""

import os
import re
import subprocess
from pathlib import Path

import pytest

from program import PROGRAM, ROOT

RUNNABLE = re.compile(r"tailwatch (?!gateway)|tail ")


@pytest.mark.parametrize("page", ["README.md", *(f"docs/{name}.md" for name in (
    "commands", "classes", "representation", "regression", "groups", "waveforms"))])
def test_the_commands_of_a_page_work_in_order(tmp_path: Path, page: str) -> None:
    blocks = re.findall(r"```sh\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)
    lines = [line for block in blocks for line in block.splitlines() if RUNNABLE.match(line)]
    assert lines
    path = f"{Path(PROGRAM).parent}{os.pathsep}{os.environ['PATH']}"
    for line in lines:
        done = subprocess.run(line, shell=True, cwd=tmp_path, env={"PATH": path}, capture_output=True, text=True)
        assert done.returncode == 0, f"{line}: {done.stderr}"


def test_every_link_in_the_manual_leads_to_a_file() -> None:
    for page in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]:
        for target in re.findall(r"\]\((?!http|#)([^)#]+)", page.read_text()):
            assert (page.parent / target).exists(), f"{page.name}: {target}"


def test_the_library_page_quotes_its_example() -> None:
    example = (ROOT / "examples/library/main.cpp").read_text()
    quoted = re.findall(r"```cpp\n(.*?)```", (ROOT / "docs/library.md").read_text(), re.DOTALL)
    assert quoted and all(line in example for block in quoted for line in block.splitlines())
