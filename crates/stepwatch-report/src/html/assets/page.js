// Puts the page together, and keeps it in step with the address.

const SERIES_PER_PAGE = 25;
const INCIDENTS_AT_ONCE = 100;
const CONTROLS = ["search", "show", "sort", "scale"];

const byId = (id) => document.getElementById(id);

const graphs = new Map();
// Also reports each canvas once when it is first observed, which is what draws it.
const resizes = new ResizeObserver((entries) =>
  entries.forEach((entry) => graphs.get(entry.target)?.layOut()),
);

const nearScreen = new IntersectionObserver(
  (entries) =>
    entries.filter((entry) => entry.isIntersecting).forEach((entry) => resizes.observe(entry.target)),
  { rootMargin: "400px" },
);
const drawAll = () => graphs.forEach((graph) => graph.layOut());

function listMoreIncidents() {
  const list = byId("incidents");
  const listed = list.childElementCount;
  list.append(...data.incidents.slice(listed, listed + INCIDENTS_AT_ONCE).map(incidentItem));
  const left = data.incidents.length - list.childElementCount;
  Object.assign(byId("more-incidents"), { hidden: left === 0, textContent: counted(left, "more") });
}

function listBadRuns() {
  const item = (run) => {
    const where = dotted(element("code", {}, data.commitIds[run.commit]), commitDate(run.commit), run.config);
    return element("li", {}, where, element("div", { class: "faint" }, run.text));
  };
  const section = byId("bad-runs");
  section.hidden = data.badRuns.length === 0;
  section.firstChild.textContent = counted(
    data.badRuns.length,
    data.badRuns.length === 1 ? "bad run" : "bad runs",
  );
  for (const run of data.badRuns) section.lastChild.append(item(run));
}

function showIncident(incident) {
  const panel = byId("incident");
  panel.hidden = !incident;
  panel.className = incident ? incidentTone(incident) : "";
  panel.replaceChildren(...(incident ? incidentPanel(incident) : []));
  for (const link of byId("incidents").querySelectorAll("a")) {
    link.ariaCurrent = incident && link.hash === addressOf({ incident: incident.id }) ? "true" : null;
  }
}

function pageLinks(view, page, pages) {
  const link = (label, to) =>
    element(
      "a",
      { href: addressOf({ ...view, page: to }), "aria-current": to === page ? "page" : null },
      label,
    );
  const near = [1, page - 2, page - 1, page, page + 1, page + 2, pages].filter(
    (to) => to >= 1 && to <= pages,
  );
  const numbers = [...new Set(near)].flatMap((to, index, all) => [
    to > all[index - 1] + 1 && "…",
    link(String(to), to),
  ]);
  return [page > 1 && link("Previous", page - 1), ...numbers, page < pages && link("Next", page + 1)].filter(
    Boolean,
  );
}

function render() {
  const view = currentView();
  const incident = incidentsById.get(view.incident);
  for (const id of CONTROLS) if (byId(id).value !== view[id]) byId(id).value = view[id];
  showIncident(incident);
  document.title = `${incident?.headline ?? (view.series || data.summary)} · stepwatch`;

  const selected = selectSeries(view);
  const pages = Math.max(1, Math.ceil(selected.length / SERIES_PER_PAGE));
  const page = clamp(parseInt(view.page) || 1, 1, pages);
  const shown = selected
    .slice((page - 1) * SERIES_PER_PAGE, page * SERIES_PER_PAGE)
    .map((it) => seriesCard(it, view));
  resizes.disconnect();
  nearScreen.disconnect();
  graphs.clear();
  for (const { graph } of shown) {
    graphs.set(graph.canvas, graph);
    nearScreen.observe(graph.canvas);
  }
  const nothing = element("p", { class: "empty" }, "No series matches.");
  byId("cards").replaceChildren(...(shown.length ? shown.map(({ card }) => card) : [nothing]));
  byId("pages").replaceChildren(...(pages > 1 ? pageLinks(view, page, pages) : []));

  const isNarrowed = selected.length < data.series.length;
  const total = counted(data.series.length, "series");
  byId("count").replaceChildren(
    ...dotted(
      isNarrowed ? counted(selected.length, `of ${total}`) : total,
      pages > 1 && `page ${page} of ${pages}`,
      (isNarrowed || incident) && element("a", { href: "#" }, "Show all"),
    ),
  );
}

function applyControls() {
  const controls = Object.fromEntries(CONTROLS.map((id) => [id, byId(id).value]));
  const view = currentView();
  const isRescaled = controls.scale !== view.scale;
  // Replacing the address keeps each letter typed out of the browser's history.
  history.replaceState(
    null,
    "",
    addressOf({ ...view, ...controls, ...(isRescaled ? {} : { page: "", series: "" }) }),
  );
  render();
  if (!isRescaled) scrollTo(0, Math.min(scrollY, document.querySelector("main").offsetTop));
}

function focusGraph(step) {
  const canvases = [...graphs.keys()];
  const at = canvases.findIndex((canvas) => canvas.closest(".card").contains(document.activeElement));
  const canvas = canvases[clamp(at + step, 0, canvases.length - 1)];
  canvas?.focus({ preventScroll: true });
  canvas?.closest(".card").scrollIntoView({ block: "nearest" });
}

addEventListener("keydown", (event) => {
  if (event.target.matches("input, select") || event.ctrlKey || event.metaKey || event.altKey) return;
  const action = { "/": () => byId("search").select(), j: () => focusGraph(1), k: () => focusGraph(-1) }[
    event.key
  ];
  if (!action) return;
  event.preventDefault();
  action();
});
addEventListener("hashchange", () => {
  const losesFocus = document.querySelector("main").contains(document.activeElement);
  render();
  if (losesFocus) byId("count").focus({ preventScroll: true });
  scrollTo(0, Math.min(scrollY, document.querySelector("main").offsetTop));
});
matchMedia("(prefers-color-scheme: dark)").onchange = drawAll;
addEventListener("beforeprint", drawAll);
for (const id of CONTROLS) byId(id).oninput = applyControls;
byId("skip").onclick = () => focusGraph(1);
byId("more-incidents").onclick = listMoreIncidents;

byId("summary").textContent = data.summary;
byId("scope").textContent = data.scope;
byId("sidebar").hidden = data.incidents.length + data.badRuns.length === 0;
byId("sidebar").querySelector("h2").hidden = data.incidents.length === 0;
listMoreIncidents();
listBadRuns();
render();
