// What the graphs of the report and of the dashboard are painted with.

/** A canvas with axes. A subclass gives it `left`, `extent`, `ticks` and `x`. */
class Surface {
  constructor(canvas, margin) {
    Object.assign(this, { width: canvas.clientWidth, height: canvas.clientHeight, top: margin.top });
    [this.right, this.bottom] = [this.width - margin.right, this.height - margin.bottom];
    canvas.width = Math.round(this.width * devicePixelRatio);
    canvas.height = Math.round(this.height * devicePixelRatio);
    this.pen = canvas.getContext("2d");
    this.pen.scale(devicePixelRatio, devicePixelRatio);
    this.pen.font = "11px system-ui, sans-serif";
    this.style = getComputedStyle(canvas);
  }

  y(value) {
    const [low, high] = this.extent;
    return this.bottom - clamp((value - low) / (high - low), 0, 1) * (this.bottom - this.top);
  }

  textWidth(text) {
    return this.pen.measureText(text).width;
  }

  use(colour, { alpha = 1, width = 1, dashes = [], align = "center" } = {}) {
    this.pen.fillStyle = this.pen.strokeStyle = this.style.getPropertyValue(`--${colour}`);
    Object.assign(this.pen, { globalAlpha: alpha, lineWidth: width, textAlign: align });
    this.pen.setLineDash(dashes);
  }

  stroke(corners) {
    this.pen.beginPath();
    for (const [x, y] of corners) this.pen.lineTo(x, y);
    this.pen.stroke();
  }

  upright(x) {
    this.stroke([
      [x, this.top],
      [x, this.bottom],
    ]);
  }

  dot(x, y, radius) {
    this.pen.beginPath();
    this.pen.arc(x, y, radius, 0, 2 * Math.PI);
    this.pen.fill();
  }

  ring(x, y) {
    this.pen.beginPath();
    this.pen.arc(x, y, 4.5, 0, 2 * Math.PI);
    this.pen.stroke();
  }

  crossOutBadRun(x, y) {
    this.use("bad-run", { width: 1.8 });
    for (const sign of [1, -1])
      this.stroke([
        [x - 4, y - 4 * sign],
        [x + 4, y + 4 * sign],
      ]);
  }

  /** Points to a value that is off the axis. */
  arrow(x, value) {
    const y = this.y(value);
    const base = y + (value > this.extent[1] ? 5 : -5);
    this.stroke([
      [x - 3.5, base],
      [x, y],
      [x + 3.5, base],
    ]);
  }

  /** The labels end `gap` before the axis, and are squeezed to `mostWidth` if there is one. */
  paintGrid(gap, mostWidth) {
    for (const { value, label } of this.ticks) {
      const y = Math.round(this.y(value)) + 0.5;
      this.use("grid");
      this.stroke([
        [this.left, y],
        [this.right, y],
      ]);
      this.use("faint", { align: "right" });
      this.pen.fillText(label, this.left - gap, y + 4, mostWidth);
    }
  }

  /** Labels a few places from `first` to `last`. */
  paintCommits(first, last, labelOf) {
    const count = Math.max(2, Math.floor((this.right - this.left) / 150));
    let previous = null;
    this.use("faint");
    for (let index = 0; index < count; index++) {
      const place = first + Math.round((index / (count - 1)) * (last - first));
      const label = labelOf(place);
      const half = this.textWidth(label) / 2;
      const x = clamp(this.x(place), this.left + half, this.right - half);
      if (label !== previous) this.pen.fillText(label, x, this.bottom + 16);
      previous = label;
    }
  }

  /** Writes a label just before a place, unless it would run into one of the spans that are `taken`. */
  paintLabel({ place, label, colour }, y, taken) {
    const half = this.textWidth(label) / 2 + 3;
    const x = clamp(this.x(place - 0.5), this.left + half, this.right - half);
    if (taken.some(([from, to]) => x + half > from && x - half < to)) return;
    taken.push([x - half, x + half]);
    this.use(colour);
    this.pen.fillText(label, x, y);
  }
}
