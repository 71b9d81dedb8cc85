// The ways in: the list of projects, signing in, and the first result.

const FIRST_RESULT_POLL = 3000;

const signInUrl = () => `/sign-in${queryOf({ next: location.pathname + location.search })}`;
/** For a POSIX shell. */
const shellWord = (text) => (/^[\w./:=-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`);

/** `hasBegun` says whether there is something to show by now. */
function showFirstSteps(session, hasBegun) {
  const inProject = project && project !== "default" ? ` --project=${shellWord(project)}` : "";
  const server = `--server ${shellWord(session.url ?? location.origin)}${inProject}`;
  const step = (text, command) => element("li", {}, element("p", {}, text), element("pre", {}, command));
  const token = `stepwatch token create ci --scope read,upload${inProject}\nexport STEPWATCH_TOKEN=stepwatch_…`;
  const steps = [
    session.needs_tokens &&
      step("Where the store is, make a token. Then give it to the machine that measures.", token),
    step(
      "In a checkout of the measured repository, send what any harness prints or saves.",
      `cargo bench | stepwatch ingest - ${server}`,
    ),
    step(
      "A history that you already have, such as a table, asv results or data.js, goes in the same way.",
      `stepwatch ingest history.csv ${server}`,
    ),
  ];
  fill(
    main,
    heading(project ? `The project ${project} has no results yet` : "No results yet"),
    section(
      "Send the first",
      element("ol", {}, steps),
      element(
        "p",
        { class: "faint" },
        "This page goes on by itself once they arrive. ",
        link("/api/v1/openapi.json", "The API"),
        " takes them too.",
      ),
    ),
  );
  setInterval(
    () =>
      hasBegun().then(
        (has) => has && location.reload(),
        () => {},
      ),
    FIRST_RESULT_POLL,
  );
}

const loadProjects = async () => (await request("/api/v1/projects?limit=1000")).items;

async function showHome(session) {
  const projects = await loadProjects();
  const inboxOf = ({ name }) => `/p/${inProject("/incidents", name)}`;
  if (projects.length === 1) return location.replace(inboxOf(projects[0]));
  if (projects.length === 0 && session.needs_tokens && !session.token) showSignIn();
  else if (projects.length === 0) showFirstSteps(session, async () => (await loadProjects()).length > 0);
  else {
    const row = (it) => element("li", {}, element("a", { class: "row-link", href: inboxOf(it) }, it.name));
    addRowKeys();
    fill(main, heading("Projects"), element("ul", { class: "rows" }, projects.map(row)));
  }
}

function showSignIn() {
  const token = element("input", {
    name: "token",
    type: "password",
    required: "",
    autocomplete: "current-password",
  });
  const next = route[0] === "sign-in" ? view.get("next") : location.pathname + location.search;
  const form = element(
    "form",
    { method: "post", action: "/sign-in", class: "toolbar" },
    element("label", { class: "field" }, "Token", token),
    element("input", { type: "hidden", name: "next", value: next }),
    element("button", {}, "Sign in"),
  );
  const advice = "Whoever runs this server makes tokens. The first result is sent with one too.";
  const commands = `stepwatch token create NAME --scope triage,upload\nSTEPWATCH_TOKEN=… stepwatch ingest results.json --server ${shellWord(location.origin)}`;
  fill(
    main,
    heading("Sign in"),
    element(
      "section",
      { class: "card" },
      view.get("failed") &&
        element("p", { class: "warning", role: "alert" }, "That token is unknown, revoked or expired."),
      form,
      element("p", { class: "faint" }, advice),
      element("pre", {}, commands),
    ),
  );
  token.focus();
}
