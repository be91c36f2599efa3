"""Reports, as headless Chromium shows them."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pytest
from chromium import Browser, start_chromium
from program import json_lines, run, save
from selenium import webdriver
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait


@pytest.fixture(scope="module")
def browser() -> Iterator[Browser]:
    driver = start_chromium()
    yield driver
    driver.quit()


def show(browser: Browser, table: Path, *options: object) -> Path:
    """Opens a table's report, and checks that it draws with no error and no request."""
    page = table.with_suffix(".html")
    run("report", table, "-o", page, *options)
    browser.get_log("performance")
    browser.get(page.as_uri())
    WebDriverWait(browser, 60).until(lambda _: browser.find_elements(By.CSS_SELECTOR, "#overview canvas"))
    assert browser.get_log("browser") == []
    messages = [json.loads(entry["message"])["message"] for entry in browser.get_log("performance")]
    asked = {each["params"]["request"]["url"] for each in messages if each["method"] == "Network.requestWillBeSent"}
    assert {url for url in asked if not url.startswith(("data:", "chrome"))} == {page.as_uri()}
    return page


def mouse(browser: Browser) -> Any:
    chains: Any = webdriver.ActionChains
    return chains(browser)


def text_of(browser: Browser, selector: str) -> str:
    return str(browser.find_element(By.CSS_SELECTOR, selector).text)


def channel_chart(browser: Browser, expression: str) -> Any:
    """Something of the first channel's graph, once it is on the screen."""
    browser.execute_script("view.charts[1].plot.scrollIntoView({block: 'center'})")
    drawn = "return view.charts[1].near && !!view.charts[1].graph"
    WebDriverWait(browser, 60).until(lambda _: browser.execute_script(drawn))
    return browser.execute_script(f"return view.charts[1].graph.{expression}")


def test_it_tells_what_watch_does_and_zooms(browser: Browser, tmp_path: Path) -> None:
    table = tmp_path / "pump.csv"
    table.write_text(run("simulate", "pump").stdout)
    opened = [event for event in json_lines("watch", table) if event["event"] == "open"]
    show(browser, table)
    assert text_of(browser, "h1").startswith(f"{len(opened)} unusual episodes in")
    listed = text_of(browser, "#episodes")
    assert sum(event["time"][:19].replace("T", " ") in listed for event in opened) == min(len(opened), 5)

    first, last = channel_chart(browser, "xAxisRange()")
    plot = browser.find_elements(By.CSS_SELECTOR, "#traces .plot")[1]
    mouse(browser).click_and_hold(plot).move_by_offset(50, 0).move_by_offset(50, 0).release().perform()
    low, high = channel_chart(browser, "xAxisRange()")
    assert first < low < high < last and high - low == pytest.approx(0.095 * (last - first), rel=0.2)
    assert browser.execute_script("return view.charts[2].graph.xAxisRange()") == [low, high]
    mouse(browser).double_click(plot).perform()
    assert channel_chart(browser, "xAxisRange()") == [first, last]

    browser.find_element(By.CSS_SELECTOR, ".sketch").click()
    low, high = channel_chart(browser, "xAxisRange()")
    assert high - low < (last - first) / 4
    assert any(low < pd.Timestamp(event["time"]).timestamp() * 1000 < high for event in opened)
    assert browser.get_log("browser") == []


def test_names_stay_text(browser: Browser, tmp_path: Path) -> None:
    names = ["</script><script>window.ran=1</script>", "<img src=x onerror=window.ran=1>", "=1+1", "<!--/*DATA*/"]
    rows = np.random.default_rng(1).standard_t(4, (3000, 4))
    rows[2000:2003] = 500
    table = save(tmp_path / "<b>.csv", pd.DataFrame(rows, columns=names))
    show(browser, table)
    assert browser.execute_script("return window.ran") is None
    assert browser.find_elements(By.TAG_NAME, "img") == []
    assert all(name in text_of(browser, "#traces") for name in names)
    assert "<b>.csv" in browser.title and str(tmp_path) not in browser.page_source
    assert ",'=1+1," in run("simulate", table).stdout.splitlines()[0]


def test_thinning_keeps_a_spike(browser: Browser, tmp_path: Path) -> None:
    """In the warm-up, where no episode draws attention to it."""
    rows = 1e9 + np.random.default_rng(2).normal(size=(150_000, 1)).round(2)
    rows[101], rows[103] = 1e9 + 80, 1e9 - 60
    show(browser, save(tmp_path / "long.csv", rows))
    assert browser.execute_script("return axis.positions.length") < 50_000
    drawn = [y for _, y in channel_chart(browser, "rawData_")]
    assert (min(drawn), max(drawn)) == pytest.approx((1e9 - 60, 1e9 + 80), abs=1e-3)


def test_many_channels_always_in_alarm_fit_a_phone(browser: Browser, tmp_path: Path) -> None:
    rows = np.random.default_rng(3).normal(size=(20_000, 38)).round(3)
    rows[:, 5] = np.nan
    page = show(browser, save(tmp_path / "wide.csv", rows), "--false-alarm-rate", 0.05)
    assert page.stat().st_size < 5_000_000
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride",
                            {"width": 360, "height": 800, "deviceScaleFactor": 1, "mobile": False})
    browser.find_element(By.CSS_SELECTOR, "#traces-more button").click()
    assert len(browser.find_elements(By.CSS_SELECTOR, "#traces .plot")) == 1 + 38
    assert browser.execute_script("return document.documentElement.scrollWidth") <= 360
    browser.execute_cdp_cmd("Emulation.clearDeviceMetricsOverride", {})
    assert browser.get_log("browser") == []


def test_classes_colour_the_directions(browser: Browser, tmp_path: Path) -> None:
    random = np.random.default_rng(4)
    left = random.random(3000) < 0.5
    sizes = (1 + random.pareto(1, (3000, 1))) * random.uniform(0.8, 1.2, (3000, 2))
    rows = pd.DataFrame(sizes * np.where(left[:, None], [1, 0.1], [0.1, 1]), columns=["a", "b"])
    table = save(tmp_path / "classes.csv", rows.assign(label=np.where(left, "<i>left", "right")))
    run("fit", table, "--label", "label", "-o", tmp_path / "classes.twm")
    show(browser, table, "--model", tmp_path / "classes.twm")
    assert "<i>left" in text_of(browser, "#angles-key")
    assert len({dot.get_attribute("fill") for dot in browser.find_elements(By.CSS_SELECTOR, "#angles circle")}) >= 2


def test_a_model_and_a_short_file(browser: Browser, tmp_path: Path) -> None:
    healthy, short, model = tmp_path / "healthy.csv", tmp_path / "short.csv", tmp_path / "pump.twm"
    healthy.write_text(run("simulate", "pump", "--healthy", "--rows", 5000).stdout)
    short.write_text(run("simulate", "pump", "--healthy", "--rows", 1).stdout)
    show(browser, short)
    assert text_of(browser, "h1") == "Too short to judge"
    run("fit", healthy, "-o", model)
    show(browser, healthy, "--model", model)
    assert "pump.twm" in text_of(browser, "#device") and text_of(browser, "#device").count(" KB") >= 2
    assert browser.find_elements(By.CSS_SELECTOR, "#angles circle") != []
    assert "would replace" in run("report", short, "-o", short, status=2).stderr


def test_waveforms_show_the_healthy_spectrum_beside_the_episodes(browser: Browser, tmp_path: Path) -> None:
    seconds = np.arange(100_000) / 12_000
    values = np.random.default_rng(1).normal(0, 0.01, len(seconds)) + 0.1 * np.sin(2 * np.pi * 1500 * seconds)
    run("fit", save(tmp_path / "healthy.csv", values[:, None]), "--waveform", "12kHz", "--rpm", 1800,
        "--orders", "outer-race=3.5", "-o", tmp_path / "a.twm")
    values += (seconds > 4) * (1 + 0.5 * np.sin(2 * np.pi * 105 * seconds)) * np.sin(2 * np.pi * 3000 * seconds)
    show(browser, save(tmp_path / "trial.csv", values[:, None]), "--model", tmp_path / "a.twm")
    assert "s0: outer-race frequency (105 Hz) is" in text_of(browser, ".finding")
    assert "Healthy, from the model" in text_of(browser, ".spectra")
    healthy, now, _, envelope = (np.array([point.split(",") for point in line.get_attribute("points").split()], float)
                                 for line in browser.find_elements(By.CSS_SELECTOR, ".spectra polyline")[:4])
    tops = np.array([curve[curve[:, 1].argmin()] for curve in (healthy, now, envelope)])
    # The charts run from 44 to 500 across, and 2 units down are a decibel.
    np.testing.assert_allclose((tops[:, 0] - 44) / 456 * [6000, 6000, 750], [1500, 3000, 105], atol=4)
    assert (tops[0, 1] - tops[1, 1]) / 2 == pytest.approx(20, abs=0.5)
