/** Decibels from the top of a chart to its foot. */
const spectrumDepth = 60;

/**
 * One kind of spectrum, as it is in an episode and as it is when healthy.
 * @param {string} title
 * @param {number} reach Hz at the right edge.
 * @param {number[]} now
 * @param {number[]} healthy
 * @param {number} mark The Hz of a line to point out, or 0.
 */
function spectrumChart(title, reach, now, healthy, mark) {
  const { level_unit: unit, resolution } = /** @type {Spectra} */ (report.spectra);
  const [left, width, top, height] = [44, 456, 16, 120];
  const highest = 20 * Math.ceil((unit * Math.max(...now, ...healthy)) / 20);
  const step = reach / now.length;
  const x = (/** @type {number} */ hz) => left + (width * hz) / reach;
  const y = (/** @type {number} */ decibels) => top + (height * Math.min(highest - decibels, spectrumDepth)) / spectrumDepth;
  /** @type {(levels: number[], stroke: string) => SVGElement} */
  const curve = (levels, stroke) => {
    // The lowest bins hold the mean, and are left empty.
    const points = levels.map((level, i) => [(i + 0.5) * step - resolution / 2, unit * level]).filter(([, level]) => level > -299);
    return shape("polyline", { points: points.map(([hz, level]) => `${x(hz).toFixed(1)},${y(level).toFixed(1)}`).join(" "), stroke });
  };

  const chart = shape("svg", { viewBox: "0 0 520 156", role: "img", "aria-label": title });
  for (let decibels = highest; decibels >= highest - spectrumDepth; decibels -= 20) {
    chart.append(
      shape("path", { d: `M${left} ${y(decibels)}h${width}`, stroke: "var(--rule)" }),
      shape("text", { x: left - 5, y: y(decibels) + 4, "text-anchor": "end" }, figure(10 ** (decibels / 20), 10 ** (decibels / 20)))
    );
  }
  const power = 10 ** Math.floor(Math.log10(reach / 3));
  const tick = power * (reach / power > 15 ? 5 : reach / power > 7 ? 2 : 1);
  for (let hz = 0; hz <= reach; hz += tick) {
    chart.append(shape("text", { x: x(hz), y: 151, "text-anchor": "middle" }, hz === 0 ? "0 Hz" : grouped(hz)));
  }
  if (mark > 0) {
    chart.append(
      shape("path", { d: `M${x(mark)} ${top}v${height}`, stroke: "var(--soft)", "stroke-dasharray": "3 3" }),
      shape("text", { x: x(mark), y: top - 5, "text-anchor": "middle" }, `${grouped(mark)} Hz`)
    );
  }
  chart.append(curve(healthy, "var(--line)"), curve(now, "var(--alarm)"));
  return element("div", element("p.soft", title), chart);
}

/**
 * The spectra of the axis that an episode is blamed on. Empty unless the recording is of waveforms.
 * @param {Episode} episode
 */
function spectraOf({ opening }) {
  const { spectra } = report;
  const own = spectra?.episodes[opening.episode];
  if (!spectra || !own?.levels) return "";
  const { name, healthy } = spectra.axes[own.axis];
  const mark = (/** @type {string} */ kind) => (own.marked === kind && opening.finding?.frequency) || 0;
  const band = spectra.envelope_band.map(grouped).join(" to ");
  /** @type {(stroke: string, words: string) => HTMLElement} */
  const key = (stroke, words) => {
    const swatch = element("span.swatch");
    swatch.style.background = stroke;
    return element("span", swatch, words);
  };
  const source = spectra.source === "model" ? "Healthy, from the model" : "Outside episodes";
  return element(
    "div.spectra",
    element("p.key", key("var(--alarm)", "This episode"), healthy ? key("var(--line)", source) : ""),
    spectrumChart(`Spectrum of ${name} (RMS)`, spectra.reach, own.levels.signal, healthy?.signal ?? [], mark("signal")),
    spectrumChart(
      `Envelope of ${band} Hz: a line is an impact that repeats`,
      spectra.envelope_reach,
      own.levels.envelope,
      healthy?.envelope ?? [],
      mark("envelope")
    )
  );
}
