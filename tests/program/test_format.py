"""The stored format against protoc and zlib, and the export and decode commands."""

import base64
import json
import re
import subprocess
import zlib
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from program import ROOT, run, save

PROTO = ROOT / "lib/wire/proto"
INCLUDES = [f"-I{ROOT}/lib/{part}/include" for part in ("c", "stream", "wire")]
ODD_NAMES = ['a"b\\', "*/ ??/", "flow rate", "Flow-Rate", "°C", "7"]


def protoc(action: str, data: bytes) -> bytes:
    command = ["protoc", f"--proto_path={PROTO}", action, "tailwatch.proto"]
    return subprocess.run(command, input=data, capture_output=True, check=True).stdout


def short_event(text: str) -> bytes:
    covered = protoc("--encode=tailwatch.wire.ShortEvent", text.encode()) + b"\x7d"
    return covered + zlib.crc32(covered).to_bytes(4, "little")


@pytest.fixture(scope="module")
def model(tmp_path_factory: pytest.TempPathFactory) -> Path:
    folder = tmp_path_factory.mktemp("format")
    rows = pd.DataFrame(np.random.default_rng(1).normal(size=(600, len(ODD_NAMES))), columns=ODD_NAMES)
    run("fit", save(folder / "rows.csv", rows), "-o", folder / "odd.twm")
    return folder / "odd.twm"


def test_protoc_reads_a_model_and_a_state_and_zlib_agrees_with_their_checksums(model: Path, tmp_path: Path) -> None:
    state = tmp_path / "odd.tws"
    run("watch", model.with_name("rows.csv"), "--model", model, "--state", state)
    model_id = re.findall(r"\n  id: (\d+)\n", protoc("--decode=tailwatch.wire.File", model.read_bytes()).decode())[0]
    for file, lines in [(model, ["kind: FILE_KIND_MODEL", "rows: 600"]),
                        (state, ["kind: FILE_KIND_STATE", f"model_id: {model_id}"])]:
        data = file.read_bytes()
        text = protoc("--decode=tailwatch.wire.File", data).decode()
        for line in lines + ["version: 2", f"length: {len(data)}", 'channels: "flow rate"',
                             f"header_crc: {zlib.crc32(data[:15])}", f"\ncrc: {zlib.crc32(data[:-4])}"]:
            assert line + "\n" in text


def test_the_generated_code_is_that_of_the_proto(tmp_path: Path) -> None:
    subprocess.run([ROOT / "tools/scripts/generate_wire.sh", tmp_path], check=True)
    for name in ("tailwatch.pb.c", "tailwatch.pb.h"):
        # The first two lines name the generator's version.
        fresh, committed = ((folder / name).read_text() for folder in (tmp_path, ROOT / "lib/wire/generated"))
        assert fresh.split("\n")[2:] == committed.split("\n")[2:]


def test_decode_reads_what_protoc_wrote_as_hexadecimal_base64_or_bytes(model: Path, tmp_path: Path) -> None:
    cause = 2 | 3 << 8 | 0 << 11 | 60 << 13
    packet = short_event(f"version: 1 kind: EVENT_KIND_OPEN row: 77 episode: 3 rarity_hundredths: 512 "
                         f"causes: {cause} causes: {1 | 2 << 11} observed: 1.5 expected: 4")
    (tmp_path / "event.bin").write_bytes(packet)
    outputs = {run("decode", "-", "--model", model, stdin=f"\n{packet.hex(' ')}\r\n").stdout,
               run("decode", "-", "--model", model, "--base64", stdin=base64.b64encode(packet).decode()).stdout,
               run("decode", tmp_path / "event.bin", "--model", model).stdout}
    assert len(outputs) == 1
    event = json.loads(outputs.pop())
    assert (event["event"], event["row"], event["episode"], event["rarity"]) == ("open", 77, 3, 5.12)
    assert event["channels"][0] == {"name": "flow rate", "symptom": "shift", "direction": "low", "observed": 1.5,
                                    "expected": 4, "share": 0.6}
    assert event["channels"][1].get("observed") is None


def test_decode_names_each_bad_line_and_goes_on(model: Path) -> None:
    good = short_event("version: 1 kind: EVENT_KIND_READY row: 5").hex()
    lines = [good.replace("1805", "1806"), "hello", short_event("version: 4 row: 1").hex(),
             short_event("version: 1 kind: EVENT_KIND_OPEN causes: 200").hex(), good]
    done = run("decode", "-", "--model", model, stdin="\n".join(lines), status=1)
    assert json.loads(done.stdout)["row"] == 5
    reasons = ["is damaged", "is not hexadecimal", "was written by a newer", "was made for other"]
    for number, reason in enumerate(reasons):
        assert f"line {number + 1}: the event {reason}" in done.stderr
    assert "too long" in run("decode", "-", stdin="0" * 100000, status=1).stderr


def compile_with(header: Path, compiler: list[str], code: str) -> subprocess.CompletedProcess[str]:
    command = [*compiler, "-Wall", "-Wextra", "-Wpedantic", "-Werror", *INCLUDES, "-"]
    return subprocess.run(command, input=f'#include "{header}"\n{code}\n', capture_output=True, text=True)


def test_any_names_stay_text_in_an_exported_header(model: Path, tmp_path: Path) -> None:
    header = tmp_path / "2 odd-model.h"
    run("export", model, "-o", header)
    code = """#include <stdio.h>
        int main(void) {
          for (int c = 0; c < MODEL_2_ODD_MODEL_CHANNELS; ++c) puts(model_2_odd_model_channel_names[c]);
          return MODEL_2_ODD_MODEL_CHANNEL_FLOW_RATE - 2;
        }"""
    assert compile_with(header, ["gcc", "-std=c99", "-O1", "-o", str(tmp_path / "names"), "-xc"], code).stderr == ""
    assert subprocess.check_output(tmp_path / "names", text=True).splitlines() == ODD_NAMES


def test_a_mismatch_with_an_exported_model_does_not_compile(model: Path, tmp_path: Path) -> None:
    header = tmp_path / "odd.h"
    run("export", model, "-o", header)

    def errors(code: str) -> str:
        return compile_with(header, ["g++", "-std=c++20", "-fsyntax-only", "-xc++"], code).stderr

    assert errors("odd_monitor m; float sample[6]; auto verdict = m.push(sample);") == ""
    assert "no matching function" in errors("odd_monitor m; float sample[5]; auto verdict = m.push(sample);")
    assert "needs more memory" in errors("tailwatch::ExportedMonitor<odd_data, 6, ODD_MEMORY - 8> m;")


def test_a_call_that_needs_nanopb_says_so_in_a_build_without_it(model: Path, tmp_path: Path) -> None:
    run("export", model, "-o", tmp_path / "odd.h")
    compiler = ["gcc", "-DTAILWATCH_WITHOUT_NANOPB", "-fsyntax-only", "-xc"]
    assert compile_with(tmp_path / "odd.h", compiler, "").stderr == ""
    code = "size_t send(tailwatch_monitor* m, char* to) { return tailwatch_encode_short_event(m, to, 51); }"
    assert "built without nanopb" in compile_with(tmp_path / "odd.h", compiler, code).stderr


def test_export_never_replaces_its_input(model: Path) -> None:
    assert "would replace the model" in run("export", model, "-o", model, status=2).stderr


def test_the_manuals_firmware_examples_compile(model: Path, tmp_path: Path) -> None:
    run("export", model, "-o", tmp_path / "pump.h")
    examples = re.findall(r'```(c|cpp)\n#include "pump.h"\n(.*?)```', (ROOT / "docs/firmware.md").read_text(), re.S)
    assert len(examples) == 2
    for language, code in examples:
        compiler = ["gcc", "-std=c99", "-xc"] if language == "c" else ["g++", "-std=c++20", "-xc++"]
        code = "void raise_alarm(const char* channel);\n" + code
        assert compile_with(tmp_path / "pump.h", [*compiler, "-fsyntax-only"], code).stderr == ""


def test_the_manuals_examples_of_saving_loading_and_encoding_compile(model: Path, tmp_path: Path) -> None:
    run("export", model, "-o", tmp_path / "pump.h")
    page = (ROOT / "docs/firmware.md").read_text()
    examples = re.findall(r"```cpp\n(#include <tailwatch/wire/.*?>\n)(.*?)```", page, re.S)
    assert len(examples) == 3
    for include, code in examples:
        flash = ", tailwatch::wire::Storage& flash, unsigned uptime_s" if "flash" in code else ""
        code = (f"{include}extern std::span<const std::byte> slot; void radio_send(std::span<std::byte>);\n"
                f"void example(pump_monitor& monitor{flash}) {{\n{code}}}")
        compiler = ["g++", "-std=c++20", "-fsyntax-only", "-Wno-unused-variable", "-xc++"]
        assert compile_with(tmp_path / "pump.h", compiler, code).stderr == ""
