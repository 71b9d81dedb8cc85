// The lower sections of an incident's page.

function suspectsSection({ incident, suspects, suspect_count: count, knows_unmeasured: knowsAll }) {
  const culprits = incident.culprits.flatMap(({ commits, merge }) => [...commits, merge]);
  const row = ({ commit, time, subject, pull_request: number }) => [
    commitLink(commit),
    minuteOf(time),
    dotted(
      culprits.includes(commit) && element("b", {}, "Culprit"),
      subject,
      number && overview.links && outsideLink(overview.links.pull_request + number, `pull request ${number}`),
    ),
  ];
  const notes = [
    count > suspects.length && `These are the first ${suspects.length} of ${count}.`,
    !knowsAll && "Only measured commits are known here, and others may lie between them.",
    culprits.length === 0 && "A commit is only a suspect until it has been measured against its parent.",
  ];
  return section(
    "Suspects",
    table(["Commit", "Time", "Subject"], suspects.map(row), ["tight", "tight", "wide"]),
    element("p", { class: "faint hint" }, notes.filter(Boolean).join(" ")),
  );
}

function artifactsSection(artifacts) {
  const row = ({ name, benchmark, config, baseline, compare }) => [
    dotted(name, benchmark, labels(config) && faint(labels(config))),
    ...[baseline, compare].map((side) => (side ? artifactLink(side) : faint("none"))),
  ];
  return (
    artifacts.length > 0 &&
    section("Artifacts", table(["Name", "Before", "After"], artifacts.map(row), ["wide"]))
  );
}

/** Comparing binaries takes a while, so the section comes when it is ready. */
function codeSection(id, artifacts) {
  if (!artifacts.some(({ baseline, compare }) => baseline?.id && compare?.id)) return null;
  const tones = { "-": "regression", "+": "improvement", "@": "faint" };
  const row = (cells) =>
    element(
      "tr",
      {},
      cells.map((cell) => element("td", { class: tones[cell[0]] ?? null }, cell)),
    );
  const diff = ({ method, sizes, rows, rows_left_out: leftOut }, at) =>
    element(
      "details",
      { open: at === 0 ? "" : null },
      element("summary", {}, element("code", {}, method), ` (${sizes})`),
      element(
        "table",
        { class: "listing" },
        element("tr", {}, element("th", {}, "Before"), element("th", {}, "After")),
        rows.map(row),
      ),
      leftOut > 0 && faint(`and ${plural(leftOut, "more line")}`),
    );
  const artifact = ({ title, summary, diffs }) => [
    element("h3", {}, title),
    element("p", {}, summary),
    ...diffs.map(diff),
  ];
  const place = element("div", { id: "code", "aria-busy": true });
  load(`/incidents/${id}/code`)
    .then(
      ({ artifacts }) => artifacts.flatMap(artifact),
      (error) => [problem(error)],
    )
    .then((content) => {
      fill(place, content.length > 0 && section("Machine code", content));
      place.removeAttribute("aria-busy");
    });
  return place;
}

function eventList(events) {
  const row = ({ time, kind, detail, note }) => [
    minuteOf(time),
    kind.replaceAll("_", " "),
    [detail, note && element("q", {}, note)],
  ];
  return table(["Time", "Event", "Detail"], events.toReversed().map(row), ["tight", "tight", "wide"]);
}
