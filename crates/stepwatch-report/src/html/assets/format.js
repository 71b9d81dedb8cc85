// Numbers, commits and elements. Users' text only ever becomes a text node, never markup.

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

function commitTime(commit) {
  const minutes = commitMinutes[commit];
  return minutes ? `${new Date(minutes * 60000).toISOString().slice(0, 16).replace("T", " ")} UTC` : "";
}

const commitDate = (commit) => commitTime(commit).slice(0, 10);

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

function commitLink({ index, url }) {
  const id = element("code", {}, data.commitIds[index]);
  return url ? outsideLink(url, id) : id;
}

const commitInFull = (commit) =>
  dotted(commitLink(commit), commitTime(commit.index), commitSubjects.get(commit.index));
