// How the visible points of a line are spread, with the modes that the analysis found.

const BINS = 40;

function histogram(line, axis) {
  const [first, end] = [firstFrom(line.places, axis.from), firstFrom(line.places, axis.to + 1)];
  const values = line.shown.slice(first, end).map((value) => value * line.by);
  const title = element("p", {}, swatch(line), line.name);
  if (values.length === 0) return element("figure", {}, title, faint("No points in view."));

  const [low, high] = valueExtent(values, [], "fit");
  const share = (value) => (value - low) / (high - low);
  const counts = Array(BINS).fill(0);
  // A spike goes into the bin at its end.
  for (const value of values) counts[clamp(Math.floor(share(value) * BINS), 0, BINS - 1)]++;
  const bars = counts.map((count, at) => {
    const from = formatValue(low + ((high - low) * at) / BINS, line);
    const bar = element("span", { title: `${plural(count, "point")} from ${from}` });
    bar.style.height = count ? `max(2px, ${(100 * count) / Math.max(...counts)}%)` : "0";
    return bar;
  });
  const modes = line.modes.length > 1 ? line.modes : [];
  const marks = modes
    .filter(({ center }) => center > low && center < high)
    .map(({ center }) => {
      const mark = element("i");
      mark.style.left = `${100 * share(center)}%`;
      return mark;
    });
  const listed = modes.map(
    ({ center, share }) => `${formatValue(center, line)} (${Math.round(100 * share)}%)`,
  );
  const noise = line.noise > 0 && `noise ±${(100 * line.noise).toPrecision(2)}%`;
  const label = `Histogram of ${plural(values.length, "point")}`;
  return element(
    "figure",
    {},
    title,
    element("div", { class: `bars ${line.colour}`, role: "img", "aria-label": label }, bars, marks),
    element(
      "p",
      { class: "ends faint" },
      [low, high].map((value) =>
        element("span", {}, formatValue(Number(value.toPrecision(3)), { unit: line.unit })),
      ),
    ),
    element(
      "figcaption",
      {},
      dotted(
        plural(values.length, "point"),
        noise,
        listed.length ? `${listed.length} modes now: ${listed.join(", ")}` : "one mode now",
      ),
    ),
  );
}
