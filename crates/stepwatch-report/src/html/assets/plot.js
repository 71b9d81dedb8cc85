// Paints one series on a canvas. Points are evenly spaced, in the order of history.

const MARGIN = { top: 20, right: 8, bottom: 22 };

class Plot extends Surface {
  /** `from` and `to` bound the visible points; `to` is not one of them. */
  constructor(canvas, series, points, { from, to, scale }) {
    super(canvas, MARGIN);
    Object.assign(this, { series, points, from, to });

    const isVisible = (side) => side.points[0] < to && side.points[1] > from;
    const sides = series.changes.flatMap((change) => [change.before, change.after]).filter(isVisible);
    const measured = scale === "all" ? (points.measured?.slice(from, to) ?? []) : [];
    const values = points.values.slice(from, to).concat(measured);
    this.extent = valueExtent(
      values,
      sides.map((side) => side.value),
      scale,
    );
    this.ticks = valueTicks(this.extent, series.unit);
    this.left =
      Math.max(this.width > 500 ? 56 : 0, ...this.ticks.map((tick) => this.textWidth(tick.label))) + 8;
  }

  x(point) {
    return this.left + ((point - this.from + 0.5) / (this.to - this.from)) * (this.right - this.left);
  }

  pointAt(x) {
    const point =
      this.from + Math.floor(((x - this.left) / (this.right - this.left)) * (this.to - this.from));
    return clamp(point, this.from, this.to - 1);
  }

  paint({ cursor, selection, emphasis }) {
    const { pen } = this;
    pen.clearRect(0, 0, this.width, this.height);
    this.paintAxes();
    pen.save();
    pen.beginPath();
    pen.rect(this.left, 0, this.right - this.left, this.bottom + 2);
    pen.clip();
    for (const change of this.series.changes) this.paintRange(change, change === emphasis);
    if (this.points.measured) this.paintDots(this.points.measured, "measured");
    this.paintPoints();
    // Backwards, so that the largest change ends up on top.
    for (const change of [...this.series.changes].reverse()) this.paintLevels(change);
    this.paintLabels(emphasis);
    if (selection) {
      this.use("link", { alpha: 0.15 });
      pen.fillRect(
        this.x(selection[0]),
        MARGIN.top,
        this.x(selection[1]) - this.x(selection[0]),
        this.bottom - MARGIN.top,
      );
    }
    if (cursor !== null) this.paintCursor(cursor);
    pen.restore();
  }

  paintAxes() {
    this.paintGrid(6);
    this.paintCommits(this.from, this.to - 1, (point) => {
      const commit = this.points.commits[point];
      return commitDate(commit) || data.commitIds[commit].slice(0, 16);
    });
  }

  paintRange(change, isEmphasised) {
    const place = ({ index }) => this.x(this.points.commits.findIndex((commit) => commit >= index));
    const [from, to] = [place(change.range.lastGood), place(change.range.firstBad)];
    const width = Math.max(to - from, 3);
    const alpha = (isEmphasised ? 0.3 : 0.18) * (width > 40 ? 0.4 : 1);
    this.use(change.machine ? "machine" : toneOf(change), { alpha });
    this.pen.fillRect((from + to - width) / 2, MARGIN.top, width, this.bottom - MARGIN.top);
  }

  isOnAxis(value) {
    return value >= this.extent[0] && value <= this.extent[1];
  }

  paintDots(values, colour) {
    const radius = clamp((this.right - this.left) / (this.to - this.from) / 2, 1.1, 2.4);
    this.use(colour);
    for (let point = this.from; point < this.to; point++) {
      if (this.isOnAxis(values[point])) this.dot(this.x(point), this.y(values[point]), radius);
    }
  }

  paintPoints() {
    const { values, commits } = this.points;
    const corners = values
      .slice(this.from, this.to)
      .map((value, index) => [this.x(this.from + index), this.y(value)]);
    // With less than a pixel for each point, a line through them is only a smear.
    this.use("point", { alpha: 0.25 });
    if (corners.length < this.width) this.stroke(corners);
    this.paintDots(values, "point");
    corners.forEach(([x, y], index) => {
      const point = this.from + index;
      if (badRuns.size && badRunAt(this.series, commits[point])) {
        this.crossOutBadRun(x, y);
      } else if (!this.isOnAxis(values[point])) {
        this.use("point", { width: 1.5 });
        this.arrow(x, values[point]);
      }
    });
  }

  paintLevels(change) {
    const { before, after } = change;
    const ends = (side) => [this.x(side.points[0] - 0.4), this.x(side.points[1] - 0.6)];
    const dashes = change.actionable ? [] : [5, 4];
    for (const side of [before, after]) {
      // A level between two changes takes the colour of the one that led to it.
      const isLedTo = (other) => other.after.points[1] > side.points[0] && other.point < change.point;
      if (side === before && this.series.changes.some(isLedTo) && change.kind !== "drift") continue;
      this.use(side === before ? "dismissed" : toneOf(change), { width: 2, dashes });
      for (const level of side.modes.length ? side.modes : [side.value]) {
        if (this.isOnAxis(level)) this.stroke(ends(side).map((x) => [x, this.y(level)]));
      }
    }
    if (change.kind === "drift")
      this.stroke([
        [ends(before)[1], this.y(before.value)],
        [ends(after)[0], this.y(after.value)],
      ]);
  }

  /** Where labels would collide, the larger change keeps its own. */
  paintLabels(emphasis) {
    const taken = [];
    for (const change of new Set([emphasis, ...this.series.changes].filter(Boolean))) {
      if (change.point < this.from || change.point >= this.to) continue;
      const label = (change.machine ? "◆ " : "") + change.size;
      const colour = change.machine ? "machine" : toneOf(change);
      this.paintLabel({ place: change.point, label, colour }, MARGIN.top - 6, taken);
    }
  }

  paintCursor(point) {
    const x = this.x(point);
    this.use("faint", { alpha: 0.6 });
    this.upright(x);
    this.use("ink", { width: 1.5 });
    this.ring(x, this.y(this.points.values[point]));
  }
}
