// The keyboard. A page adds its own keys to those that all have.

/** From a key, or two with a space between, to what it does. Without `act`, a part of the page handles it. */
const keys = new Map();
const addKey = (key, description, act) => keys.set(key, { description, act });

function showKeys() {
  const dialog = document.getElementById("keys");
  const entry = ([key, { description }]) => [
    element(
      "dt",
      {},
      key.split(" ").map((part) => element("kbd", {}, part)),
    ),
    element("dd", {}, description),
  ];
  const list = element("dl", {}, [...keys].flatMap(entry));
  fill(
    dialog,
    element("h2", {}, "Keys"),
    list,
    button("Close", () => dialog.close()),
  );
  dialog.showModal();
}

let firstKey = "";
addEventListener("keydown", (event) => {
  const isTyping = event.target.matches("select, textarea, input:not([type=checkbox])");
  if (isTyping && event.key === "Escape") event.target.blur();
  if (isTyping || event.ctrlKey || event.metaKey || event.altKey || event.defaultPrevented) return;
  if (document.querySelector("dialog[open]")) return;
  const key = firstKey + event.key;
  firstKey = key === "g" ? "g " : "";
  const act = keys.get(key)?.act;
  if (act) {
    event.preventDefault();
    act(event);
  }
});

/** Moves the focus among a list's rows, each of which has one link of the class `row-link`. */
function addRowKeys() {
  const move = (step) => () => {
    const links = [...main.querySelectorAll(".row-link")];
    const row = document.activeElement.closest("li, tr");
    const at = links.findIndex((it) => row?.contains(it));
    links[clamp(at < 0 ? 0 : at + step, 0, links.length - 1)]?.focus();
  };
  addKey("j", "Next row", move(1));
  addKey("k", "Previous row", move(-1));
  addKey("Enter", "Open the row");
}
