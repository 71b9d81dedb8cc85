// Paints lines on a canvas. Commits are evenly spaced, in the order of history.

const MARGIN = { top: 22, right: 10, bottom: 22, left: 64 };
const NARROW_LEFT = 52;
/** With more changes than this, machines are a pool, and only a point's details name its own. */
const MOST_MACHINE_MARKS = 12;

/** The place in an ascending list of the first number that is no less than `wanted`. */
function firstFrom(numbers, wanted) {
  let [low, high] = [0, numbers.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (numbers[middle] < wanted) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** A line is a series of the API with `name`, `colour`, the `shown` values, and what those were divided `by`. */
class Painter extends Surface {
  constructor(canvas, axis, lines, { scale, unit, band, leastSpan = 0 }) {
    super(canvas, MARGIN);
    Object.assign(this, { axis, lines, band });
    this.left = this.width > 500 ? MARGIN.left : NARROW_LEFT;

    const extents = lines.flatMap((line) => {
      const values = line.shown.slice(...this.visible(line));
      const levels = this.levels(line).map(({ value }) => value);
      return values.length ? valueExtent(values, [...levels, values.at(-1)], scale) : [];
    });
    const [low, high] = extents.length ? [Math.min(...extents), Math.max(...extents)] : [0, 1];
    const room = Math.max(0, Math.abs(low) * leastSpan - (high - low)) / 2;
    this.extent = [low - room, high + room];
    this.ticks = valueTicks(this.extent, unit);
  }

  /** The first visible point of a line, and the one after its last. */
  visible({ places }) {
    return [firstFrom(places, this.axis.from), firstFrom(places, this.axis.to + 1)];
  }

  isVisible(place) {
    return place >= this.axis.from && place <= this.axis.to;
  }

  levels(line) {
    const sides = line.changes.flatMap((change) => [
      { change, span: change.before_places, value: change.before / line.by, isBefore: true },
      { change, span: change.after_places, value: change.after / line.by },
    ]);
    return sides.filter(({ span }) => span[0] <= this.axis.to && span[1] >= this.axis.from);
  }

  x(place) {
    const { from, to } = this.axis;
    return this.left + ((place - from + 0.5) / (to - from + 1)) * (this.right - this.left);
  }

  placeAt(x) {
    const { from, to } = this.axis;
    return clamp(from + Math.floor(((x - this.left) / (this.right - this.left)) * (to - from + 1)), from, to);
  }

  shade([from, to], colour, alpha) {
    const width = Math.max(Math.abs(this.x(to) - this.x(from)), 3);
    this.use(colour, { alpha });
    this.pen.fillRect((this.x(from) + this.x(to) - width) / 2, MARGIN.top, width, this.bottom - MARGIN.top);
  }

  paint() {
    const { pen, axis } = this;
    pen.clearRect(0, 0, this.width, this.height);
    this.paintAxes();
    pen.save();
    pen.beginPath();
    pen.rect(this.left, 0, this.right - this.left, this.bottom + 3);
    pen.clip();
    if (this.band) this.shade(this.band.places, this.band.colour, 0.16);
    for (const line of this.lines) this.paintPoints(line);
    for (const line of this.lines) this.paintLevels(line);
    this.paintMarks();
    if (axis.selection) this.shade(axis.selection, "link", 0.15);
    for (const place of new Set([axis.pinned, axis.cursor])) if (place !== null) this.paintCursor(place);
    pen.restore();
  }

  paintAxes() {
    const { from, to, commits } = this.axis;
    const labelOf = ({ time, commit }) => time?.slice(0, 10) ?? shortId(commit).slice(0, 16);
    this.paintGrid(5, this.left - 6);
    this.paintCommits(from, to, (place) => labelOf(commits[place]));
  }

  paintPoints(line) {
    const [first, end] = this.visible(line);
    const corners = line.shown
      .slice(first, end)
      .map((value, at) => [this.x(line.places[first + at]), this.y(value)]);
    // With less than a pixel for each point, a line through them is only a smear.
    this.use(line.colour, { alpha: 0.25 });
    if (corners.length < this.width) this.stroke(corners);
    const radius = clamp((this.right - this.left) / corners.length / 2, 1.1, 2.6);
    const badRuns = new Set(line.bad_runs);
    this.use(line.colour, { width: 1.5 });
    corners.forEach(([x, y], at) => {
      const value = line.shown[first + at];
      if (badRuns.has(line.places[first + at])) {
        this.crossOutBadRun(x, y);
        this.use(line.colour, { width: 1.5 });
      } else if (value < this.extent[0] || value > this.extent[1]) {
        this.arrow(x, value);
      } else {
        this.dot(x, y, radius);
      }
    });
  }

  paintLevels(line) {
    for (const { change, span, value, isBefore } of this.levels(line)) {
      // A level between two changes takes the colour of the one that led to it.
      const isLedTo = (other) => other.places[1] < change.places[1] && other.after_places[1] >= span[0];
      if (isBefore && line.changes.some(isLedTo)) continue;
      this.use(isBefore ? "dismissed" : toneOf(change), {
        width: 2,
        dashes: change.actionable ? [] : [5, 4],
      });
      const modes = isBefore ? change.modes_before : change.modes_after;
      for (const level of modes.length ? modes.map(({ center }) => center / line.by) : [value]) {
        this.stroke([
          [this.x(span[0] - 0.4), this.y(level)],
          [this.x(span[1] + 0.4), this.y(level)],
        ]);
      }
    }
  }

  /** Where labels would collide, the first keeps its own: actionable changes, the largest first. */
  paintMarks() {
    const size = ({ ratio }) => Math.abs(Math.log(Math.abs(ratio ?? Infinity)));
    const changes = this.lines.flatMap((line) => line.changes);
    changes.sort((a, b) => b.actionable - a.actionable || size(b) - size(a));
    const marks = changes.map((change) => ({
      place: change.places[1],
      label: (change.machine ? "◆ " : "") + change.size,
      colour: change.machine ? "machine" : toneOf(change),
    }));
    for (const { machine, places } of this.lines) {
      const switches = places.filter((_, at) => at > 0 && machine[at] !== machine[at - 1]);
      if (switches.length > MOST_MACHINE_MARKS) continue;
      marks.push(...switches.map((place) => ({ place, label: "◆ machine", colour: "machine" })));
    }
    const taken = [];
    for (const { place, label, colour } of marks.filter(({ place }) => this.isVisible(place))) {
      this.use(colour, { alpha: 0.5, dashes: [2, 3] });
      this.upright(this.x(place - 0.5));
      this.paintLabel({ place, label, colour }, MARGIN.top - 7, taken);
    }
  }

  paintCursor(place) {
    this.use("faint", { alpha: 0.6 });
    this.upright(this.x(place));
    this.use("ink", { width: 1.5 });
    for (const { places, shown } of this.lines) {
      const at = firstFrom(places, place);
      if (places[at] === place) this.ring(this.x(place), this.y(shown[at]));
    }
  }
}
