// A plot that answers the pointer and the keyboard.

const FEWEST_ZOOMED_POINTS = 5;

class Graph {
  constructor(series, scale, emphasis) {
    Object.assign(this, { series, scale, emphasis, cursor: null, selection: null, plot: null });
    this.points = unpackPoints(series);
    [this.from, this.to] = [0, this.points.values.length];
    const label = `Graph of ${series.key}. The arrow keys read its points.`;
    this.canvas = element("canvas", { tabindex: 0, role: "img", "aria-label": label });
    this.tooltip = element("div", { class: "tooltip", "aria-live": "polite" });
    this.reset = element("button", { type: "button", hidden: "" }, "Reset zoom");
    this.element = element("div", { class: "graph" }, this.canvas, this.tooltip, this.reset);
    this.listen();
  }

  listen() {
    const { canvas } = this;
    canvas.onpointerdown = (event) => {
      if (event.button !== 0 || !this.plot) return;
      const point = this.plot.pointAt(event.offsetX);
      if (event.pointerType === "mouse") this.selection = [point, point];
      canvas.setPointerCapture(event.pointerId);
      this.moveCursor(point);
    };
    canvas.onpointermove = (event) => {
      if (!this.plot) return;
      const point = this.plot.pointAt(event.offsetX);
      if (this.selection) this.selection[1] = point;
      this.moveCursor(point);
    };
    canvas.onpointerup = () => {
      const [from, last] = this.selection?.sort((a, b) => a - b) ?? [0, 0];
      this.selection = null;
      if (last - from + 1 >= FEWEST_ZOOMED_POINTS) this.zoom(from, last + 1);
    };
    // A finger leaves as soon as it lifts, before the tooltip can be read.
    canvas.onpointerleave = (event) => event.pointerType === "mouse" && this.moveCursor(null);
    canvas.onblur = () => this.moveCursor(null);
    canvas.ondblclick = this.reset.onclick = () => this.zoom(0, Infinity);
    canvas.onkeydown = (event) => {
      const action = this.keyActions(event.shiftKey ? 10 : 1)[event.key];
      if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
      event.preventDefault();
      action();
    };
  }

  keyActions(stride) {
    const at = this.cursor ?? this.emphasis?.point ?? this.to - 1;
    const step = this.cursor === null ? 0 : stride;
    const changes = this.series.changes.map((change) => change.point).sort((a, b) => a - b);
    const zoomBy = (factor) => {
      const width = Math.max(Math.round((this.to - this.from) * factor), FEWEST_ZOOMED_POINTS);
      this.zoom(at - (width >> 1), at - (width >> 1) + width);
    };
    return {
      ArrowLeft: () => this.moveCursor(at - step),
      ArrowRight: () => this.moveCursor(at + step),
      Home: () => this.moveCursor(0),
      End: () => this.moveCursor(Infinity),
      n: () => this.moveCursor(changes.find((point) => point > (this.cursor ?? -1)) ?? at),
      p: () => this.moveCursor(changes.findLast((point) => point < (this.cursor ?? Infinity)) ?? at),
      "+": () => zoomBy(0.5),
      "=": () => zoomBy(0.5),
      "-": () => zoomBy(2),
      Escape: () => this.zoom(0, Infinity),
    };
  }

  zoom(from, to) {
    const length = this.points.values.length;
    const width = Math.min(to - from, length);
    this.from = clamp(from, 0, length - width);
    this.to = this.from + width;
    this.reset.hidden = width === length;
    this.layOut();
  }

  /** Measures the canvas and paints it. */
  layOut() {
    this.plot = new Plot(this.canvas, this.series, this.points, this);
    this.moveCursor(this.cursor >= this.from && this.cursor < this.to ? this.cursor : null);
  }

  emphasise(change) {
    this.emphasis = change;
    this.plot?.paint(this);
  }

  moveCursor(point) {
    this.cursor = point === null ? null : clamp(point, 0, this.points.values.length - 1);
    if (this.cursor !== null && (this.cursor < this.from || this.cursor >= this.to)) {
      const from = this.cursor - ((this.to - this.from) >> 1);
      return this.zoom(from, from + this.to - this.from);
    }
    if (!this.plot) return;
    this.plot.paint(this);
    this.tooltip.replaceChildren(...(this.cursor === null ? [] : this.describe(this.cursor)));
    if (this.cursor === null) return;
    const x = this.plot.x(this.cursor);
    const isOnLeft = x > this.plot.width / 2;
    this.tooltip.style.left = isOnLeft ? "" : `${x + 12}px`;
    this.tooltip.style.right = isOnLeft ? `${this.plot.width - x + 12}px` : "";
  }

  describe(point) {
    const { series, points } = this;
    const commit = points.commits[point];
    const change = series.changes.find((change) => change.point === point);
    const badRun = badRunAt(series, commit);
    const value = element("b", {}, formatValue(points.values[point], series));
    const lines = [
      points.measured ? [value, ` adjusted, ${formatValue(points.measured[point], series)} measured`] : value,
      dotted(element("code", {}, data.commitIds[commit]), commitTime(commit)),
      commitSubjects.get(commit),
      points.facts && data.facts[points.facts[point]],
      change && element("span", { class: `size ${toneOf(change)}` }, `${change.size} ${change.kind}`),
      change?.machine,
      badRun && `Bad run: ${badRun.text}`,
    ];
    return lines.filter(Boolean).map((line) => element("div", {}, line));
  }
}
