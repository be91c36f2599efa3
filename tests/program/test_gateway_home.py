"""Zigbee2MQTT, Tasmota, ESPHome and Shelly, with all that they say besides their measurements."""

import json
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from mqtt_devices import EPOCH
from mqtt_rig import rig_in

ROWS, FAULT = 700, 650


def household(row: int, random: np.random.Generator) -> Iterator[tuple[str, object]]:
    """A minute's messages. The battery drops, midnight passes, devices restart and update; then comes a fault."""

    def near(mean: float, deviation: float, fails: bool = False) -> float:
        return round(random.normal(mean + 200 * deviation * (fails and row == FAULT), deviation), 2)

    now = EPOCH + 60 * row
    local = time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(now))
    today, uptime, link = 0.002 * (row % 450), 60 * (row % 500), 20 if row == 520 else 100
    yield "zigbee2mqtt/Living room", {
        "battery": 100 - row // 400,
        "humidity": near(45, 1),
        "last_seen": f"{local}Z",
        "linkquality": link,
        "temperature": near(21, 0.2, True),
        "update": {"installed_version": 5 + row // 550, "state": "idle"},
        "voltage": 3000 - 100 * (row // 400),
    }
    yield "zigbee2mqtt/heater", {"energy": today, "linkquality": link, "state": "ON", "voltage": near(230, 1, True)}
    yield "zigbee2mqtt/lamp/set", {"brightness": 254 * (row == 480)}
    yield "zigbee2mqtt/bridge/logging", {"level": "info", "message": "published"}
    energy = {"Total": 100 + 0.002 * row, "Yesterday": 1 + row // 450, "Today": today, "Power": near(120, 3, True)}
    yield "tele/plug/SENSOR", {"Time": local, "ENERGY": {"TotalStartTime": "2020-01-01T00:00:00", **energy}}
    yield "tele/plug/STATE", {"Time": local, "UptimeSec": uptime, "MqttCount": 1 + row // 500}
    yield "tele/plug/LWT", "Online"
    yield "stat/plug/POWER", "ON"
    yield "attic/sensor/temperature/state", near(20, 0.3, True)
    yield "attic/sensor/uptime/state", uptime
    yield "shellies/plug/relay/0/power", near(60, 1, True)
    yield "shellies/plug/relay/0/energy", uptime
    counted = {"total": uptime, "by_minute": [0, 0, 0], "minute_ts": now}
    yield "shellyplus1pm/status/switch:0", {"id": 0, "apower": near(60, 1, True), "aenergy": counted}


def test_only_measurements_raise_alarms(tmp_path: Path) -> None:
    random = np.random.default_rng(1)
    messages = [message for row in range(ROWS) for message in household(row, random)]
    with rig_in(tmp_path) as rig:
        gateway = rig.gateway("--sample-period", "1m", subscribe="#")
        asked = rig.gateway("--prefix", "asked", state="asked", subscribe="tele/+/STATE")
        rig.client.send((topic, said if isinstance(said, str) else json.dumps(said)) for topic, said in messages)
        gateway.wait_for_metric("samples_total", 6 * ROWS)
        asked.wait_for_metric("samples_total", ROWS)
        assert gateway.stop() == 0
        rig.client.catch_up()
        events = [json.loads(payload) for topic, payload, _ in rig.client.received if "/events/" in topic]
    assert [(e["stream"], e["row"] - 1, e["channels"][0]["name"]) for e in events if e["event"] == "open"] == [
        ("zigbee2mqtt/Living room", FAULT, "temperature"),
        ("zigbee2mqtt/heater", FAULT, "voltage"),
        ("tele/plug/SENSOR", FAULT, "ENERGY.Power"),
        ("attic/sensor/temperature", FAULT, "temperature"),
        ("shellies/plug/relay/0", FAULT, "power"),
        ("shellyplus1pm/status/switch:0", FAULT, "apower"),
    ]
    log = gateway.log()
    assert "saved 6 streams" in log
    assert "new stream zigbee2mqtt/heater: watching energy, voltage; left out: linkquality\n" in log
    assert log.count("refused on") == 1 and "uptime is watched only if --channels names it" in log
