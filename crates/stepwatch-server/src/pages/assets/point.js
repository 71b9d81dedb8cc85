// What is said of one point: in a tooltip, and in full once it is pinned.

const TOOLTIP_SAMPLES = 12;
const PINNED_SAMPLES = 500;

function listSamples(samples, line, most) {
  const rest = samples.length > most ? ` and ${samples.length - most} more` : "";
  const values = samples.slice(0, most).map((value) => formatValue(value, line));
  return `${plural(samples.length, "sample")}: ${values.join(", ")}${rest}`;
}

class Points {
  constructor(answer, axis) {
    Object.assign(this, { answer, axis, loaded: new Map() });
  }

  runsAt(place) {
    const { commit } = this.axis.commits[place];
    if (!this.loaded.has(place)) {
      const loading = load("/series/point", { ...seriesParameters(this.answer), commit });
      loading.catch(() => this.loaded.delete(place));
      this.loaded.set(place, loading);
    }
    return this.loaded.get(place).then(({ runs }) => runs);
  }

  tooltip(place, lines, runs = []) {
    const { commit, time, subject } = this.axis.commits[place];
    const ofLine = (line) => {
      const at = firstFrom(line.places, place);
      if (line.places[at] !== place) return null;
      const adjusted = line.adjusted?.[at] ?? null;
      const samples = runs
        .filter((run) => labels(run.config) === labels(line.config))
        .flatMap((run) => run.samples);
      const notes = [
        adjusted !== null && `adjusted ${formatValue(adjusted, line)}`,
        line.bad_runs.includes(place) && "the whole run was off",
        labels(line.machines[line.machine[at]]),
      ];
      return element(
        "div",
        {},
        swatch(line),
        element("b", {}, formatValue(line.values[at], line)),
        " ",
        faint(dotted(labels(line.config), ...notes)),
        samples.length > 0 && element("p", { class: "faint" }, listSamples(samples, line, TOOLTIP_SAMPLES)),
      );
    };
    const head = element("p", {}, dotted(element("code", {}, shortId(commit)), minuteOf(time)));
    return [head, subject && element("p", {}, subject), ...lines.map(ofLine)];
  }

  describe = (place, lines) => ({
    brief: this.tooltip(place, lines),
    full: async () => this.tooltip(place, lines, await this.runsAt(place)),
  });

  /** It follows the axis' pinned commit. */
  panel() {
    const { axis, answer } = this;
    const panel = element("div", { class: "point" });
    const ofRun = (run) => {
      const line = answer.series.find((it) => labels(it.config) === labels(run.config)) ?? answer.series[0];
      const artifact = (it) => element("span", {}, `${it.name}: `, artifactLink(it));
      return element(
        "li",
        {},
        element(
          "p",
          {},
          dotted(
            element("b", {}, `Run ${run.id}`),
            labels(run.config),
            run.run_id,
            faint(`stored ${minuteOf(run.stored_at)}`),
          ),
        ),
        element("p", {}, listSamples(run.samples, line, PINNED_SAMPLES)),
        element("p", { class: "faint" }, labels(run.facts)),
        element("p", {}, dotted(...run.artifacts.map(artifact))),
      );
    };
    const show = newestOnly(
      async () => (axis.pinned === null ? null : this.runsAt(axis.pinned)),
      ({ answer: runs, error }) => {
        if (!runs) return fill(panel, error && problem(error));
        const [previous, { commit, time, subject }] = [
          axis.commits[axis.pinned - 1],
          axis.commits[axis.pinned],
        ];
        const comparison =
          previous &&
          link(
            pageUrl("/compare", { base: previous.commit, diff: commit }),
            "Compare with the commit before",
          );
        const title = element("p", {}, dotted(commitLink(commit), minuteOf(time), subject, comparison));
        const close = button("Close", () => axis.pin(null));
        fill(panel, element("div", { class: "heading" }, title, close), element("ul", {}, runs.map(ofRun)));
      },
    );
    on(axis, "pin", show);
    show();
    return panel;
  }
}
