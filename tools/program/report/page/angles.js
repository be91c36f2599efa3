const classColours = ["#2f7fd1", "#e08a1e", "#2f9e6a", "#c9479b", "#8a63d2", "#1ba3b3", "#9a6b3f", "#8c9a1f"];

/** @param {number} id Negative for a direction that training never saw. */
function classColour(id) {
  return id < 0 ? "var(--soft)" : classColours[id % classColours.length];
}

/**
 * The colour of each wedge of a fan: its commonest class, or else whether it is in the MV-set.
 * @param {Fan} fan
 */
function wedgeColours(fan) {
  if (report.classes.length === 0) return fan.usual.map((usual) => (usual ? "var(--usual)" : ""));
  const votes = Array.from({ length: 10 }, () => report.classes.map(() => 0));
  for (const [angle, , , id] of fan.points) {
    if (id >= 0) ++votes[Math.min(Math.floor((angle / (Math.PI / 2)) * votes.length), votes.length - 1)][id];
  }
  return votes.map((counts) => {
    const most = Math.max(...counts);
    return most > 0 ? `${classColour(counts.indexOf(most))}30` : "";
  });
}

/**
 * @param {Fan} fan
 * @param {number} highest The rarity at the rim.
 */
function drawFan(fan, highest) {
  const [left, bottom, rim] = [24, 166, 158];
  /** @type {(angle: number, radius: number) => number[]} */
  const at = (angle, radius) => [left + radius * Math.cos(angle), bottom - radius * Math.sin(angle)];
  /** @type {(from: number, to: number, radius: number) => string} */
  const arc = (from, to, radius) => `M${at(from, radius)}A${radius} ${radius} 0 0 0 ${at(to, radius)}`;
  const radiusOf = (/** @type {number} */ rarity) => rim * Math.sqrt(Math.max(rarity, 0) / highest);
  const quarter = Math.PI / 2;
  const [across, up] = fan.channels.map((index) => report.channels[index]);
  const short = (/** @type {string} */ name) => (name.length > 24 ? `${name.slice(0, 23)}…` : name);
  const picture = shape("svg", { viewBox: "0 0 190 190", role: "img" }, shape("title", {}, `${across} and ${up}`));

  const fills = wedgeColours(fan);
  for (let from = 0, to = 1; from < fills.length; from = to++) {
    while (fills[to] === fills[from]) ++to;
    const d = `${arc((quarter * from) / fills.length, (quarter * to) / fills.length, rim)}L${left} ${bottom}Z`;
    if (fills[from]) picture.append(shape("path", { d, fill: fills[from] }));
  }
  const threshold = arc(0, quarter, radiusOf(report.rates.threshold));
  picture.append(
    shape("path", { d: `${arc(0, quarter, rim)}L${left} ${bottom}Z`, fill: "none", stroke: "var(--rule)" }),
    shape("path", { d: threshold, fill: "none", stroke: "var(--alarm)", "stroke-dasharray": "4 3" }),
    shape("text", { x: left + rim, y: 184, "text-anchor": "end" }, short(across)),
    shape("text", { transform: `translate(14 ${bottom - rim}) rotate(-90)`, "text-anchor": "end" }, short(up))
  );
  for (const [angle, rarity, alarm, id] of fan.points) {
    const [cx, cy] = at(angle, radiusOf(rarity));
    const fill = report.classes.length > 0 ? classColour(id) : alarm ? "var(--alarm)" : "var(--line)";
    picture.append(shape("circle", { cx, cy, r: 2.2, fill, opacity: 0.6 }));
  }
  return picture;
}

/**
 * @param {string} fill
 * @param {string} words
 */
function keyEntry(fill, words) {
  const swatch = element("span.swatch");
  swatch.style.background = fill;
  return element("span", swatch, words);
}

function drawAngles() {
  const { pairs, source } = report.angles;
  if (pairs.length === 0) {
    byId("angles-section").hidden = true;
    return;
  }
  byId("angles-help").append(
    "Each dot is an extreme sample, shown between the two channels that led it. On an edge, one channel was " +
      "extreme alone; in the middle, both were. Rarer samples lie further out, and the dashed arc is the alarm threshold."
  );
  const key = byId("angles-key");
  if (report.classes.length > 0) {
    key.append(...report.classes.map((name, id) => keyEntry(classColour(id), name)), keyEntry(classColour(-1), "unknown"));
    key.append(element("span.soft", "Each wedge has the colour of its commonest class."));
  } else {
    key.append(keyEntry("var(--line)", "no alarm"), keyEntry("var(--alarm)", "in an episode"));
    const whose = source === "model" ? "the model's" : "learnt from this recording";
    if (source !== "none") key.append(keyEntry("var(--usual)", `where 90% of healthy extremes lie (the MV-set, ${whose})`));
  }
  const rarities = pairs.flatMap(({ points }) => points.map((point) => point[1]));
  const highest = 1.08 * Math.max(1.5 * report.rates.threshold, ...rarities);
  byId("angles").append(...pairs.map((fan) => drawFan(fan, highest)));
}
