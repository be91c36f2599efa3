#include "gateway/housekeeping.hpp"

#include <doctest/doctest.h>

using namespace tailwatch::gateway;

TEST_CASE("housekeeping is told from measurements with like names") {
  for (const std::string name :
       {"battery", "UptimeSec", "Wifi.RSSI", "garage_wifi_signal", "sensor/uptime/state", "ENERGY.Yesterday",
        "aenergy.minute_ts", "update.installed_version", "params.sys.ram_free"}) {
    CHECK_MESSAGE(is_housekeeping_field(name), name);
  }
  for (const std::string name :
       {"battery.current", "battery_temperature", "heap_temperature", "band_energy", "ENERGY.Power",
        "wifi_plug_power", "signal", "sys", "voltage", "total", "ENERGY.Today", "aenergy.total", ""}) {
    CHECK_MESSAGE(!is_housekeeping_field(name), name);
  }
  for (const std::string topic :
       {"zigbee2mqtt/lamp/set", "zigbee2mqtt/lamp/set/brightness", "tele/plug/STATE",
        "zigbee2mqtt/bridge/health", "cmnd/plug/Dimmer", "shellies/a/announce"}) {
    CHECK_MESSAGE(is_housekeeping_topic(topic), topic);
  }
  for (const std::string topic : {"zigbee2mqtt/bridge camera", "tele/plug/SENSOR", "plant/offset",
                                  "plant/set/flow", "plant/energy", "shellyplus1pm-a/status/switch:0", "#"}) {
    CHECK_MESSAGE(!is_housekeeping_topic(topic), topic);
  }
}
