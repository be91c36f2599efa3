const channelsAtFirst = 10;

/** The stretch that the channels' charts show. */
const view = {
  span: axis.whole,
  /** @type {Chart[]} */
  charts: [],

  /** @param {Span} span Kept inside the recording, and at least a few rows wide. */
  show([from, to]) {
    const [first, last] = axis.whole;
    const width = Math.min(Math.max(to - from, 8 * axis.step), last - first);
    const start = Math.min(Math.max((from + to - width) / 2, first), last - width);
    this.span = [start, start + width];
    byId("window").textContent = `${axis.label(start)} to ${axis.label(start + width)}`;
    for (const chart of this.charts) chart.refresh();
  },

  /**
   * @param {number} scale Of the width.
   * @param {number} shift In widths.
   */
  move(scale, shift) {
    const width = this.span[1] - this.span[0];
    const middle = this.span[0] + width * (0.5 + shift);
    this.show([middle - (scale * width) / 2, middle + (scale * width) / 2]);
  },

  /** @param {Span} span */
  visit(span) {
    this.show(span);
    byId("traces-section").scrollIntoView();
  },
};

/** Charts are drawn as they come near the screen, so that hundreds of channels cost no more than ten. */
const nearScreen = new IntersectionObserver(
  (changes) => {
    for (const change of changes) {
      const chart = view.charts.find(({ plot }) => plot === change.target);
      if (!chart) continue;
      chart.near = change.isIntersecting;
      chart.refresh();
    }
  },
  { rootMargin: "1200px" }
);

/**
 * @param {CanvasRenderingContext2D} canvas
 * @param {PlotArea} area
 * @param {Dygraph} graph
 */
function shadeEpisodes(canvas, area, graph) {
  /** @type {(from: number, to: number) => void} */
  const band = (from, to) => {
    const [left, right] = [from, to].map((x) => graph.toDomXCoord(x - axis.step / 2));
    const width = Math.max(right - left, 3);
    canvas.rect((left + right - width) / 2, area.y, width, area.h);
  };
  canvas.save();
  canvas.beginPath();
  canvas.rect(area.x, area.y, area.w, area.h);
  canvas.clip();
  const warmUp = report.input.rows - report.rates.scored;
  canvas.beginPath();
  if (warmUp > 0) band(axis.whole[0], axis.ofRow(warmUp));
  canvas.fillStyle = colour("warm");
  canvas.fill();

  canvas.beginPath();
  const [begin, end] = axis.buckets(graph.xAxisRange());
  for (let bucket = begin; bucket < end; ++bucket) {
    if (!axis.alarms[bucket]) continue;
    const from = axis.positions[bucket];
    while (bucket + 1 < end && axis.alarms[bucket + 1]) ++bucket;
    band(from, axis.ofRow(axis.starts[bucket + 1] - 1) + axis.step);
  }
  canvas.fillStyle = colour("band");
  canvas.fill();
  canvas.restore();
}

/** One channel, zoomed with the others. */
class Chart {
  /**
   * @param {(Node | string)[]} title
   * @param {() => Series} series
   */
  constructor(title, series) {
    this.series = series;
    this.plot = element("div.plot");
    this.reading = element("span.reading");
    this.root = element("div.trace", element("div.trace-head", ...title, this.reading), this.plot);
    this.near = false;
    /** @type {Dygraph | undefined} */
    this.graph = undefined;
    /** @type {Span | undefined} */
    this.drawn = undefined;
    view.charts.push(this);
    nearScreen.observe(this.plot);
  }

  span() {
    return view.span;
  }

  /** @param {Span} span */
  zoomed(span) {
    view.show(span);
  }

  /** @param {Point[]} points */
  scale(points) {
    const valueRange = rangeOf(points.map((point) => point[1]));
    const axisLabelFormatter = (/** @type {number} */ y) => figure(y, (valueRange[1] - valueRange[0]) / 10);
    return { file: points, axes: { y: { valueRange, axisLabelFormatter } } };
  }

  /** @param {number} y */
  describe(y) {
    const [low, high] = this.graph ? this.graph.yAxisRange() : [0, 1];
    return figure(y, (high - low) / 100);
  }

  /** @type {typeof shadeEpisodes} */
  underlay(canvas, area, graph) {
    shadeEpisodes(canvas, area, graph);
  }

  /** @returns {object} */
  options() {
    const dates = { ticker: Dygraph.dateTicker, axisLabelFormatter: Dygraph.dateAxisLabelFormatter };
    const numbers = { axisLabelFormatter: (/** @type {number} */ x) => (axis.kind === "rows" ? grouped(x) : axis.label(x)) };
    return {
      labels: ["x", "y"],
      labelsUTC: true,
      legend: "never",
      color: colour("line"),
      gridLineColor: colour("rule"),
      axisLineColor: colour("rule"),
      drawGapEdgePoints: true,
      pointSize: 1.5,
      axes: {
        x: { ...(axis.kind === "date" ? dates : numbers), pixelsPerLabel: 65, axisLabelWidth: 80, drawGrid: false },
        y: { axisLabelWidth: 52, pixelsPerLabel: 16 },
      },
      // Touch is left to the browser, so that the page still scrolls.
      interactionModel: {
        willDestroyContextMyself: true,
        mousedown: Dygraph.defaultInteractionModel.mousedown,
        dblclick: () => view.show(axis.whole),
      },
      underlayCallback: this.underlay.bind(this),
      zoomCallback: (/** @type {number} */ from, /** @type {number} */ to) => this.zoomed([from, to]),
      highlightCallback: (/** @type {Event} */ _, /** @type {number} */ x, /** @type {{yval: number}[]} */ at) => {
        this.reading.textContent = `${axis.label(x)}  ·  ${this.describe(at[0].yval)}`;
      },
      unhighlightCallback: () => this.reading.replaceChildren(),
    };
  }

  refresh() {
    const span = this.span();
    if (!this.near || this.drawn === span || this.plot.clientWidth === 0) return;
    this.drawn = span;
    const points = this.series().line(span, this.plot.clientWidth);
    this.graph = this.graph || new Dygraph(this.plot, [[span[0], 0]], this.options());
    this.graph.updateOptions({ ...this.scale(points.length > 0 ? points : [[span[0], NaN]]), dateWindow: [...span] });
  }
}

/** Rarity is drawn by its square root, so that a fault at 40 does not flatten the threshold at 4. */
class RarityChart extends Chart {
  /** @param {string} note */
  constructor(note) {
    const series = new Series(report.traces.rarity);
    super([element("b", "Rarity"), element("span.soft", note)], () => series);
  }

  /** @param {Point[]} points */
  scale(points) {
    const highest = Math.max(report.rates.threshold * 1.5, ...points.map(([, y]) => y || 0));
    const top = Math.sqrt(highest) * 1.22;
    const marks = highest > 150 ? [0, 20, 100, 300] : highest > 16 ? [0, 4, 15, 40, 80] : [0, 1, 4, 9];
    const ticker = () => marks.map((mark) => ({ v: Math.sqrt(mark), label: String(mark) }));
    return {
      file: points.map(([x, y]) => /** @type {Point} */ ([x, Math.sqrt(Math.max(y, 0))])),
      axes: { y: { valueRange: /** @type {Span} */ ([0, top]), axisLabelFormatter: String, ticker } },
    };
  }

  /** @param {number} y */
  describe(y) {
    return (y * y).toFixed(1);
  }

  /** @type {typeof shadeEpisodes} */
  underlay(canvas, area, graph) {
    shadeEpisodes(canvas, area, graph);
    const y = Math.round(graph.toDomYCoord(Math.sqrt(report.rates.threshold)));
    canvas.save();
    canvas.fillStyle = colour("alarm");
    for (let x = area.x; x < area.x + area.w; x += 8) canvas.fillRect(x, y, 5, 1);
    canvas.font = "11px system-ui, sans-serif";
    canvas.fillText("alarm", area.x + 4, y - 4);
    canvas.font = "bold 11px system-ui, sans-serif";
    canvas.textAlign = "center";
    /** @type {number[]} */
    const taken = [];
    for (const episode of rarestFirst()) {
      const x = graph.toDomXCoord(axis.ofRow((episode.first + episode.last) >> 1));
      if (x < area.x || x > area.x + area.w || taken.some((other) => Math.abs(other - x) < 28)) continue;
      taken.push(x);
      canvas.fillText(String(episode.opening.episode), x, area.y + 11);
    }
    canvas.restore();
  }
}

/** The whole recording. A drag across it opens that stretch below. */
class Overview extends RarityChart {
  span() {
    return axis.whole;
  }

  /** @param {Span} span */
  zoomed(span) {
    this.drawn = undefined;
    this.refresh();
    view.visit(span);
  }
}

function rarestFirst() {
  return [...report.episodes].sort((a, b) => b.rarity - a.rarity);
}

/** For each channel, the episodes that name it, and how much of the blame it takes. */
function blame() {
  const all = report.channels.map((name, index) => ({ name, index, weight: 0, episodes: new Set() }));
  for (const { opening, closing, rarity } of report.episodes) {
    for (const cause of [...opening.channels, ...(closing ? closing.channels : [])]) {
      all[cause.index].weight += cause.share * rarity;
      all[cause.index].episodes.add(opening.episode);
    }
  }
  return all;
}

function drawTraces() {
  const overview = new Overview("how unusual each sample is: 4 means 1 in 10,000");
  overview.plot.classList.add("tall");
  byId("overview").append(overview.root);

  const many = report.channels.length > channelsAtFirst;
  const channels = many ? blame().sort((a, b) => b.weight - a.weight) : blame();
  const charts = channels.map(({ name, index, episodes }) => {
    const numbers = [...episodes].join(", ");
    const named = episodes.size > 4 ? `in ${episodes.size} episodes` : `in episode${episodes.size > 1 ? "s" : ""} ${numbers}`;
    const note = report.traces.channels[index].count === 0 ? element("span.soft", "no values") : "";
    const title = [element("b", name), episodes.size > 0 ? element("span.blamed", named) : note];
    return new Chart(title, () => seriesOf(index));
  });
  if (charts.length < 3) charts.forEach((chart) => chart.plot.classList.add("tall"));
  byId("traces").append(new RarityChart("").root, ...charts.slice(0, channelsAtFirst).map((chart) => chart.root));
  if (many) {
    const showAll = () => {
      byId("traces").append(...charts.slice(channelsAtFirst).map((chart) => chart.root));
      byId("traces-more").replaceChildren();
    };
    byId("traces-more").append(button(`Show all ${charts.length} channels`, showAll));
  }

  byId("traces-help").textContent = [
    "Drag across a chart to zoom, and double-click to see it all.",
    report.episode_count > 0 ? "Episodes are red." : "",
    report.rates.scored < report.input.rows ? "Warm-up is grey." : "",
    many && report.episode_count > 0 ? "The channels most to blame come first." : "",
    report.traces.rarity.high ? "Where rows share a point, their lowest and highest values are both drawn." : "",
    axis.kind === "rows" && report.input.first_time ? "The clock stalls or steps back, so the axis counts rows." : "",
  ].join(" ");
  byId("zoom").append(
    button("←", () => view.move(1, -0.5), "Earlier"),
    button("+", () => view.move(0.4, 0), "Zoom in"),
    button("−", () => view.move(2.5, 0), "Zoom out"),
    button("→", () => view.move(1, 0.5), "Later"),
    button("All", () => view.show(axis.whole))
  );
  window.addEventListener("beforeprint", () => {
    for (const chart of view.charts) chart.near = true;
    view.show(view.span);
  });
  view.show(axis.whole);
}
