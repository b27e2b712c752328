// Everything on the page is built from nodes and text. Nothing is ever parsed as markup.

export const byId = (id) => document.getElementById(id);

export function element(tagAndClasses, properties = {}, ...children) {
  const [tag, ...classes] = tagAndClasses.split(".");
  const node = Object.assign(document.createElement(tag), properties);
  node.classList.add(...classes);
  node.append(...children.filter(Boolean));
  return node;
}

/** Spells out the characters that would hide or reorder the text around them. */
export const legible = (text) =>
  text.replace(/[\0-\x08\x0e-\x1f\u202a-\u202e\u2066-\u2069]/g, (found) => `\\u${found.charCodeAt(0).toString(16).padStart(4, "0")}`);

export const prose = (tagAndClasses, text) => element(`${tagAndClasses}.text`, { dir: "auto" }, legible(text));

export function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

/** Keeps the node of each item that stays, and with it the focus and any click that is under way. */
export function reconcile(parent, items, create, update = () => {}) {
  const kept = new Map([...parent.children].map((node) => [node.dataset.key, node]));
  const nodes = items.map((item) => {
    const node = kept.get(String(item.id)) ?? create(item);
    node.dataset.key = item.id;
    kept.delete(node.dataset.key);
    update(node, item);
    return node;
  });
  kept.forEach((node) => node.remove());
  nodes.forEach((node, place) => parent.children[place] === node || parent.insertBefore(node, parent.children[place] ?? null));
}

function drawn(tag, attributes, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  Object.entries(attributes).forEach(([name, value]) => node.setAttribute(name, value));
  node.append(...children);
  return node;
}

/** A stored screen with a point marked. `part` is the size of a close-up around that point. */
export function picture(href, [width, height], point, part = [width, height]) {
  const corner = [width, height].map((whole, axis) => Math.max(0, Math.min(whole - part[axis], (point?.[axis] ?? 0) - part[axis] / 2)));
  const label = point ? "The screen, with the point to be pressed marked" : "The screen";
  const marks = point ? [drawn("circle", { class: "point", cx: point[0], cy: point[1], r: 24 })] : [];
  const frame = { class: "picture", viewBox: [...corner, ...part].join(" "), role: "img", "aria-label": label };
  return drawn("svg", frame, drawn("image", { href, width, height }), ...marks);
}

let toastTimer;

export function complain(error) {
  Object.assign(byId("toast"), { textContent: error.message, hidden: false });
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => (byId("toast").hidden = true), 6000);
}

/** The button is off while its work lasts, and a failure is shown. */
export function onPress(button, work) {
  button.addEventListener("click", async () => {
    button.disabled = true;
    await work().catch(complain);
    button.disabled = false;
  });
  return button;
}
