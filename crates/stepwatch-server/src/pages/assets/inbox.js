// The incidents, worst first.

const INBOX_PAGE = 50;
const STATES = [
  ["open", "Open"],
  ["accepted", "Accepted"],
  ["noise", "Noise"],
  ["fixed", "Fixed"],
  ["withdrawn", "Withdrawn"],
  ["merged", "Merged"],
  ["any", "Any state"],
];

function inboxRow(outline) {
  const { id, series, series_count: count } = outline;
  const member = ({ name, levels, size, remark }) =>
    element(
      "li",
      {},
      element("span", { class: "size" }, size),
      element("span", { class: "name" }, name),
      faint(dotted(levels, remark)),
    );
  const facts = [outline.remarks.join(" · "), outline.issue && webLink(outline.issue, "issue")];
  return element(
    "li",
    { class: `incident ${toneOfIncident(outline)}`, "data-id": id, "data-state": outline.state },
    overview.may_triage && element("input", { type: "checkbox", "aria-label": `Select incident ${id}` }),
    element(
      "div",
      { class: "about" },
      element(
        "a",
        { class: "row-link", href: pageUrl(`/incidents/${id}`) },
        faint(`#${id} · `),
        unbrokenDates(outline.headline),
      ),
      " ",
      element("span", { class: "state" }, outline.standing),
      element("ul", { class: "members" }, series.map(member)),
      element(
        "p",
        { class: "faint" },
        dotted(count > series.length && `and ${plural(count - series.length, "more series")}`, ...facts),
      ),
    ),
    smallGraph(`/incidents/${id}/graph.svg`),
  );
}

function emptyInbox() {
  if (!overview.analysed) return empty("The uploads are being analysed. Load the page again in a moment.");
  if (overview.incidents === 0) {
    const scope = `${plural(overview.series, "series")} and ${plural(overview.runs, "run")}`;
    return empty(`No incidents in ${scope}. `, link(pageUrl("/search"), "See the benchmarks"), ".");
  }
  const all = link(pageUrl("/incidents", { state: "any" }), `See all ${overview.incidents}`);
  return empty(location.search ? "No incident fits. " : "No incident is open. ", all, ".");
}

async function showInbox() {
  const parameters = () => ({
    state: view.get("state") === "any" ? null : (view.get("state") ?? "open"),
    direction: view.get("direction"),
    historical: view.get("historical"),
    q: view.get("q"),
    ...configParameters(view.config()),
  });
  const tally = faint();
  const { place, refresh } = pagedList("/inbox", INBOX_PAGE, parameters, ({ items, total }) => {
    tally.textContent = plural(total, "incident");
    queueMicrotask(countSelection);
    return items.length ? element("ul", { class: "inbox" }, items.map(inboxRow)) : emptyInbox();
  });

  const rows = () => [...place.querySelectorAll(".incident")];
  const boxOf = (row) => row?.querySelector("input");
  const selected = () => rows().filter((row) => boxOf(row)?.checked);
  const focused = () => document.activeElement.closest(".incident");
  const idsOf = (some) => some.map((row) => Number(row.dataset.id));
  const everything = element("input", { type: "checkbox" });
  const selection = element("span");
  function countSelection() {
    const count = selected().length;
    selection.textContent = count ? `${count} selected` : "Select all";
    everything.checked = count > 0 && count === rows().length;
    everything.indeterminate = count > 0 && !everything.checked;
  }
  function select(some, isSelected) {
    for (const box of some.map(boxOf)) if (box) box.checked = isSelected;
    countSelection();
  }

  /** Judged rows stay where they are, so that nothing moves under the keys and a slip can be mended. */
  async function apply(targets, body, done) {
    const answer = await sendTriage({ ids: idsOf(targets), ...body }, done);
    if (!answer) return false;
    const focusedId = focused()?.dataset.id;
    select(targets, false);
    for (const outline of answer.outlines) {
      place.querySelector(`[data-id="${outline.id}"]`)?.replaceWith(inboxRow(outline));
    }
    place.querySelector(`[data-id="${focusedId}"] .row-link`)?.focus();
    // Rows that have left the filter no longer count towards the next page's offset.
    const { state } = parameters();
    const fitting = rows().filter((row) => !state || row.dataset.state === state).length;
    const offset = Number(view.get("offset")) + fitting || null;
    place.querySelector("a[rel=next]")?.setAttribute("href", view.urlWith({ offset }));
    return true;
  }
  function judge(body) {
    const [many, one] = [selected(), focused()];
    if (!many.length && !one) return say("Select incidents first, or move to one with j and k.", true);
    if (!many.length) one.nextElementSibling?.querySelector(".row-link").focus();
    return apply(many.length ? many : [one], body, body.as);
  }
  function merge() {
    const [first, ...others] = selected();
    if (!others.length) return say("Select two or more incidents to merge.", true);
    const [into] = idsOf([first]);
    return (
      confirm(`Merge ${plural(others.length, "incident")} into incident ${into}?`) &&
      apply(others, { merge_into: into }, `merged into incident ${into}`)
    );
  }

  addRowKeys();
  addKey("x", "Select the row", () => focused() && select([focused()], !boxOf(focused())?.checked));
  addKey("*", "Select all rows, or none", () => select(rows(), !everything.checked));
  const controls = triageControls(judge);
  addKey("m", "Merge the selected into the first of them", merge);
  on(everything, "change", () => select(rows(), everything.checked));
  on(place, "change", countSelection);

  const directions = [
    ["", "Both directions"],
    ["regression", "Regressions"],
    ["improvement", "Improvements"],
  ];
  const ages = [
    ["", "New and historical"],
    ["false", "New only"],
    ["true", "Historical only"],
  ];
  await refresh();
  fill(
    main,
    heading("Incidents", tally),
    overview.notes.map((note) => element("p", { class: "warning" }, `Note: ${note}.`)),
    element(
      "div",
      { class: "toolbar" },
      searchBox("Filter by benchmark, config, commit or note", refresh),
      viewChoice("State", "state", STATES, refresh),
      viewChoice("Direction", "direction", directions, refresh),
      viewChoice("Age", "historical", ages, refresh),
      configChoice(refresh),
    ),
    controls.length > 0 &&
      overview.incidents > 0 &&
      element(
        "div",
        { class: "toolbar actions" },
        element("label", {}, everything, selection),
        controls,
        button(["Merge ", element("kbd", {}, "m")], merge, {
          title: "Merge the selected into the first of them",
        }),
      ),
    place,
  );
}
