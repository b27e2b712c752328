import { enter, post, refresh } from "./api.js";
import { byId, onPress } from "./dom.js";
import { followRuns } from "./overview.js";
import { openRun } from "./run.js";
import { setUpWriter } from "./writer.js";

let opened = new AbortController();

async function route() {
  await enter();
  const id = new URLSearchParams(location.hash.slice(1)).get("run");
  opened.abort();
  opened = new AbortController();
  byId("home").hidden = Boolean(id);
  byId("opened").replaceChildren(id ? openRun(id, opened.signal) : "");
  if (!id) byId("compose").task.focus();
  refresh();
}

function moveBy(places) {
  const entries = [...document.querySelectorAll(".entry")];
  const next = entries[entries.findIndex((entry) => entry.hash === location.hash) + places];
  next?.focus();
  next?.click();
}

const SHORTCUTS = {
  n: () => (location.hash ? (location.hash = "") : byId("compose").task.focus()),
  j: () => moveBy(1),
  k: () => moveBy(-1),
  s: () => document.querySelector(".say textarea")?.focus(),
  "/": () => byId("search").focus(),
};

addEventListener("keydown", (event) => {
  if (event.target.matches("input, textarea, select, canvas")) {
    if (event.key === "Escape") event.target.blur();
  } else if (Object.hasOwn(SHORTCUTS, event.key) && !(event.ctrlKey || event.metaKey || event.altKey)) {
    event.preventDefault();
    SHORTCUTS[event.key]();
  }
});

setUpWriter(byId("compose"), {
  sendsOn: (event) => event.ctrlKey || event.metaKey,
  whileSending: "Starting. The very first task builds the desktop image, which takes a few minutes.",
  async send(fields, files) {
    const limit = fields.max_cost && { max_cost: Number(fields.max_cost) };
    location.hash = `run=${(await post("runs", { ...fields, ...limit }, files)).id}`;
  },
});
byId("show-options").onclick = ({ target }) => {
  byId("options").hidden = !byId("options").hidden;
  target.ariaExpanded = String(!byId("options").hidden);
};
onPress(byId("halt"), () => post("stop"));
onPress(byId("go"), () => post("go"));

addEventListener("hashchange", route);
await route();
followRuns();
