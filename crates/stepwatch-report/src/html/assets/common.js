// Numbers, axes and elements, for the report and the dashboard. Users' text only ever becomes a text node,
// never markup.

const MULTIPLES = new Map([
  ["ns", [1000, ["ns", "µs", "ms", "s"]]],
  ["B", [1024, ["B", "KiB", "MiB", "GiB", "TiB"]]],
  ["B/s", [1024, ["B/s", "KiB/s", "MiB/s", "GiB/s", "TiB/s"]]],
]);

/** What to divide a value by for display, and what to write after it. */
function multipleFor(value, unit) {
  const known = MULTIPLES.get(unit);
  const [step, symbols] = known ?? [1000, ["", "k", "M", "G", "T"]];
  let power = 0;
  while (power + 1 < symbols.length && Math.abs(value) >= step ** (power + 1)) power++;
  if (known) return { divisor: step ** power, suffix: ` ${symbols[power]}` };
  if (Math.abs(value) < 1e5) power = 0;
  return { divisor: step ** power, suffix: symbols[power] + (unit && ` ${unit}`) };
}

function formatValue(value, series) {
  if (series.exact && Number.isInteger(value)) return `${value.toLocaleString("en")} ${series.unit}`.trim();
  const { divisor, suffix } = multipleFor(value, series.unit);
  return Number((value / divisor).toPrecision(5)) + suffix;
}

const counted = (number, noun) => `${number.toLocaleString("en")} ${noun}`;

/** The class that colours a change. */
const toneOf = (change) => (change.actionable ? change.direction : "dismissed");

function element(tag, attributes = {}, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== null) made.setAttribute(name, value);
  }
  made.append(...children.flat().filter(Boolean));
  return made;
}

/** The parts that are present, with a dot between them. */
const dotted = (...parts) => parts.filter(Boolean).flatMap((part, index) => (index ? [" · ", part] : [part]));

/** Browsers would break a date's line at its hyphens. */
const unbrokenDates = (text) =>
  text.split(/(\d{4}-\d\d-\d\d)/).map((part, index) => (index % 2 ? element("time", {}, part) : part));

const outsideLink = (url, label) => element("a", { href: url, rel: "noreferrer" }, label);

/** The share of points at either end that may count as spikes. */
const SPIKES = 0.02;

const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

/** The lowest and highest value to make room for. The levels are never clipped. */
function valueExtent(values, levels, scale) {
  const sorted = Float64Array.from(values).sort();
  const bounds = (inner) => [Math.min(inner[0], ...levels), Math.max(inner.at(-1), ...levels)];
  let [low, high] = bounds(sorted);
  if (scale !== "all") {
    const cut = Math.round(sorted.length * SPIKES);
    const [bottom, top] = bounds(sorted.subarray(cut, sorted.length - cut));
    const reach = (top - bottom) / 2;
    if (reach > 0)
      [low, high] = bounds(sorted.filter((value) => value >= bottom - reach && value <= top + reach));
  }
  if (scale === "zero") [low, high] = [Math.min(low, 0), Math.max(high, 0)];
  const margin = (high - low) * 0.07 || Math.abs(high) * 0.05 || 1;
  return [low >= 0 && high > 0 ? Math.max(low - margin, -margin / 2) : low - margin, high + margin];
}

function valueTicks([low, high], unit) {
  const { divisor, suffix } = multipleFor(Math.max(-low, high), unit);
  const rough = (high - low) / divisor / 6;
  const decade = 10 ** Math.floor(Math.log10(rough));
  const step = decade * ([1, 2, 5].find((factor) => factor * decade >= rough) ?? 10);
  const first = Math.ceil(low / divisor / step);
  const decimals = Math.max(0, -Math.floor(Math.log10(step)));
  const number = (tick) => (decimals > 7 ? Number(tick.toPrecision(12)) : tick.toFixed(decimals));
  return Array.from({ length: 7 }, (_, index) => (first + index) * step)
    .filter((tick) => tick * divisor <= high)
    .map((tick) => ({
      value: tick * divisor,
      label: number(tick) + (suffix.length > 8 ? suffix.split(" ")[0] : suffix),
    }));
}
