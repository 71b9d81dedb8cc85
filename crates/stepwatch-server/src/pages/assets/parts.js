// Pieces that several pages use.

const main = document.querySelector("main");
/** The project's overview, once a page of it has begun. */
let overview = null;
const TYPING_PAUSE = 150;

const plural = (number, noun) => counted(number, number === 1 || noun.endsWith("series") ? noun : `${noun}s`);
const labels = (config) =>
  Object.entries(config)
    .map(([key, value]) => `${key}=${value}`)
    .join(", ");
const shortId = (id) => (/^[0-9a-f]{13,}$/i.test(id) ? id.slice(0, 10) : id);
const minuteOf = (time) => (time ? `${time.slice(0, 16).replace("T", " ")} UTC` : "");
const faint = (...children) => element("span", { class: "faint" }, ...children);
const link = (url, ...children) => element("a", { href: url }, ...children);
const empty = (...children) => element("p", { class: "empty" }, ...children);
const problem = (error) => element("p", { class: "empty problem", role: "alert" }, `${error.message}.`);
const section = (title, ...children) =>
  element("section", { class: "card" }, element("h2", {}, title), ...children);
const fill = (parent, ...children) => parent.replaceChildren(...children.flat().filter(Boolean));

/** Any other scheme could run code, so it stays text. */
const webLink = (url, label) => (/^https?:\/\//i.test(url) ? outsideLink(url, label) : faint(url));

function on(target, type, listener) {
  target.addEventListener(type, listener);
  return target;
}

const button = (label, act, attributes = {}) =>
  on(element("button", { type: "button", ...attributes }, label), "click", act);

function heading(title, ...beside) {
  document.title = [title, project, "stepwatch"].filter(Boolean).join(" · ");
  return element("div", { class: "heading" }, element("h1", {}, unbrokenDates(title)), ...beside);
}

function commitLink(id) {
  const code = element("code", {}, shortId(id));
  const isRef = /^[\w./+-]+$/.test(id) && !id.includes("..");
  return overview.links && isRef ? outsideLink(overview.links.commit + encodeURIComponent(id), code) : code;
}

function artifactLink({ url, id, file, size }) {
  return url
    ? webLink(url, "link")
    : link(apiUrl(`/artifacts/${id}`), file, faint(` ${formatValue(size, { unit: "B" })}`));
}

/** One that fails to load, as for a series without points, leaves its room empty. */
function smallGraph(path, parameters = {}) {
  const src = apiUrl(path, { ...parameters, size: "small" });
  const image = element("img", {
    class: "small-graph",
    loading: "lazy",
    src,
    alt: "",
    width: 160,
    height: 40,
  });
  return on(image, "error", () => image.classList.add("failed"));
}

/** `rows` are lists of cells. A class in `classes` is that of a column. */
function table(headings, rows, classes = []) {
  const row = (tag) => (cells) =>
    element(
      "tr",
      {},
      cells.map((cell, at) => element(tag, { class: classes[at] ?? null }, cell)),
    );
  const head = element("thead", {}, row("th")(headings));
  const whole = element("table", {}, head, element("tbody", {}, rows.map(row("td"))));
  return element("div", { class: "scrolls" }, whole);
}

/** `options` are pairs of a value and its label. */
function choice(label, options, value, choose) {
  const all = options.map(([own, text]) => element("option", { value: own }, text));
  const select = element("select", { "aria-label": label }, all);
  select.selectedIndex = Math.max(
    0,
    options.findIndex(([own]) => own === value),
  );
  return on(select, "change", () => choose(select.value));
}

/** A choice that the address keeps. The first option is the default. */
function viewChoice(label, name, options, refresh) {
  return choice(label, options, view.get(name), (value) => {
    view.set({ [name]: value === options[0][0] ? null : value, offset: null });
    refresh();
  });
}

function configChoice(refresh) {
  const configs = overview.configs.filter(labels);
  const options = [["", "All configs"], ...configs.map((config, at) => [`${at}`, labels(config)])];
  const chosen = `${configs.findIndex((config) => labels(config) === labels(view.config()))}`;
  const choose = (at) => {
    view.setConfig(configs[at]);
    view.set({ offset: null });
    refresh();
  };
  return overview.configs.length > 1 && choice("Config", options, chosen, choose);
}

function searchBox(label, refresh) {
  const box = element("input", {
    type: "search",
    placeholder: label,
    "aria-label": label,
    value: view.get("q"),
  });
  let timer;
  return on(box, "input", () => {
    clearTimeout(timer);
    timer = setTimeout(() => {
      view.set({ q: box.value, offset: null });
      refresh();
    }, TYPING_PAUSE);
  });
}

function pager({ items, total, next_offset: next }, limit) {
  const offset = Number(view.get("offset"));
  if (offset === 0 && next === null) return null;
  const step = (rel, label, to) => element("a", { rel, href: view.urlWith({ offset: to || null }) }, label);
  return element(
    "nav",
    { class: "pager", "aria-label": "More rows" },
    offset > 0 && step("prev", "← Previous", Math.max(0, Math.min(offset, total) - limit)),
    items.length > 0 && faint(`${offset + 1} to ${offset + items.length} of ${total.toLocaleString("en")}`),
    next !== null && step("next", "Next →", next),
  );
}

/** A list that is loaded again whenever its filters change. `draw` gives the content for one page. */
function pagedList(path, limit, parameters, draw) {
  const place = element("div", { class: "results" });
  const loadPage = () => {
    place.setAttribute("aria-busy", true);
    return load(path, { ...parameters(), limit, offset: view.get("offset") });
  };
  const refresh = newestOnly(loadPage, ({ answer, error }) => {
    fill(place, error ? problem(error) : [draw(answer), pager(answer, limit)].flat());
    place.removeAttribute("aria-busy");
  });
  return { place, refresh };
}

let toastTimer;
function say(text, isProblem = false) {
  const toast = document.getElementById("toast");
  toast.textContent = text;
  toast.className = isProblem ? "problem" : "";
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => toast.replaceChildren(), isProblem ? 12000 : 5000);
}
