// Addresses, and requests to the API.

const route = location.pathname.split("/").slice(1);
const project = route[0] === "p" ? decodeURIComponent(route[1]) : null;
/** How often a request is sent to a server whose store is away. */
const TRIES = 4;

/** A list gives its name several times, and an empty value none. */
function queryOf(parameters) {
  const query = new URLSearchParams();
  for (const [name, values] of Object.entries(parameters)) {
    for (const value of [values].flat()) if ((value ?? "") !== "") query.append(name, value);
  }
  return query.toString() && `?${query}`;
}

const configParameters = (config) =>
  Object.fromEntries(Object.entries(config ?? {}).map(([key, value]) => [`config.${key}`, value]));
const inProject = (path, name = project) => `${encodeURIComponent(name)}${path}`;
const pageUrl = (path, parameters = {}) => `/p/${inProject(path)}${queryOf(parameters)}`;
const apiUrl = (path, parameters = {}) => `/api/v1/projects/${inProject(path)}${queryOf(parameters)}`;

/** What names a series in an address. */
const seriesParameters = ({ benchmark, metric, branch, config }) => ({
  benchmark,
  metric,
  branch,
  ...configParameters(config),
});

/** The view lives in the address, so that it can be pasted. */
const view = {
  get: (name) => new URLSearchParams(location.search).get(name),
  all: (name) => new URLSearchParams(location.search).getAll(name),
  config: () =>
    Object.fromEntries(
      [...new URLSearchParams(location.search)]
        .filter(([name]) => name.startsWith("config."))
        .map(([name, value]) => [name.slice("config.".length), value]),
    ),
  urlWith(changes) {
    const names = [...new URLSearchParams(location.search).keys()];
    const now = Object.fromEntries(names.map((name) => [name, this.all(name)]));
    return location.pathname + queryOf({ ...now, ...changes });
  },
  set(changes) {
    history.replaceState(null, "", this.urlWith(changes));
  },
  setConfig(config) {
    const old = Object.keys(configParameters(this.config())).map((name) => [name, null]);
    this.set({ ...Object.fromEntries(old), ...configParameters(config) });
  },
};

class Refusal extends Error {
  constructor(status, { code, message }) {
    super(message[0].toUpperCase() + message.slice(1));
    Object.assign(this, { status, code });
  }
}

/** With a body, it is a POST. */
async function request(url, body) {
  const options = body && {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(body),
  };
  for (let tries = 1; ; tries++) {
    const response = await fetch(url, options).catch(() => {
      throw new Error("The server cannot be reached");
    });
    if (response.ok) return response.json();
    if (response.status !== 503 || tries === TRIES) {
      const answer = await response.json().catch(() => null);
      throw new Refusal(response.status, answer?.error ?? { message: `the server says ${response.status}` });
    }
    await new Promise((done) => setTimeout(done, 1000 * tries));
  }
}

const load = (path, parameters) => request(apiUrl(path, parameters));

/** Lets only the newest of several loads show its answer. */
function newestOnly(loadAnswer, show) {
  let newest = 0;
  return async (...given) => {
    const own = ++newest;
    const outcome = await loadAnswer(...given).then(
      (answer) => ({ answer }),
      (error) => ({ error }),
    );
    if (own === newest) show(outcome);
  };
}
