// One benchmark and metric, with its configs overlaid.

const SCALES = [
  ["fit", "Leave spikes out"],
  ["all", "Show spikes"],
  ["zero", "From zero"],
];

function seriesChoices(answer) {
  const go = (changes) => location.assign(view.urlWith({ ...changes, from: null, to: null, commit: null }));
  const metrics = answer.metrics.map((metric) => [metric, metric]);
  const branches = [
    [overview.branches.includes("main") ? "" : "main", "Main branch"],
    ...overview.branches.map((branch) => [branch, branch]),
  ];
  return [
    metrics.length > 1 && choice("Metric", metrics, answer.metric, (metric) => go({ metric })),
    branches.length > 1 && choice("Branch", branches, answer.branch, (branch) => go({ branch })),
  ];
}

/** The address names the configs to `show` or to `hide`, or has a part that they must have. */
function configSwitches(answer) {
  const nameOf = ({ config }) => labels(config) || "-";
  const wanted = Object.entries(view.config());
  const having = answer.series.filter(({ config }) => wanted.every(([key, value]) => config[key] === value));
  const listed = view.get("show") ? view.all("show") : (having.length ? having : answer.series).map(nameOf);
  const shown = new Set(listed.filter((name) => !view.all("hide").includes(name)));
  function set(series, isShown) {
    shown[isShown ? "add" : "delete"](nameOf(series));
    const hidden = answer.series.map(nameOf).filter((name) => !shown.has(name));
    const isShorter = shown.size > 0 && shown.size < hidden.length;
    view.setConfig({});
    view.set({ show: isShorter ? [...shown] : null, hide: isShorter ? null : hidden });
  }
  return { has: (series) => shown.has(nameOf(series)), set };
}

async function showSeries() {
  const [benchmark, metric, branch] = ["benchmark", "metric", "branch"].map(view.get);
  if (!benchmark) return location.replace(pageUrl("/search"));
  let answer;
  try {
    answer = await load("/series", { benchmark, metric, branch });
  } catch (error) {
    const other = branch && empty(link(view.urlWith({ branch: null }), "See it on a branch that has it"));
    return fill(main, heading(benchmark), problem(error), other);
  }
  const switches = configSwitches(answer);
  const axis = new CommitAxis(answer.commits);
  const points = new Points(answer, axis);
  const [plot, changes, histograms] = [{}, {}, { class: "histograms" }].map((it) => element("div", it));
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
    lines = lines.filter(switches.has);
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
    const box = element("input", { type: "checkbox", checked: switches.has(line) ? "" : null });
    on(box, "change", () => {
      switches.set(line, box.checked);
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
        answer.branch && `on ${answer.branch}`,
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
