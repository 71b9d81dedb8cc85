// Judging incidents, from the inbox or from an incident's page.

const VERDICTS = [
  ["a", "accepted", "Accept", "Accept: the new level is the baseline"],
  ["n", "noise", "Noise", "Noise: it is no real change"],
  ["o", "open", "Reopen", "Open: it wants fixing"],
];

const toneOfIncident = ({ state, direction }) => (state === "open" ? direction : "over");

/** Gives the server's answer, or nothing once the failure has been told. */
async function sendTriage(body, done) {
  if (!overview.may_triage) return say("Sign in with a token that may triage.", true);
  try {
    const answer = await request(apiUrl("/triage"), body);
    const names = body.ids.length === 1 ? `Incident ${body.ids[0]}` : plural(body.ids.length, "incident");
    say(`${names}: ${done}.`);
    refreshOverview();
    return answer;
  } catch (error) {
    return say(`${error.message}.`, true);
  }
}

/** Buttons for the verdicts, each with its key. `judge` gets the request's `as` and `note`. */
function triageControls(judge) {
  const note = element("input", { type: "text", placeholder: "Note (optional)", "aria-label": "Note" });
  const buttons = VERDICTS.map(([key, verdict, label, description]) => {
    const act = async (event) => {
      // A key that is held down would judge one row after another.
      if (!event.repeat && (await judge({ as: verdict, note: note.value }))) note.value = "";
    };
    addKey(key, description, act);
    return button([label, " ", element("kbd", {}, key)], act, {
      title: description,
      "aria-keyshortcuts": key,
    });
  });
  return overview.may_triage ? [note, ...buttons] : [];
}
