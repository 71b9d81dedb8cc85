// What the page shows. All of it lives in the address, so any view can be linked to.

const VIEW_KEYS = ["incident", "series", "search", "show", "sort", "scale", "page"];

function currentView() {
  const parameters = new URLSearchParams(location.hash.slice(1));
  return Object.fromEntries(VIEW_KEYS.map((key) => [key, parameters.get(key) ?? ""]));
}

const addressOf = (view) => `#${new URLSearchParams(Object.entries(view).filter(([, value]) => value))}`;

const CHANGE_FILTERS = new Map([
  ["changed", () => true],
  ["actionable", (change) => change.actionable],
  ["regression", (change) => change.actionable && change.direction === "regression"],
  ["improvement", (change) => change.actionable && change.direction === "improvement"],
  ["dismissed", (change) => !change.actionable],
]);

const newestCommit = ({ changes }) => Math.max(-1, ...changes.map((change) => change.commit));
const rankOf = ({ changes }) => changes[0]?.rank ?? data.changes.length;

// The data is in the order of names, and sorting is stable.
const ORDERS = new Map([
  ["", (a, b) => rankOf(a) - rankOf(b)],
  ["newest", (a, b) => newestCommit(b) - newestCommit(a)],
  ["noise", (a, b) => b.series.noise - a.series.noise],
  ["name", () => 0],
]);

function searchText(series) {
  const commits = series.changes.map((change) => data.commitIds[change.commit]);
  return (series.searchText ??= [series.key, ...commits].join(" ").toLowerCase());
}

/** Each series in the view, with those of its changes that put it there, largest first. */
function selectSeries(view) {
  const incident = incidentsById.get(view.incident);
  const filter = CHANGE_FILTERS.get(view.show);
  const isWanted = (change) =>
    (!incident || (change.incident === incident.id && !change.isRecovery)) && (!filter || filter(change));
  // The page holds ten digits of a hash, and a pasted one has more.
  const words = view.search
    .toLowerCase()
    .split(/\s+/)
    .map((word) => word.replace(/^([0-9a-f]{10})[0-9a-f]{3,}$/, "$1"));
  return data.series
    .filter(
      (series) =>
        (!view.series || series.key === view.series) &&
        words.every((word) => searchText(series).includes(word)),
    )
    .map((series) => ({ series, changes: series.changes.filter(isWanted) }))
    .filter(({ changes }) => changes.length > 0 || !(incident || filter))
    .sort(ORDERS.get(view.sort) ?? ORDERS.get(""));
}
