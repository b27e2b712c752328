// The list of runs at the side, and the tiles and batches on the front page.

import { address, get, poll, refresh } from "./api.js";
import { byId, element, legible, reconcile, setText } from "./dom.js";
import { ago, showState, titleOf } from "./state.js";

const PAGE = 50;
const RECENT_TILES = 6;
let most = PAGE;

function summary(row) {
  const facts = element("span.bar", {}, element("span.state"), element("span.quiet.line.when"));
  return [element("span.line", { dir: "auto", title: titleOf(row) }, legible(titleOf(row))), facts];
}

function updateSummary(node, row) {
  showState(node.querySelector(".state"), row);
  const when = row.status === "running" ? row.time : ago(row.started);
  setText(node.querySelector(".when"), [when, row.cost].filter(Boolean).join(" · "));
  node.ariaCurrent = node.hash === location.hash ? "page" : null;
}

const newEntry = (row) => element("a.entry", { href: `#run=${row.id}` }, ...summary(row));

const newTile = (row) => element("a.card.tile", { href: `#run=${row.id}` },
  element("div.thumb", {}, element("img", { alt: "", hidden: true })), element("div.about", {}, ...summary(row)));

function updateTile(node, row) {
  updateSummary(node, row);
  const image = node.querySelector("img");
  const source = row.screen && address(`runs/${row.id}/${row.screen}`);
  if (source && image.getAttribute("src") !== source) Object.assign(image, { src: source, hidden: false });
}

const newBatch = (batch) => element("div.card.padded.batch", {},
  element("b.line", { dir: "auto" }, legible(batch.name)), element("progress", { ariaLabel: batch.name }), element("p.quiet"));

function updateBatch(node, batch) {
  Object.assign(node.querySelector("progress"), { max: batch.total || 1, value: batch.ended });
  setText(node.querySelector("p"), batch.facts.join(" · "));
}

function show({ live, ended, has_more, total, is_halted }) {
  reconcile(byId("live"), live, newEntry, updateSummary);
  reconcile(byId("ended"), ended, newEntry, updateSummary);
  const tiles = live.length ? live : ended.slice(0, RECENT_TILES);
  reconcile(byId("tiles"), byId("home").hidden ? [] : tiles, newTile, updateTile);
  setText(byId("tiles-title"), live.length ? "Running now" : "Recent");
  setText(byId("no-runs"), total ? "No run matches that." : "No runs yet. Those that you start here or in a terminal appear in this list.");
  const shown = {
    "live-title": live.length, "ended-title": ended.length, "tiles-title": tiles.length,
    "no-runs": !live.length && !ended.length, more: has_more, halted: is_halted, halt: !is_halted, trouble: false,
  };
  Object.entries(shown).forEach(([id, isShown]) => (byId(id).hidden = !isShown));
  const asking = live.filter((row) => row.questions.length).length;
  document.title = asking ? `(${asking}) Needs you · Hotdesk` : "Hotdesk";
}

async function showBatches() {
  if (byId("home").hidden) return;
  const batches = await get("batches").catch((error) => error);
  const hasFailed = batches instanceof Error;
  reconcile(byId("batches"), hasFailed ? [] : batches, newBatch, updateBatch);
  // Any other failure is the whole page's, and the banner tells of it.
  setText(byId("batches-title"), batches.status === 503 ? `Batches: ${batches.message}` : batches.length ? "Batches" : "");
}

export function followRuns() {
  byId("search").oninput = () => {
    most = PAGE;
    refresh();
  };
  byId("more").onclick = () => {
    most += PAGE;
    refresh();
  };
  poll(async () => {
    try {
      show(await get("runs", { most, words: byId("search").value }));
    } catch (error) {
      setText(byId("trouble"), error.message);
      byId("trouble").hidden = false;
    }
  }, 1000);
  poll(showBatches, 2000);
}
