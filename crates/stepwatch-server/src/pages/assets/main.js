// Draws the frame, and the page that the address names.

const PAGES = [
  ["incidents", "Incidents", "i", () => (route[3] ? showIncident(route[3]) : showInbox())],
  ["search", "Benchmarks", "b", showSearch],
  ["compare", "Compare", "c", showCompare],
  ["health", "Health", "h", showHealth],
  ["series", null, null, showSeries],
];

function drawNavigation() {
  const current = route[2] === "series" ? "search" : route[2];
  const entry = ([name, title]) => {
    const count = name === "incidents" && overview.open_regressions;
    const badge =
      count > 0 && element("span", { class: "badge", title: plural(count, "open regression") }, `${count}`);
    return element(
      "a",
      { href: pageUrl(`/${name}`), "aria-current": name === current ? "page" : null },
      title,
      badge,
    );
  };
  const name = element("a", { href: "/", class: "project", title: "All projects" }, project);
  fill(document.querySelector("header nav"), name, PAGES.filter(([, title]) => title).map(entry));
}

async function refreshOverview() {
  overview = await load("");
  drawNavigation();
}

function drawAccount({ token, needs_tokens: needsTokens }) {
  const signOut = element(
    "form",
    { method: "post", action: "/sign-out" },
    faint(token),
    element("button", {}, "Sign out"),
  );
  const account = token ? signOut : needsTokens && route[0] !== "sign-in" && link(signInUrl(), "Sign in");
  fill(
    document.getElementById("account"),
    account,
    button("?", showKeys, { "aria-label": "Keys", title: "Keys" }),
  );
}

async function showProject(session) {
  try {
    await refreshOverview();
  } catch (error) {
    if (error.status === 401) return showSignIn();
    if (error.code !== "no_project") throw error;
    return showFirstSteps(session, () => load(""));
  }
  for (const [name, title, key] of PAGES.filter(([, title]) => title)) {
    addKey(`g ${key}`, `Go to ${title.toLowerCase()}`, () => location.assign(pageUrl(`/${name}`)));
  }
  addKey("/", "Search", () => {
    const box = main.querySelector("input[type=search]");
    return box ? box.select() : location.assign(pageUrl("/search"));
  });
  const [, , , show] = PAGES.find(([name]) => name === route[2]) ?? PAGES[0];
  await show();
}

async function start() {
  addKey("?", "Show these keys", showKeys);
  try {
    const session = await request("/api/v1/session");
    drawAccount(session);
    if (project !== null) await showProject(session);
    else if (route[0] === "sign-in") showSignIn();
    else if (route[0] === "") await showHome(session);
    else throw new Error("There is no such page");
  } catch (error) {
    fill(main, heading("This page cannot be shown"), problem(error));
  }
  main.removeAttribute("aria-busy");
}

start();
