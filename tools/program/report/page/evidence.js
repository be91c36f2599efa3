function drawGroups() {
  const { found, problem } = report.groups;
  byId("groups").hidden = report.channels.length === 1;
  if (found.length === 0) {
    const reason = problem && `Not known: ${problem}.`;
    byId("groups").append(element("p.help", reason || "None: each channel reaches its extremes on its own."));
    return;
  }
  const rows = found.map(({ members, both_ways, weight }) => {
    const chips = members.map(({ index, high }) => element("span.chip", `${report.channels[index]} ${high ? "↑" : "↓"}`));
    const reverse = both_ways ? element("span.soft", "and the reverse") : "";
    return [element("span", ...chips, reverse), `${Math.round(100 * weight)}%`];
  });
  byId("groups").append(
    element("p.help", "Over the whole recording, episodes included. A group often has one cause."),
    table(["Group", "Share"], rows)
  );
}

function drawRates() {
  const { rates, episode_count: count } = report;
  const rows = rates.levels.map(({ rarity, promised, observed }) => [
    `Samples rarer than 1 in ${grouped(10 ** rarity)}`,
    roughly(promised),
    grouped(observed),
  ]);
  rows.push([`Episodes (rarity ${rates.threshold.toFixed(1)})`, roughly(rates.promised_episodes), grouped(count)]);
  // Extremes come in runs, so small counts swing more widely than independent ones would.
  const over = rates.levels.some(({ promised, observed }) => observed > 2 * promised + 3 * Math.sqrt(promised));
  const under = rates.levels.some(({ promised, observed }) => promised >= 50 && observed < promised / 2);
  const enough = rates.levels.some(({ promised }) => promised >= 10);
  const verdict = over
    ? "Quiet stretches were more unusual than promised, so expect more false alarms too. A model fitted on more healthy rows may help."
    : under
      ? "Quiet stretches were calmer than promised, so false alarms should be rarer too."
      : enough
        ? "Quiet stretches are in line with the promise."
        : "There are too few quiet samples to test the promise.";
  const among = `Samples are counted among the ${grouped(rates.quiet)} outside episodes.`;
  byId("rates").append(
    element("p.help", `A false alarm is promised ${rates.how_often}. ${among}`),
    table(["", "Promised", "Observed"], rows),
    element("p.after", verdict)
  );
}

function drawDevice() {
  const { model, ram, flash, details } = report.device;
  /** @type {(bytes: number, words: string) => HTMLElement} */
  const size = (bytes, words) => element("p.soft", element("b", bytes > 0 ? `${(bytes / 1024).toFixed(1)} KB` : "None"), words);
  byId("device").append(
    element("p.help", model ? `The monitor started from ${model}.` : "With no model, the monitor calibrated itself as it went."),
    element("div.figures", size(ram, "RAM for the monitor"), size(flash, "flash for the model")),
    element("p.soft", "The library's code and stack come on top, and depend on the core.")
  );
  if (details) byId("device").append(element("details.after", element("summary", "The model"), element("pre", details)));
}

function drawReading() {
  const { form, rows, row_noun, left_out, notes, bad_cells, skipped_lines } = report.input;
  const lines = [
    ...notes.map((note) => `${note[0].toUpperCase()}${note.slice(1)}.`),
    ...left_out.slice(0, 12).map(({ name, reason }) => `Left out: ${name} (${reason}).`),
    left_out.length > 12 ? `${grouped(left_out.length - 12)} more were left out; 'tailwatch inspect' lists them.` : "",
    bad_cells > 0 ? `${counted(bad_cells, "cell")} could not be read, and counted as missing.` : "",
    skipped_lines > 0 ? `${counted(skipped_lines, "line")} held no sample.` : "",
  ];
  byId("reading").append(element("p.help", `${counted(rows, row_noun)}; ${form}.`), ...lines.map((line) => element("p", line)));
}
