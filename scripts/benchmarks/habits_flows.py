"""The drift experiment's pages, what a script does on each, and what the server should then have on record."""

from dataclasses import dataclass

from tests.support.site import Site

# `did` records a press that has an effect. `reply` is the page's answer to one, which a slow page holds back.
_SHARED = """<style>body { font: 14px sans-serif; margin: 16px } td { padding: 0 2px } label { display: block }
li { line-height: 20px }</style><script>
const drift = JSON.parse(new URLSearchParams(location.search).get("drift"));
const record = (kind, what = "") => note(JSON.stringify([drift.trial, kind, what]));
const did = what => record("did", what);
const say = text => document.querySelector("output").textContent = text;
const go = path => noted.then(() => location = path + location.search);
async function reply(what, react) {
  const late = what === drift.slow_press ? drift.delay : 0;
  did(what);
  record("asked");
  await fetch(`/answer?delay=${drift.is_server_slow ? late : 0}`);
  setTimeout(() => { record("answered"); react() }, drift.is_server_slow ? 0 : late * 1000);
}
addEventListener("load", () => {
  record("page", location.pathname);
  record("view", location.pathname);
  if (drift.shift && location.pathname === drift.shifting_page) setTimeout(() => {
    document.body.insertAdjacentHTML("afterbegin", `<div style="height: ${drift.shift}px; background: tan">News</div>`);
    record("shifted");
  }, drift.shift_after * 1000);
});
</script>"""
_STATUS = "<p><output>Ready</output></p>"


def _rows() -> str:
    def row(number: int) -> str:
        buttons = (
            f"<td><button onclick=\"reply('{verb} {number}', () => say('{verb} {number}: done'))\">{verb}</button>"
            for verb in ("Hold", "Ship", "Void")
        )
        return f"<tr><td>Order {number}{''.join(buttons)}"

    return f"{_STATUS}<table cellspacing=0>{''.join(map(row, range(1040, 1056)))}</table>"


def _choices(page: str, names: list[str], then: str) -> str:
    return "".join(f"<li><a href=# onclick=\"reply('{page} {n}', () => {then}); return false\">{n}</a>" for n in names)


_FORM = """<form onsubmit="reply('Save ' + [...new FormData(this).values()].join(), () => say('Saved')); return false">
<label><input name=a> Name</label><label><input name=b> Town</label>
<label><input type=checkbox name=c value=calls onclick="did('Calls')"> Calls</label>
<label><input type=checkbox name=d value=letters onclick="did('Letters')"> Letters</label>
<button>Save</button> <button type=reset onclick="did('Clear')">Clear</button></form>"""
_SEARCH = """<form onsubmit="reply('Find ' + q.value, () => show(q.value)); return false">
<input name=q aria-label=Search></form><ul></ul><script>
const parts = ["Axle", "Belt", "Bolt M4", "Bolt M5", "Bolt M6", "Cog", "Nut M5", "Washer"];
function show(query) {
  const found = parts.filter(part => part.toLowerCase().includes(query));
  document.querySelector("ul").innerHTML = found.map(part =>
    `<li><a href=# onclick="reply('Pick ${part}', () => say('Picked ${part}')); return false">${part}</a>`).join("");
  if (query) { say(`${found.length} parts found`); record("view", "results") }
}
addEventListener("DOMContentLoaded", () => show(""));
</script>"""
_REVIEW = """<h3>Review</h3><button onclick="did('Start again'); go('/room')">Start again</button>
<button onclick="reply('Reserve', () => say('Reserved'))">Reserve</button>"""
_PAGES = {
    "/rows": _rows(),
    "/form": _FORM + _STATUS,
    "/search": _STATUS + _SEARCH,
    "/room": "<h3>Which room?</h3>" + _choices("Room", ["Attic", "Garden", "Library", "Studio"], "go('/day')"),
    "/day": "<h3>Which day?</h3>" + _choices("Day", ["Monday", "Tuesday", "Thursday", "Friday"], "go('/review')"),
    "/review": _REVIEW + _STATUS,
}


@dataclass(frozen=True)
class Move:
    view: str
    """What must be on the screen before its coordinates can be known."""
    target: str
    value: str | bool | None = None
    """What to enter; with none, it is a click."""
    effect: str | None = None
    """What the server records."""
    shows: str | None = None
    """The page's confirmation."""


FLOWS = {
    "rows": [
        Move("/rows", f"{verb} button in the row of Order {n}", None, f"{verb} {n}", f"{verb} {n}: done")
        for verb, n in (("Ship", 1043), ("Hold", 1051))
    ],
    "form": [
        Move("/form", "Name field", "Ann Lima"),
        Move("/form", "Town field", "Porto"),
        Move("/form", "Letters checkbox", True, "Letters"),
        Move("/form", "Save button", None, "Save Ann Lima,Porto,letters", "Saved"),
    ],
    "pages": [
        Move("/room", "Garden link", None, "Room Garden", "Which day?"),
        Move("/day", "Thursday link", None, "Day Thursday", "Review"),
        Move("/review", "Reserve button", None, "Reserve", "Reserved"),
    ],
    "search": [
        Move("/search", "Search field", "bolt\n", "Find bolt", "3 parts found"),
        Move("results", "Bolt M5 link", None, "Pick Bolt M5", "Picked Bolt M5"),
    ],
}


def serve(site: Site) -> None:
    site.routes["/answer"] = "ok"
    for path, body in _PAGES.items():
        site.page(_SHARED + body, path=path)
