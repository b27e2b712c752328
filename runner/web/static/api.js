// The token is kept in localStorage, which unlike a cookie belongs to this port alone.

const pollers = new Set();

/** Takes a token or a ticket out of the address, so that neither stays on show or in the history. */
export async function enter() {
  const given = new URLSearchParams(location.hash.slice(1));
  const [token, ticket, run] = ["token", "ticket", "run"].map((name) => given.get(name));
  if (token || ticket) history.replaceState(null, "", run ? `#run=${encodeURIComponent(run)}` : "#");
  const granted = ticket ? (await (await fetch(`/enter/${encodeURIComponent(ticket)}`, { method: "POST" })).json()).token : token;
  if (granted) localStorage.setItem("token", granted);
}

export function address(path, query = {}) {
  const escaped = path.split("/").map(encodeURIComponent).join("/");
  return `/api/${escaped}?${new URLSearchParams({ ...query, token: localStorage.getItem("token") ?? "" })}`;
}

async function answer(request) {
  const response = await request.catch(() => {
    throw new Error("Hotdesk's page is not being served. Runs go on without it; `hotdesk ui` brings it back.");
  });
  const body = await response.json().catch(() => ({ error: `The page's server failed (${response.status}).` }));
  if (!response.ok) throw Object.assign(new Error(body.error), { status: response.status });
  return body;
}

export const get = (path, query) => answer(fetch(address(path, query)));

export async function post(path, fields = {}, files = []) {
  const head = JSON.stringify({ fields, files: files.map(({ name, size }) => ({ name, size })) });
  const body = await answer(fetch(address(path), { method: "POST", body: new Blob([head, "\n", ...files]) }));
  refresh();
  return body;
}

export const refresh = () => pollers.forEach((wake) => wake());

/** Calls `look` until it returns false or `signal` aborts: at once if it returns true, and otherwise after a rest. */
export async function poll(look, milliseconds, signal) {
  let wake;
  const waker = () => wake();
  pollers.add(waker);
  while (!signal?.aborted) {
    const rested = new Promise((resolve) => (wake = resolve));
    const again = await look();
    if (again === false) break;
    const timer = setTimeout(wake, again ? 0 : milliseconds);
    await rested;
    clearTimeout(timer);
  }
  pollers.delete(waker);
}
