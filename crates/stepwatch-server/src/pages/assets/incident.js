// One incident: what changed, where, and what is known of the cause.

/** The commits that a graph shows at first, on either side of the incident's range. */
const AROUND = 50;
const FIRST_ROWS = 12;
const JOB_REFRESH = 5000;

const percent = (ratio) => `${ratio >= 1 ? "+" : "−"}${Math.abs(100 * (ratio - 1)).toFixed(1)}%`;
const incidentLink = (id) => link(pageUrl(`/incidents/${id}`), `incident ${id}`);

function describeEffect({ ratio, interval, runs }) {
  const range = interval?.every(Number.isFinite) ? ` (${interval.map(percent).join(" to ")})` : "";
  return `${ratio === null ? "a change" : percent(ratio)}${range} in ${plural(runs, "run")}`;
}

function describeJob({ kind, state, worker, progress, error, configs }) {
  const name = kind === "bisect" ? "The bisection" : "The confirmation";
  if (state === "leased") return `${name} is running on ${worker}${progress ? `: ${progress}` : "."}`;
  if (state === "failed") return `${name} failed: ${error}`;
  const machines = configs.map(labels).filter(Boolean).join(" or ");
  return [`${name} waits for `, element("code", {}, "stepwatch work"), machines && ` on ${machines}`, "."];
}

function incidentFacts({ incident, job, suspect_count: count, knows_unmeasured: knowsAll, links }) {
  const { last_good: good, first_bad: bad, benchmarks_suspect: edit } = incident;
  const culprit = (it) =>
    element(
      "p",
      {},
      dotted(
        ...it.commits.map(commitLink),
        it.subject,
        describeEffect(it),
        it.merge && element("span", {}, "merged by ", commitLink(it.merge)),
      ),
    );
  const diff =
    overview.links &&
    outsideLink(overview.links.compare + [good, bad].map(encodeURIComponent).join("..."), "source diff");
  const isJudged = incident.series.some(({ trial }) => trial);
  const facts = [
    ["Culprit", incident.culprits.map(culprit)],
    ["Cause", incident.cause && [incident.cause, faint(" · as recorded, and not measured")]],
    [
      "Range",
      dotted(
        element("span", {}, commitLink(good), " → ", commitLink(bad)),
        plural(count, knowsAll ? "commit" : "measured commit"),
        minuteOf(incident.time),
        diff,
        link(pageUrl("/compare", { base: good, diff: bad }), "compare all benchmarks"),
      ),
    ],
    [
      "Benchmarks",
      edit && `They changed too, from ${shortId(edit.last_good)} to ${shortId(edit.first_bad)}.`,
    ],
    [
      "Measuring",
      job
        ? element("span", { id: "job" }, describeJob(job))
        : isJudged && (incident.confirmed ? "It was reproduced." : "It was not reproduced."),
    ],
    ["Fixed by", incident.fixed_by && commitLink(incident.fixed_by)],
    ["Withdrawn", incident.reason],
    ["Merged into", incident.merged_into && incidentLink(incident.merged_into)],
    ["Seen before", incident.earlier && incidentLink(incident.earlier)],
    ["Possibly related", dotted(...incident.related.map(incidentLink))],
    ["Issue", incident.issue && webLink(incident.issue, incident.issue)],
    [
      "Report",
      dotted(
        link(apiUrl(`/incidents/${incident.id}/report.md`), "Markdown"),
        link(apiUrl(`/incidents/${incident.id}/graph.svg`), "SVG"),
        ...links.map(({ name, url }) => webLink(url, name)),
      ),
    ],
  ];
  const present = facts.filter(([, value]) => value && value.length !== 0);
  return element(
    "dl",
    {},
    present.flatMap(([name, value]) => [element("dt", {}, name), element("dd", {}, value)]),
  );
}

/** A benchmark on every config that has it, whether or not it changed there. */
async function incidentGraphs(incident, member) {
  const name = seriesParameters({ ...member, branch: incident.branch, config: {} });
  const answer = await load("/series", name);
  const whole = new CommitAxis(answer.commits);
  const ends = ["last_good", "first_bad"].map(
    (end) => whole.placeOf(incident[end]) ?? whole.placeOf(member[end]),
  );
  const last = answer.commits.length - 1;
  const band = ends.includes(null) ? null : { places: ends, colour: incident.direction };
  const axis = band
    ? new CommitAxis(answer.commits, [Math.max(ends[0] - AROUND, 0), Math.min(ends[1] + AROUND, last)])
    : whole;
  const points = new Points(answer, axis);
  const isOwn = (change) =>
    change.incident !== null && [incident.id, incident.merged_into].includes(change.incident);
  const lines = linesOf(answer).sort((a, b) => b.changes.some(isOwn) - a.changes.some(isOwn));
  // A config that stayed flat should look flat, so it gets as much room as the change took.
  const leastSpan = Math.min(Math.abs((member.ratio ?? 1) - 1), 1);
  const panel = (line) => {
    const label = `${member.benchmark} on ${line.name}. The arrow keys read its points.`;
    const notes = [!line.changes.some(isOwn) && "no change of this incident", line.adjustment];
    return element(
      "div",
      { class: "config" },
      element("h3", {}, swatch(line), labels(line.config) || answer.metric, faint(dotted(" ", ...notes))),
      graph(axis, [line], {
        describe: points.describe,
        label,
        unit: line.unit,
        scale: "fit",
        band,
        leastSpan,
      }),
    );
  };
  const checks = lines.flatMap((line) =>
    line.changes.filter(isOwn).map((change) => {
      const isOpen = labels(line.config) === labels(member.config) && change.direction === incident.direction;
      return changeDetails({ ...change, incident: null }, line, { isOpen });
    }),
  );
  const title = element(
    "h2",
    {},
    link(pageUrl("/series", name), member.benchmark),
    faint(` ${member.metric}`),
  );
  return [
    element("div", { class: "heading" }, title, element("span", { class: "end" }, axis.controls())),
    ...lines.map(panel),
    points.panel(),
    checks.length > 0 && element("div", { class: "config" }, element("h3", {}, "Checks"), checks),
  ];
}

/** The table of its series, and the graphs of the one that is chosen there. */
function incidentSeries({ incident, outline }) {
  const graphs = element("section", { class: "card stacked", "aria-label": "Graphs" });
  const show = newestOnly(
    (member) => incidentGraphs(incident, member),
    ({ answer, error }) => fill(graphs, answer ?? problem(error)),
  );
  const isNamed = (member) =>
    member.benchmark === view.get("benchmark") && member.metric === view.get("metric");
  let chosen = incident.series.find(isNamed) ?? incident.series[0];
  const [list, place] = [element("div"), incident.series.indexOf(chosen)];
  const markChosen = () =>
    list
      .querySelectorAll(".row-link")
      .forEach((it, at) => it.setAttribute("aria-current", incident.series[at] === chosen));
  const row = (member, at) => {
    const { name, levels, size, remark } = outline.series[at];
    const href = pageUrl(`/incidents/${incident.id}`, { benchmark: member.benchmark, metric: member.metric });
    const choose = on(element("a", { class: "row-link", href }, name), "click", (event) => {
      if (event.ctrlKey || event.metaKey) return;
      event.preventDefault();
      history.replaceState(null, "", href);
      show((chosen = member)).then(() => graphs.scrollIntoView({ block: "nearest" }));
      markChosen();
    });
    const { trial } = member;
    const measured =
      trial && `${trial.outcome}${trial.difference ? `: ${describeEffect(trial.difference)}` : ""}`;
    return [element("span", { class: "size" }, size), choose, levels, faint(dotted(remark, measured))];
  };
  function draw(count) {
    const rows = incident.series.slice(0, count).map(row);
    const more =
      count < incident.series.length && button(`Show all ${incident.series.length}`, () => draw(Infinity));
    fill(list, table(["Change", "Series", "Level", ""], rows, ["number", "wide", "number"]), more);
    markChosen();
  }
  draw(place < FIRST_ROWS ? FIRST_ROWS : Infinity);
  addRowKeys();
  return { parts: [section(plural(incident.series.length, "series"), list), graphs], shown: show(chosen) };
}

async function showIncident(id) {
  const page = await load(`/incidents/${id}`);
  const { parts, shown } = incidentSeries(page);
  const [top, facts, log] = [element("div"), element("div"), element("div")];
  let timer;
  function draw(now) {
    const { outline, job, incident } = now;
    main.className = toneOfIncident(outline);
    fill(
      top,
      heading(`Incident ${id} · ${outline.headline}`, element("span", { class: "state" }, outline.standing)),
    );
    fill(facts, incidentFacts(now));
    fill(log, eventList(incident.events));
    clearTimeout(timer);
    if (job) timer = setTimeout(watchJob, JOB_REFRESH, JSON.stringify(now), now);
  }
  /** Only news redraws the page, since that takes the focus from its links. */
  async function watchJob(known, before) {
    const now = document.hidden ? before : await load(`/incidents/${id}`).catch(() => before);
    if (JSON.stringify(now) !== known) draw(now);
    else timer = setTimeout(watchJob, JOB_REFRESH, known, before);
  }
  async function judge(body) {
    const answer = await sendTriage({ ids: [page.incident.id], ...body }, body.as);
    if (answer) draw(await load(`/incidents/${id}`));
    return answer;
  }
  draw(page);
  const controls = triageControls(judge);
  await shown;
  fill(
    main,
    top,
    element(
      "section",
      { class: "card summary", "aria-label": "Summary" },
      facts,
      controls.length > 0 && element("div", { class: "toolbar" }, controls),
    ),
    parts,
    suspectsSection(page),
    codeSection(id, page.artifacts),
    artifactsSection(page.artifacts),
    page.repro && section("Repro", element("pre", {}, page.repro)),
    section("History", log),
  );
}
