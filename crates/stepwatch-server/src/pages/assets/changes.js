// A series' changes, each with its checks.

function changeDetails(change, line, { isOpen = false, zoom } = {}) {
  const check = ({ name, passed, detail }) =>
    element(
      "li",
      { class: passed ? "passed" : "failed" },
      element("span", {}, passed ? "✓ " : "✗ ", name),
      element("span", {}, detail),
    );
  const failed = change.checks.filter(({ passed }) => !passed).map(({ name }) => name);
  const { machine, incident } = change;
  const summary = element(
    "summary",
    {},
    element("span", { class: "size" }, change.size),
    dotted(
      `${formatValue(change.before, line)} → ${formatValue(change.after, line)}`,
      element("code", {}, shortId(change.commit)),
      change.time?.slice(0, 10),
      labels(line.config) && element("span", {}, swatch(line), labels(line.config)),
      incident && link(pageUrl(`/incidents/${incident}`), `incident ${incident}`),
      machine && faint(`${machine.fact}: ${machine.before} → ${machine.after}`),
      failed.length > 0 && faint(`not actionable: ${failed.join(", ")}`),
    ),
  );
  return element(
    "details",
    { class: `change ${toneOf(change)}`, open: isOpen ? "" : null },
    summary,
    element("p", {}, change.explanation, " ", zoom && button("Zoom to it", zoom)),
    element("ul", { class: "checks" }, change.checks.map(check)),
  );
}
