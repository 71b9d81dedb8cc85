// The pages that list series: search and health.

const LIST_PAGE = 30;
const HEALTH_LISTS = [
  [
    "noisiest",
    "Noisiest",
    "The spread of the newest points. A change much smaller than it takes long to show.",
    "No series has enough points yet.",
  ],
  [
    "bimodal",
    "Bimodal",
    "The same code falls into several levels. The command “stepwatch explain” looks for what separates them.",
    "No series has several modes.",
  ],
  ["quiet", "Gone quiet", "These stopped reporting while others went on.", "Nothing has stopped reporting."],
];

function seriesRow(series, ...notes) {
  const parameters = seriesParameters(series);
  const name = series.benchmark
    ? element("a", { class: "row-link", href: pageUrl("/series", parameters) }, series.benchmark)
    : element("b", {}, "The whole config");
  const about = element("div", { class: "about" }, name, element("p", { class: "faint" }, dotted(...notes)));
  return element("li", {}, about, series.benchmark && smallGraph("/series/graph.svg", parameters));
}

async function showSearch() {
  const tally = faint();
  const hit = (it) =>
    seriesRow(
      it,
      it.unit ? `${it.metric} (${it.unit})` : it.metric,
      it.configs.length > 1 ? plural(it.configs.length, "config") : labels(it.configs[0]),
      ...it.open_regressions
        .slice(0, 3)
        .map((id) => element("a", { class: "alarm", href: pageUrl(`/incidents/${id}`) }, `incident ${id}`)),
    );
  const { place, refresh } = pagedList(
    "/search",
    LIST_PAGE,
    () => ({ q: view.get("q") }),
    ({ items, total }) => {
      tally.textContent = `${total.toLocaleString("en")} found`;
      return items.length ? element("ul", { class: "rows" }, items.map(hit)) : empty("No benchmark fits.");
    },
  );
  const box = searchBox("Words of a name, -word to leave out, or os=linux", refresh);
  on(
    box,
    "keydown",
    ({ key }) =>
      ["Enter", "ArrowDown"].includes(key) && setTimeout(() => place.querySelector(".row-link")?.focus()),
  );
  addRowKeys();
  await refresh();
  fill(main, heading("Benchmarks", tally), element("div", { class: "toolbar" }, box), place);
  if (!view.get("offset") && matchMedia("(hover: hover)").matches) box.focus();
}

async function showHealth() {
  const [list, , explanation, nothing] =
    HEALTH_LISTS.find(([name]) => name === view.get("list")) ?? HEALTH_LISTS[0];
  const row = (it) =>
    seriesRow(
      it,
      element("b", {}, it.summary),
      it.last_commit &&
        element("span", {}, "last at ", commitLink(it.last_commit), ` ${it.last_time?.slice(0, 10) ?? ""}`),
      it.metric,
      labels(it.config),
      it.branch,
    );
  const tally = faint();
  const { place, refresh } = pagedList(
    "/health",
    LIST_PAGE,
    () => ({ list }),
    ({ items, total }) => {
      tally.textContent = `${total.toLocaleString("en")} listed`;
      return items.length ? element("ul", { class: "rows" }, items.map(row)) : empty(nothing);
    },
  );
  const tab = ([name, title]) =>
    element(
      "a",
      { href: pageUrl("/health", { list: name }), "aria-current": name === list ? "page" : null },
      title,
    );
  const scope = [
    plural(overview.series, "series"),
    plural(overview.runs, "run"),
    overview.last_upload && `last upload ${minuteOf(overview.last_upload)}`,
  ];
  addRowKeys();
  await refresh();
  fill(
    main,
    heading("Health", faint(dotted(...scope))),
    element("nav", { class: "tabs", "aria-label": "Lists" }, HEALTH_LISTS.map(tab)),
    element("p", { class: "lead faint" }, dotted(tally, explanation)),
    place,
  );
}
