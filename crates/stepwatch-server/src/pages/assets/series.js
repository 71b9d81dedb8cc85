// One benchmark and metric, with its configs overlaid.

const SCALES = [
  ["fit", "Leave spikes out"],
  ["all", "Show spikes"],
  ["zero", "From zero"],
];

function seriesChoices(answer) {
  const go = (changes) => location.assign(view.urlWith({ ...changes, from: null, to: null, commit: null }));
  const metrics = answer.metrics.map((metric) => [metric, metric]);
  const branches = [["", "Main branch"], ...overview.branches.map((branch) => [branch, branch])];
  return [
    metrics.length > 1 && choice("Metric", metrics, answer.metric, (metric) => go({ metric })),
    branches.length > 1 && choice("Branch", branches, answer.branch, (branch) => go({ branch })),
  ];
}

async function loadSeries() {
  const name = {
    benchmark: view.get("benchmark") ?? "",
    metric: view.get("metric"),
    branch: view.get("branch"),
  };
  const answer = await load("/series", name);
  // A link to one config opens with the others switched off.
  const [wanted, names] = [labels(view.config()), answer.series.map(({ config }) => labels(config))];
  view.setConfig({});
  if (wanted && names.includes(wanted))
    view.set({ hide: names.filter((it) => it !== wanted).map((it) => it || "-") });
  return answer;
}

async function showSeries() {
  if (!view.get("benchmark")) return location.replace(pageUrl("/search"));
  const answer = await loadSeries();
  const axis = new CommitAxis(answer.commits);
  const points = new Points(answer, axis);
  const [plot, changes, histograms] = [{}, {}, { class: "histograms" }].map((it) => element("div", it));
  const nameOf = (line) => labels(line.config) || "-";
  const hasOneUnit = answer.series.every(({ unit }) => unit === answer.series[0].unit);
  let lines;

  const drawHistograms = () =>
    fill(
      histograms,
      lines.map((line) => histogram(line, axis)),
    );
  function draw() {
    const relative = !hasOneUnit || view.get("axis") === "relative";
    lines = linesOf(answer, { measured: view.get("values") === "measured", relative });
    lines = lines.filter((line) => !view.all("hide").includes(nameOf(line)));
    const label = `${answer.benchmark}, ${answer.metric}. The arrow keys read its points.`;
    const unit = relative ? "%" : answer.series[0].unit;
    fill(
      plot,
      graph(axis, lines, { describe: points.describe, label, unit, scale: view.get("scale") ?? "fit" }),
    );
    const all = lines.flatMap((line) => line.changes.map((change) => ({ change, line })));
    all.sort((a, b) => b.change.places[1] - a.change.places[1]);
    const zoomTo =
      ({ places }) =>
      () => {
        axis.zoomTo(places[0] - 30, places[2] + 30);
        plot.querySelector("canvas").focus();
      };
    const details = all.map(({ change, line }) => changeDetails(change, line, { zoom: zoomTo(change) }));
    fill(changes, details.length ? details : faint("None was found."));
    drawHistograms();
  }
  on(axis, "zoom", drawHistograms);

  function legendEntry(line) {
    const box = element("input", {
      type: "checkbox",
      checked: view.all("hide").includes(nameOf(line)) ? null : "",
    });
    on(box, "change", () => {
      const others = view.all("hide").filter((name) => name !== nameOf(line));
      view.set({ hide: box.checked ? others : [...others, nameOf(line)] });
      draw();
    });
    return element("label", {}, box, swatch(line), line.name);
  }

  const [first, hasSeveral] = [answer.series[0], answer.series.length > 1];
  const adjustment = answer.series.find((series) => series.adjustment)?.adjustment;
  const picture = apiUrl("/series/graph.svg", seriesParameters({ ...answer, config: first.config }));
  draw();
  fill(
    main,
    heading(answer.benchmark),
    element(
      "p",
      { class: "faint lead" },
      dotted(
        answer.metric,
        `${first.better} is better`,
        !hasSeveral && labels(first.config),
        plural(answer.commits.length, "commit"),
        !answer.analysed && "the newest uploads are being analysed",
        link(picture, "SVG"),
      ),
    ),
    element(
      "section",
      { class: "card", "aria-label": "Graph" },
      element(
        "div",
        { class: "toolbar" },
        seriesChoices(answer),
        viewChoice("Scale", "scale", SCALES, draw),
        adjustment &&
          viewChoice(
            "Values",
            "values",
            [
              ["adjusted", "Adjusted"],
              ["measured", "As measured"],
            ],
            draw,
          ),
        hasSeveral &&
          hasOneUnit &&
          viewChoice(
            "Axis",
            "axis",
            [
              ["", "Absolute"],
              ["relative", "% of the newest level"],
            ],
            draw,
          ),
        element("span", { class: "end" }, axis.controls()),
      ),
      hasSeveral && element("div", { class: "legend" }, linesOf(answer).map(legendEntry)),
      plot,
      element(
        "p",
        { class: "faint hint" },
        dotted("Drag to zoom, and click a point for its runs", adjustment),
      ),
      points.panel(),
    ),
    section("Changes", changes),
    section("Spread of the points in view", histograms),
  );
}
