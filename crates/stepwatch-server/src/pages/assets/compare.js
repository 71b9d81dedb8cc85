// Any two commits or branches side by side.

const COMPARE_PAGE = 100;
const SECTION_TONES = {
  Regressions: "regression",
  Improvements: "improvement",
  "Large but unproven": "doubtful",
};

function comparisonTable({ answer, tally, warnings, notes, items }) {
  const branch = overview.branches.includes(view.get("base")) ? view.get("base") : null;
  const row = ({ text, ...it }) => [
    [
      element(
        "a",
        { class: "row-link", href: pageUrl("/series", seriesParameters({ ...it, branch })) },
        it.benchmark,
      ),
      faint(` ${text.qualifier}`),
      text.remark && element("p", { class: "faint" }, text.remark),
    ],
    element("span", { class: "size" }, text.change),
    text.base,
    text.diff,
    faint(text.interval),
    faint(dotted(text.samples, text.needed && `needs ${text.needed}`)),
  ];
  const group = (title) => {
    const rows = items.filter((it) => it.section === title).map(row);
    const headings = ["Benchmark", "Change", "Base", "Diff", "95% interval", "Samples"];
    const made = section(title, table(headings, rows, ["wide", ...Array(5).fill("number")]));
    made.classList.add("compared", SECTION_TONES[title] ?? "dismissed");
    return made;
  };
  return [
    element("p", { class: "verdict" }, element("b", {}, answer), " ", tally),
    ...warnings.map((warning) => element("p", { class: "warning" }, warning)),
    ...(items.length
      ? [...new Set(items.map((it) => it.section))].map(group)
      : [empty("No comparison fits.")]),
    element(
      "ul",
      { class: "faint hint" },
      notes.map((note) => element("li", {}, note)),
    ),
  ];
}

async function showCompare() {
  const { items: commits } = await load("/commits", { limit: 200 });
  const onMain = commits.filter(({ branch }) => branch === null);
  if (!view.get("base") && !view.get("diff") && onMain.length > 1) {
    view.set({ base: onMain[1].commit, diff: onMain[0].commit });
  }
  const suggestions = [
    ...["main", ...overview.branches].map((branch) => element("option", { value: branch }, "branch")),
    ...commits.map(({ commit, time, subject }) =>
      element("option", { value: commit }, dotted(time?.slice(0, 10), subject)),
    ),
  ];
  const field = (label, attributes) =>
    element("label", { class: "field" }, label, element("input", attributes));
  const side = (name, label) =>
    field(label, {
      name,
      list: "commits",
      required: "",
      value: view.get(name),
      placeholder: "Commit or branch",
      autocomplete: "off",
    });
  const parameters = () => ({
    base: view.get("base"),
    diff: view.get("diff"),
    threshold: view.get("threshold") && view.get("threshold") / 100,
    q: view.get("q"),
    ...configParameters(view.config()),
  });
  const { place, refresh } = pagedList("/comparison", COMPARE_PAGE, parameters, comparisonTable);
  const compare = () =>
    view.get("base") && view.get("diff") ? refresh() : fill(place, empty("Name two commits or branches."));
  const swap = () => {
    [form.base.value, form.diff.value] = [form.diff.value, form.base.value];
    form.requestSubmit();
  };
  const form = element(
    "form",
    { class: "toolbar" },
    side("base", "Base"),
    side("diff", "Diff"),
    field("Threshold, %", {
      name: "threshold",
      type: "number",
      min: 0,
      step: "any",
      value: view.get("threshold"),
      placeholder: "policy",
    }),
    element("button", {}, "Compare"),
    button("Swap", swap),
    element("datalist", { id: "commits" }, suggestions),
  );
  on(form, "submit", (event) => {
    event.preventDefault();
    view.set({ ...Object.fromEntries(new FormData(form)), offset: null });
    compare();
  });
  addRowKeys();
  const filters = element(
    "div",
    { class: "toolbar" },
    searchBox("Filter by name", compare),
    configChoice(compare),
  );
  fill(main, heading("Compare"), form, filters, place);
  await compare();
}
