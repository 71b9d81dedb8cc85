// A graph that answers the pointer and the keyboard.

const COLOURS = 8;
const LEAST_DRAG = 6;
const HOVER_PAUSE = 120;

/** The API's series as lines. `relative` divides each by the median of its newest points. */
function linesOf(answer, { measured = false, relative = false } = {}) {
  return answer.series.map((series, at) => {
    const values = series.values.map((value, point) => (measured ? null : series.adjusted?.[point]) ?? value);
    const newest = values.slice(-21).sort((a, b) => a - b);
    const by = relative ? newest[newest.length >> 1] / 100 || 1 : 1;
    const name = labels(series.config) || answer.benchmark;
    return { ...series, name, colour: `line-${at % COLOURS}`, by, shown: values.map((value) => value / by) };
  });
}

const swatch = (line) => element("span", { class: `swatch ${line.colour}` });

/** `describe` gives the tooltip of a place, and then, given time, one that has its samples too. */
function graph(axis, lines, { describe, label, ...options }) {
  const canvas = element("canvas", { tabindex: 0, role: "img", "aria-label": label });
  const tooltip = element("div", { class: "tooltip", role: "status" });
  const figure = element("div", { class: "graph" }, canvas, tooltip);
  const measured = [...new Set(lines.flatMap((line) => line.places))].sort((a, b) => a - b);
  let painter, dragStart, hoverTimer;

  function layOut() {
    if (!canvas.isConnected || canvas.clientWidth === 0) return;
    painter = new Painter(canvas, axis, lines, options);
    painter.paint();
  }
  const listening = new AbortController();
  const listen = (target, type, listener) =>
    target.addEventListener(type, listener, { signal: listening.signal });
  listen(axis, "zoom", layOut);
  for (const type of ["cursor", "pin"]) listen(axis, type, () => painter?.paint());
  listen(matchMedia("(prefers-color-scheme: dark)"), "change", layOut);
  // It is also called once the graph has been replaced.
  new ResizeObserver(() => (painter && !canvas.isConnected ? listening.abort() : layOut())).observe(canvas);

  function nearest(place) {
    const at = firstFrom(measured, place);
    const candidates = [measured[at], measured[at - 1]].filter((it) => painter.isVisible(it));
    return candidates.sort((a, b) => Math.abs(a - place) - Math.abs(b - place))[0] ?? null;
  }
  function hover(place) {
    if (place === axis.cursor && tooltip.hasChildNodes()) return;
    axis.point(place);
    clearTimeout(hoverTimer);
    if (place === null) return tooltip.replaceChildren();
    const { brief, full } = describe(place, lines);
    fill(tooltip, brief);
    const isLeft = painter.x(place) < painter.width / 2;
    tooltip.style.left = isLeft ? `${painter.x(place) + 14}px` : "";
    tooltip.style.right = isLeft ? "" : `${painter.width - painter.x(place) + 14}px`;
    const complete = (content) => axis.cursor === place && fill(tooltip, content);
    hoverTimer = setTimeout(() => full().then(complete, () => {}), HOVER_PAUSE);
  }

  const isDrag = (event) => dragStart !== undefined && Math.abs(event.offsetX - dragStart) > LEAST_DRAG;
  const dragged = (event) => [dragStart, event.offsetX].map((x) => painter.placeAt(x)).sort((a, b) => a - b);
  on(canvas, "pointerdown", (event) => {
    if (event.button !== 0) return;
    dragStart = event.offsetX;
    canvas.setPointerCapture(event.pointerId);
  });
  on(canvas, "pointermove", (event) => {
    if (!isDrag(event)) return hover(nearest(painter.placeAt(event.offsetX)));
    tooltip.replaceChildren();
    axis.point(null, dragged(event));
  });
  on(canvas, "pointerup", (event) => {
    if (isDrag(event)) {
      axis.point(null);
      axis.zoomTo(...dragged(event));
    } else if (dragStart !== undefined) axis.pin(nearest(painter.placeAt(event.offsetX)));
    dragStart = undefined;
  });
  on(canvas, "pointercancel", () => (dragStart = undefined));
  for (const type of ["pointerleave", "blur"]) on(canvas, type, () => hover(null));
  on(canvas, "dblclick", () => axis.showAll());

  function step(points) {
    const from = axis.cursor ?? axis.pinned;
    const at = from === null ? firstFrom(measured, axis.to + 1) - 1 : firstFrom(measured, from) + points;
    const place = measured[clamp(at, 0, measured.length - 1)];
    const overhang = Math.min(place - axis.from, 0) || Math.max(place - axis.to, 0);
    if (overhang) axis.zoomTo(axis.from + overhang, axis.to + overhang);
    hover(place);
  }
  on(canvas, "keydown", (event) => {
    const stride = event.shiftKey ? 10 : 1;
    const act = {
      ArrowLeft: () => step(-stride),
      ArrowRight: () => step(stride),
      "+": () => axis.zoomBy(0.5),
      "=": () => axis.zoomBy(0.5),
      "-": () => axis.zoomBy(2),
      0: () => axis.showAll(),
      " ": () => axis.pin(axis.cursor),
      Enter: () => axis.pin(axis.cursor),
      Escape: () => axis.pin(null),
    }[event.key];
    if (!act || event.ctrlKey || event.metaKey || event.altKey || !measured.length) return;
    event.preventDefault();
    act();
  });
  return figure;
}
