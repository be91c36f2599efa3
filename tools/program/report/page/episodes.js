const episodesAtFirst = 5;

/** @param {Cause} cause */
function symptomOf({ symptom, direction, watched_by }) {
  const up = direction === "high";
  const words = {
    level: `was ${direction}`,
    relation: `was ${direction}, given the others`,
    step: up ? "jumped up" : "dropped",
    shift: up ? "shifted up" : "shifted down",
    noise: "was noisy",
    stuck: "was stuck",
    missing: "stopped reporting",
    rail: `was pinned ${direction}`,
    wear: up ? "crept up" : "crept down",
    hour: `was ${direction} for the time of day`,
    last_hour: `was ${direction} over the hour before`,
    idle: "did not run, in samples",
    running: "did not stop, in samples",
    quiet: "hardly changed from sample to sample",
  }[symptom];
  return watched_by ? `${words}, by its rate` : words;
}

/** @param {Cause} cause */
function causeWords(cause) {
  return element("span", element("b", report.channels[cause.index]), ` ${symptomOf(cause)}`);
}

/**
 * What was observed and what was expected, with the digits that tell them apart.
 * @param {Cause} cause
 */
function causeFigures({ observed, expected }) {
  return [observed, expected].map((value) => figure(value, (observed || 0) - (expected || 0)));
}

/** @param {Episode} episode */
function lasting(episode) {
  return episode.duration || counted(episode.last - episode.first + 1, "sample");
}

/** @param {Episode} episode */
function endingOf({ closing, superseded }) {
  if (superseded) return "and still in alarm when the next began";
  if (!closing) return "and still open at the end";
  return closing.ending === "new_normal" ? "then taken as the new normal" : "then back to normal";
}

/**
 * The channel most responsible, around the episode. It opens that stretch in the charts.
 * @param {Episode} episode
 */
function sketch(episode) {
  const span = axis.around(episode);
  const open = button("", () => view.visit(span), `Zoom to episode ${episode.opening.episode}`);
  open.className = "sketch";
  const [cause] = episode.opening.channels;
  if (cause) {
    const points = seriesOf(cause.index).line(span, 200);
    const isReading = !cause.watched_by && !["idle", "running", "quiet"].includes(cause.symptom);
    const expected = cause.expected !== null && isReading ? cause.expected : NaN;
    const [low, high] = rangeOf([expected, ...points.map((point) => point[1])]);
    const x = (/** @type {number} */ position) => (200 * (position - span[0])) / (span[1] - span[0] || 1);
    const y = (/** @type {number} */ value) => (64 * (high - value)) / (high - low);
    const path = points.map(([position, value], i) => {
      const joined = i > 0 && !Number.isNaN(points[i - 1][1]);
      return Number.isNaN(value) ? "" : `${joined ? "L" : "M"}${x(position).toFixed(1)} ${y(value).toFixed(1)}`;
    });
    const [left, right] = [x(axis.ofRow(episode.first)) - 1.5, x(axis.ofRow(episode.last)) + 1.5];
    const guide = Number.isNaN(expected) ? "" : `M0 ${y(expected)}H200`;
    open.append(
      shape(
        "svg",
        { viewBox: "0 0 200 64", preserveAspectRatio: "none" },
        shape("rect", { x: left, width: right - left, height: 64, fill: "var(--band)" }),
        shape("path", { d: guide, stroke: "var(--soft)", "stroke-dasharray": "3 3" }),
        shape("path", { d: path.join(""), stroke: "var(--line)" })
      ),
      `${report.channels[cause.index]} · `
    );
  }
  open.append("zoom in");
  return open;
}

/** @param {Episode} episode */
function episodeRow(episode) {
  const { opening, closing } = episode;
  const peak = closing || opening;
  const about = element(
    "div",
    element("p", element("b.badge", String(opening.episode)), element("b", when(opening))),
    element("p.soft", `${lasting(episode)}, ${endingOf(episode)}`),
    element("p.soft", `Rarity ${episode.rarity.toFixed(1)}: ${episode.how_rare}`)
  );
  if (peak.class) {
    const sure = peak.confidence ? ` (${Math.round(100 * peak.confidence)}% sure)` : "";
    about.append(element("p", "Class ", element("b", peak.class), peak.class === "unknown" ? "" : sure));
  }
  const rows = opening.channels.map((cause) => [causeWords(cause), ...causeFigures(cause)]);
  const causes = element("div", table(["As it began", "Observed", "Expected"], rows));
  if (opening.finding) causes.prepend(element("p.finding", opening.finding.text));
  const [worst] = peak.channels;
  if (worst && JSON.stringify(worst) !== JSON.stringify(opening.channels[0])) {
    const [observed, expected] = causeFigures(worst);
    const words = `${report.channels[worst.index]} ${symptomOf(worst)}: ${observed}, expected ${expected}`;
    causes.append(element("p.soft", `At its peak, ${words}`));
  }
  return element("article.episode", about, causes, sketch(episode), spectraOf(episode));
}

/**
 * @param {boolean} byRarity
 * @param {number} count
 */
function listEpisodes(byRarity, count) {
  const ordered = byRarity ? rarestFirst() : report.episodes;
  byId("episodes").replaceChildren(...ordered.slice(0, count).map(episodeRow));
  if (ordered.length <= episodesAtFirst) return;
  const orders = [true, false].map((choice) => {
    const choose = button(choice ? "Rarest first" : "In order of time", () => listEpisodes(choice, count));
    choose.setAttribute("aria-pressed", String(choice === byRarity));
    return choose;
  });
  byId("episode-order").replaceChildren(...orders);
  const left = ordered.length - count;
  const kept = `This page lists the ${ordered.length} rarest; 'tailwatch watch' prints them all.`;
  byId("episodes-more").replaceChildren(
    left > 0 ? button(`Show ${Math.min(left, 25)} more`, () => listEpisodes(byRarity, count + 25)) : "",
    report.episode_count > ordered.length ? element("span.soft", kept) : ""
  );
}

/** @param {MonitorEvent} notice */
function noticeItem(notice) {
  const drifts = notice.channels.map((cause) => {
    const [now, before] = causeFigures(cause);
    return `${report.channels[cause.index]} had drifted from ${before} to ${now}`;
  });
  const stale = "recent extremes lay in directions that the model does not know; fit it again";
  const words = notice.event === "stale" ? stale : `${listed(drifts)}, too slowly to raise an alarm`;
  return element("li", `By ${when(notice)}, ${words}.`);
}

function drawAnswer() {
  const { input, rates, episode_count: count } = report;
  const zone = /(Z|[+-]\d\d:\d\d)$/.exec(input.first_time);
  const times = `${plainTime(input.first_time)} to ${plainTime(input.last_time)}${zone ? ` UTC${zone[0].replace("Z", "")}` : ""}`;
  const facts = [input.name, `${counted(input.rows, input.row_noun)} of ${counted(report.channels.length, "channel")}`];
  byId("source").textContent = [...facts, ...(input.first_time && input.last_time ? [times] : [])].join(" · ");

  const extent = input.duration || counted(input.rows, "sample");
  const chance = rates.promised_episodes;
  const byChance = `Chance alone would give ${chance < 0.01 ? "" : "about "}${roughly(chance)} episodes in a recording this long.`;
  const longWarmUp = rates.scored > 0 && rates.scored < 0.9 * input.rows;
  let headline = `${counted(count, "unusual episode")} in ${extent}`;
  if (rates.scored === 0) {
    headline = "Too short to judge";
    byId("answer").append("The monitor was still warming up when the rows ended. Give it more rows, or a --model.");
  } else if (count === 0) {
    headline = longWarmUp ? "Nothing unusual after the warm-up" : `Nothing unusual in ${extent}`;
    byId("answer").append(`No sample reached the alarm threshold, which a healthy stream does ${rates.how_often}.`);
  } else {
    const [rarest] = rarestFirst();
    const ordinary = count <= chance + 2 * Math.sqrt(chance) && rarest.rarity < Math.log10(rates.scored) + 1;
    const [cause, ...others] = rarest.opening.channels;
    const also = others.length > 0 ? `; ${listed(others.map(({ index }) => report.channels[index]))} took part` : "";
    const [observed, expected] = cause ? causeFigures(cause) : [];
    const figures = cause && cause.symptom === "missing" ? "" : ` (${observed}, expected ${expected})`;
    byId("answer").append(
      `${count > 1 ? "The rarest" : "It"} began at ${when(rarest.opening)} and lasted ${lasting(rarest)}`,
      ...(cause ? [": ", causeWords(cause), `${figures}${also}`] : []),
      `. That is ${rarest.how_rare.replace("by chance,", "what a healthy stream does")}.`
    );
    if (rarest.opening.finding) byId("answer").append(" ", element("b", `${rarest.opening.finding.text}.`));
    byId("answer").after(element("p.soft.after", `${byChance} ${ordinary ? "Nothing here stands out from that." : ""}`));
  }
  if (longWarmUp) {
    const unjudged = `The first ${grouped(input.rows - rates.scored)} ${input.row_noun}s warmed the monitor up, and were not judged.`;
    byId("answer").after(element("p.soft.after", `${unjudged} With a --model, every sample is.`));
  }
  byId("headline").textContent = headline;
  document.title = `${input.name}: ${headline}`;

  listEpisodes(report.episodes.length > episodesAtFirst, episodesAtFirst);
  byId("notices").append(...report.notices.map(noticeItem));
}
