"""What the gateway makes of payloads, and what it publishes."""

import json
import re
import subprocess
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pytest

from mqtt_devices import RATE, as_json, episodes, in_turn, readings, watched
from mqtt_rig import Rig, rig_in, wait_for
from program import run


@pytest.fixture
def rig(tmp_path: Path) -> Iterator[Rig]:
    with rig_in(tmp_path) as started:
        yield started


def channels_of(rig: Rig, file: str) -> list[str]:
    held = json.loads(run("inspect", rig.folder / "state/streams" / file, "--json").stdout)
    return [channel["name"] if isinstance(channel, dict) else channel for channel in held["channels"]]


def test_every_payload_form_gives_the_episodes_of_watch(rig: Rig) -> None:
    rows = readings(1)
    records = rows.to_dict("records")
    gateway = rig.gateway(*RATE, "--join-window", "1m")
    rig.client.send(as_json("plant/json", rows))
    turned = (dict([*r.items()][i % 4:] + [*r.items()][:i % 4]) for i, r in enumerate(records))
    rig.client.send(("plant/turned", json.dumps(record)) for record in turned)
    rig.client.send(("plant/batch", json.dumps(records[i:i + 50])) for i in range(0, len(records), 50))
    rig.client.send(
        (
            "plant/lines",
            "\n".join(
                f"pump,site=a flow={r['flow']},heat={r['heat']},load={r['load']},note=\"ok\" {r['time']}000000000\n"
                f"pump,site=b flow=1 {r['time']}000000000"
                for r in records[i:i + 10]
            ),
        )
        for i in range(0, len(records), 10)
    )
    assert gateway.stop() == 0
    expected = watched(rig.folder, rows, *RATE)
    for topic in "json", "turned", "batch", "lines":
        assert episodes(rig.client.events(f"plant/{topic}")) == expected
    assert {event["stream"] for event in rig.client.events("plant/lines")} == {"plant/lines/pump,site=a"}


def test_sibling_topics_are_one_stream(rig: Rig) -> None:
    rows = readings(2).drop(columns="time")
    options = (*RATE, "--sample-period", "1s")
    gateway = rig.gateway(*options, "--join-window", "1m")
    rig.client.send(
        (f"plant/pump/{name}", str(value)) for row in rows.to_dict("records") for name, value in row.items()
    )
    gateway.wait_for_metric("samples_total", len(rows))
    keys = ("event", "row", "rarity", "channels")
    assert episodes(rig.client.events("plant/pump"), keys) == episodes(watched(rig.folder, rows, *options), keys)


def test_a_sample_does_not_wait_for_ever_for_a_sibling(rig: Rig) -> None:
    gateway = rig.gateway("--join-window", "50ms", "--levels", 2)
    rig.client.send([("plant/node/sensor/heat/state", "21.5"), ("plant/node/imu", '{"x": 1}')])
    gateway.wait_for_metric("samples_total", 1)
    rig.client.send([("plant/node/imu", '{"x": 2}')])
    gateway.wait_for_metric("samples_total", 2)
    gateway.stop()
    assert channels_of(rig, "plant+node.tws") == ["sensor/heat/state", "imu.x"]


def test_default_rate_with_nested_missing_and_text_fields(rig: Rig) -> None:
    rows = readings(3).rename(columns={"heat": "motor.heat"})
    rows.loc[5::7, "load"] = np.nan
    gateway = rig.gateway()
    rig.client.send(
        (
            "plant/a",
            json.dumps(
                {
                    "time": r["time"],
                    "id": 7,
                    "seq": i,
                    "state": "on",
                    "flow": r["flow"],
                    "motor": {"heat": str(r["motor.heat"])},
                    **({"load": r["load"]} if r["load"] == r["load"] else {"load": "n/a"} if i % 2 else {}),
                }
            ),
        )
        for i, r in enumerate(rows.to_dict("records"))
    )
    gateway.wait_for_metric("samples_total", len(rows))
    assert "once in 30 days" in gateway.log()
    assert episodes(rig.client.events("plant/a")) == watched(rig.folder, rows, "--false-alarm-every", "30d")


def test_a_field_that_comes_later_is_watched_and_nothing_warms_up_again(rig: Rig) -> None:
    rows = readings(4, 2000, faults=[]).assign(late=np.random.default_rng(0).normal(size=2000))
    rows.loc[:599, "late"] = np.nan
    rows.loc[620:630, "flow"] += 25
    rows.loc[1800:1810, "late"] += 25
    gateway = rig.gateway(*RATE)
    rig.client.send(as_json("plant/a", rows))
    gateway.wait_for_metric("samples_total", len(rows))
    opened = {
        (event["row"], event["channels"][0]["name"])
        for event in rig.client.events("plant/a")
        if event["event"] == "open"
    }
    assert {(621, "flow"), (1801, "late")} <= opened


def test_status_follows_the_stream_and_is_retained(rig: Rig) -> None:
    messages = as_json("plant/a", readings(5, faults=[700]))
    gateway = rig.gateway(*RATE, "--name", "g")
    for start, end, status in (0, 3, "warming_up"), (3, 700, "normal"), (700, 705, "alarm"), (705, 900, "normal"):
        rig.client.send(messages[start:end])
        rig.client.wait_for_status("plant/a", status)
    gateway.stop()
    assert rig.client.latest("tailwatch/gateways/g") == b"offline"

    gateway = rig.gateway("--name", "g", "--silent-after", "200ms")
    rig.client.wait_for_status("plant/a", "silent")
    assert rig.client.latest("tailwatch/gateways/g") == b"online"
    gateway.kill()
    wait_for(lambda: rig.client.latest("tailwatch/gateways/g") == b"offline", "the will")
    rig.new_client("late").wait_for_status("plant/a", "silent")


@pytest.mark.parametrize("version", ["5", "3.1.1"])
def test_output_retained_messages_and_overlapping_filters_teach_nothing(rig: Rig, version: str) -> None:
    rig.client.send([("plant/old", '{"x": 1}')], retain=True)
    options = (*RATE, "--mqtt-version", version, "--home-assistant", "--subscribe", "plant/+", "--commands")
    gateway = rig.gateway(*options, subscribe="#")
    other = rig.gateway(*RATE, "--prefix", "elsewhere", state="other")
    rig.client.send(as_json("plant/a", readings(6)), retain=True)
    for running in other, gateway:
        running.wait_for_metric("samples_total", 1500)
    assert other.metric("events_total") > 0
    other.stop()
    gateway.stop()
    gateway = rig.gateway(*options, subscribe="#")
    rig.client.send([("plant/b", '{"x": 1}')])
    rig.client.wait_for_status("plant/b", "warming_up")
    assert gateway.metric("samples_total") == 1
    gateway.stop()
    assert sorted(file.name for file in (rig.folder / "state/streams").iterdir()) == ["plant+a.tws", "plant+b.tws"]


def test_what_exceeds_a_limit_is_refused_and_the_rest_goes_on(rig: Rig) -> None:
    gateway = rig.gateway("--max-streams", 2, "--max-payload", 9000)
    refused = {
        "payload_size": ("plant/big", json.dumps({"x": 1, "pad": "." * 9000})),
        "unreadable": ("plant/deep", '{"a":' * 40 + "1" + "}" * 40),
        "no_channels": ("plant/text", '{"state": "on"}'),
        "topic": ("plant" + "/x" * 198, '{"x": 1}'),
        "channels": ("plant/wide", json.dumps({f"c{i}": i for i in range(300)})),
        "streams": ("plant/third", '{"x": 1}'),
    }
    rig.client.send([("plant/a", '{"x": 1}'), *refused.values(), ("plant/a", '{"x": 2}')])
    gateway.wait_for_metric("samples_total", 3)
    for reason, (topic, _) in refused.items():
        assert gateway.metric("refused_total", reason=reason) == 1, reason
        assert f"refused on {topic[:50]}" in gateway.log()


def test_a_topic_stays_text_in_files_metrics_and_discovery(rig: Rig) -> None:
    topics = ["plant/../../../out", 'plant/a"} 1 \\ {{ 7*7 }} é', "plant/" + "é" * 400, "plant/" + "é" * 401]
    gateway = rig.gateway("--home-assistant", "--silent-after", "100ms")
    rig.client.send((topic, '{"x": 1}') for topic in topics)
    for topic in topics:
        rig.client.wait_for_status(topic, "silent")
    page = gateway.metrics_page()
    assert page.count("tailwatch_stream_silent{") == len(topics)
    checked = subprocess.run(["promtool", "check", "metrics"], input=page, text=True, capture_output=True)
    assert (checked.returncode, checked.stdout + checked.stderr) == (0, "")

    configs = {
        topic: json.loads(payload) for topic, payload, _ in rig.client.received if topic.startswith("homeassistant/")
    }
    assert len(configs) == 2 * len(topics) == len({config["unique_id"] for config in configs.values()})
    for topic, config in configs.items():
        assert re.fullmatch(r"homeassistant/(binary_)?sensor/[a-zA-Z0-9_-]+/config", topic)
        assert topic.split("/")[2] == config["unique_id"]
        assert rig.client.latest(config["state_topic"]) and rig.client.latest(config["availability_topic"]) == b"online"
        assert "7*7" not in config["value_template"]
    gateway.stop()
    assert [file.parent for file in rig.folder.parent.rglob("*out.tws")] == [rig.folder / "state/streams"]
    assert "resumed 4 streams" in rig.gateway().log()


def test_commands_are_off_unless_enabled(rig: Rig) -> None:
    messages = as_json("plant/a", readings(7, faults=[700, 1100]))
    gateway = rig.gateway(*RATE, "--latch", subscribe="#")
    rig.client.send([*messages[:800], ("tailwatch/commands/plant/a", "acknowledge"), *messages[800:810]])
    gateway.wait_for_metric("samples_total", 810)
    assert gateway.metric("streams", status="alarm") == gateway.metric("refused_total", reason="command") == 1
    gateway.stop()

    gateway = rig.gateway(*RATE, "--latch", "--commands")
    rig.client.send(
        [
            ("tailwatch/commands/plant/a", "acknowledge"),
            *messages[810:1200],
            ("tailwatch/commands/plant/a", "relearn"),
            messages[1200],
        ]
    )
    rig.client.wait_for_status("plant/a", "warming_up")
    closes = [event for event in rig.client.events("plant/a") if event["event"] == "close"]
    assert [(event["episode"], event["ending"]) for event in closes] == [(1, "acknowledged"), (2, "reset")]
    rig.client.send([("tailwatch/commands/plant/a", "forget")])
    wait_for(lambda: rig.client.status("plant/a") is None, "the status to go")
    gateway.stop()
    assert not list((rig.folder / "state/streams").iterdir())


def test_a_standing_alarm_shows_everywhere_through_a_crash_until_a_shell_acknowledges_it(rig: Rig) -> None:
    messages = as_json("plant/a", readings(7, 3000, faults=[1000], lasting=2000))
    rate = ("--false-alarm-rate", "1e-5")
    gateway = rig.gateway(*rate)
    rig.client.send(messages[:2500])
    gateway.wait_for_metric("samples_total", 2500)
    gateway.kill()
    gateway = rig.gateway(*rate)

    def status() -> dict:
        return json.loads(rig.client.latest("tailwatch/status/plant/a") or "{}")

    wait_for(lambda: status().get("health", 100) < 50, "a status with its health")
    assert (status()["status"], status()["channel_health"]["heat"]) == ("alarm", 100)
    page = gateway.metrics_page()
    assert 'stream_alarm{stream="plant/a"} 1' in page and 'channel_health{stream="plant/a",channel="flow"} ' in page
    assert float(page.split('stream_health{stream="plant/a"} ')[1].split()[0]) < 50

    folder = ("--state", rig.folder / "state")
    assert "no stream 'plant/b'" in run("acknowledge", "plant/b", *folder, status=1).stderr
    run("acknowledge", "plant/a", *folder)
    gateway.kill()
    rig.gateway(*rate)
    rig.client.send(messages[2500:])
    rig.client.wait_for_status("plant/a", "normal")
    assert [(event["row"], event.get("ending")) for event in rig.client.events("plant/a")] == [
        (1001, None), (2501, "acknowledged")]
    assert "not in alarm" in run("acknowledge", "plant/a", *folder, status=1).stderr
    assert "running gateway" in run("acknowledge", "plant/a", "--state", rig.folder, status=1).stderr


def test_events_from_firmware_are_decoded_and_passed_on(rig: Rig) -> None:
    event = (Path(__file__).parents[1] / "fuzz/seeds/payload/firmware_event").read_bytes()
    gateway = rig.gateway("--channels", "flow,heat")
    rig.client.send([("plant/edge", event), ("plant/edge", event), ("plant/edge", event[:-3])])
    gateway.wait_for_metric("refused_total", 1, reason="unreadable")
    rig.client.wait_for_status("plant/edge", "alarm")
    rig.client.catch_up()
    first, again = (json.loads(payload) for to, payload, _ in rig.client.received if "/events/plant/edge" in to)
    assert (first["event"], first["episode"], first["row"], first["rarity"]) == ("open", 3, 1234, 6.5)
    assert (first["channels"][0]["name"], first["channels"][0]["observed"]) == ("heat", 80)
    assert first["id"] == again["id"]


def test_a_payloads_time_comes_before_its_arrival(rig: Rig) -> None:
    rows = readings(8, 710, faults=[700]).rename(columns={"time": "when"})
    gateway = rig.gateway(*RATE, "--time", "when")
    rig.client.send(as_json("plant/a", rows.assign(when=rows["when"] * 1000)))
    gateway.wait_for_metric("samples_total", len(rows))
    assert rig.client.events("plant/a")[-1]["time"].startswith("2023-11-14T22:25:00")


def test_devices_that_share_a_topic_are_told_apart_by_a_field(rig: Rig) -> None:
    devices = {"a/#": readings(1, 800, [700]), "b": readings(2, 800, [600])}
    gateway = rig.gateway(*RATE, "--stream-by", "unit")
    rig.client.send(("plant/all", text) for _, text in in_turn({k: v.assign(unit=k) for k, v in devices.items()}))
    gateway.wait_for_metric("samples_total", 1600)
    for stream, rows in zip(["plant/all/a%2F%23", "plant/all/b"], devices.values()):
        events = [event for event in rig.client.events("plant/all") if event["stream"] == stream]
        assert episodes(events) == watched(rig.folder, rows, *RATE)
