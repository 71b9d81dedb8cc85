// The parts of the page that show one series or one incident.

const OPEN_CHANGES = 4;

const incidentLink = (id) => element("a", { href: addressOf({ incident: id }) }, `incident ${id}`);

const incidentTone = (incident) => (incident.fixedBy ? "over" : incident.direction);

function verdict(change) {
  if (change.incident !== null) {
    return element("span", {}, change.isRecovery && "undoes ", incidentLink(change.incident));
  }
  const failed = change.checks.filter(([, passed]) => !passed).map(([name]) => name);
  return element(
    "span",
    { class: "faint" },
    failed.length ? `not actionable: ${failed.join(", ")}` : "actionable",
  );
}

function changeBody({ range, explanation, checks }) {
  const check = ([name, passed, detail]) => {
    const outcome = element(
      "span",
      { role: "img", "aria-label": passed ? "passed" : "failed" },
      passed ? "✓" : "✗",
    );
    const heading = element("span", {}, outcome, ` ${name}`);
    return element("li", { class: passed ? null : "failed" }, heading, element("span", {}, detail));
  };
  const commits = element("span", {}, commitLink(range.lastGood), " → ", commitLink(range.firstBad));
  return element(
    "div",
    {},
    element("p", {}, explanation),
    element(
      "p",
      {},
      "Suspects: ",
      dotted(range.suspects, commits, range.diff && outsideLink(range.diff, "Diff")),
    ),
    element("ul", { class: "checks" }, checks.map(check)),
  );
}

function changeRow(change, graph) {
  const summary = element(
    "summary",
    {},
    element("span", { class: "size" }, change.size),
    dotted(
      `${change.before.text} → ${change.after.text}`,
      element("span", {}, `${change.kind} at `, element("code", {}, data.commitIds[change.commit])),
      commitDate(change.commit),
      verdict(change),
    ),
  );
  const row = element("details", { class: `change ${toneOf(change)}` }, summary, changeBody(change));
  const usual = graph.emphasis;
  row.onpointerenter = summary.onfocus = () => graph.emphasise(change);
  row.onpointerleave = summary.onblur = () => graph.emphasise(usual);
  return row;
}

/** `changes` are the ones that the view is about; the card lists them before the series' others. */
function seriesCard({ series, changes }, view) {
  const [largest] = changes;
  const graph = new Graph(series, view.scale, largest);
  const rows = [...new Set([...changes, ...series.changes])].map((change) => changeRow(change, graph));
  const folded = view.series || rows.length <= OPEN_CHANGES + 1 ? [] : rows.splice(OPEN_CHANGES);
  const more =
    folded.length > 0 && element("button", { type: "button" }, counted(folded.length, "more changes"));
  if (more) {
    more.onclick = () => {
      more.replaceWith(...folded);
      folded[0].firstChild.focus();
    };
  }
  if (view.series && rows.length) rows[0].open = true;

  const name = element(
    "h3",
    {},
    element("a", { href: addressOf({ series: series.key, scale: view.scale }) }, series.benchmark),
  );
  const headline = largest
    ? element(
        "span",
        { class: `size ${toneOf(largest)}` },
        `${largest.size} · ${largest.actionable ? largest.direction : "not actionable"}`,
      )
    : element("span", { class: "faint" }, "no change");
  // A table with no metric column calls its values `time`, whatever they are.
  const metric = series.metric !== "time" && series.metric;
  const branch = series.branch && `branch ${series.branch}`;
  const notes = dotted(series.config, branch, metric, `${series.better} is better`, ...series.notes);
  const card = element(
    "article",
    { class: "card" },
    element("div", { class: "heading" }, name, headline),
    element("p", { class: "notes" }, notes),
    graph.element,
    rows,
    more,
  );
  return { card, graph };
}

function incidentItem(incident) {
  const [largest] = incident.changes;
  const link = element(
    "a",
    { href: addressOf({ incident: incident.id }), class: incidentTone(incident) },
    element("b", {}, unbrokenDates(incident.headline)),
    element("span", { class: "size" }, largest?.size),
    element(
      "span",
      { class: "faint" },
      dotted(`#${incident.id}`, largest && data.series[largest.series].benchmark),
    ),
    element("span", { class: "state" }, incident.state),
  );
  return element("li", {}, link);
}

function incidentPanel(incident) {
  const { range, fixedBy, related } = incident;
  const state = element("span", { class: "state" }, incident.state);
  const facts = [
    ["State", [state, ...(fixedBy ? [" by ", ...commitInFull(fixedBy)] : [])]],
    ["Baseline", commitInFull(range.lastGood)],
    ["Compare", commitInFull(range.firstBad)],
    [
      "Suspects",
      dotted(`${range.suspects} after the baseline`, range.diff && outsideLink(range.diff, "Diff")),
    ],
    related.length > 0 && ["Possibly related", dotted(...related.map(incidentLink))],
  ];
  const rows = facts
    .filter(Boolean)
    .flatMap(([name, value]) => [element("dt", {}, name), element("dd", {}, value)]);
  return [element("h2", {}, `Incident ${incident.id} · ${incident.headline}`), element("dl", {}, rows)];
}
