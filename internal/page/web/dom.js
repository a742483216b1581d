// Builds elements, and brings the document in line with them. Strings become text, never markup.

/** @type {WeakMap<Node, Record<string, unknown>>} */
const listeners = new WeakMap();

/** @param {string} id */
export const part = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** Asks for the present view to be drawn again. */
export const redraw = () => void dispatchEvent(new Event("redraw"));

/** Asks for the present view to be loaded again. */
export const reload = () => void dispatchEvent(new Event("reload"));

/** @param {string} tag with its classes, as in "td.muted" @param {Attributes} [attributes] @param {Child[]} children */
export function html(tag, attributes, ...children) {
  const [name, ...classes] = tag.split(".").filter(Boolean);
  return fill(document.createElement(name), { class: classes.join(" ") || undefined, ...attributes }, children);
}

/** @param {string} tag @param {Attributes} attributes @param {Child[]} children */
export function svg(tag, attributes, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/** @param {Element} element @param {Attributes} attributes @param {Child[]} children */
function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") {
      listeners.set(element, { ...listeners.get(element), [name]: value });
    } else if (value !== undefined && value !== false) {
      element.setAttribute(name, String(value));
    }
  }
  for (const node of nodes(children)) element.append(node);
  return Object.assign(element, listeners.get(element));
}

/** @param {Child} child @returns {Node[]} */
function nodes(child) {
  if (Array.isArray(child)) return child.flatMap(nodes);
  if (child instanceof Node) return [child];
  return child || child === 0 ? [new Text(String(child))] : [];
}

/** @param {Node} node */
const identity = (node) => node instanceof Element ? `${node.tagName} ${node.id} ${node.getAttribute("data-key")}` : "";

/** Changes only what differs, so that focus, selection, scrolling and a half-made click all last.
 * @param {Element} parent @param {Child} wanted */
export function patch(parent, wanted) {
  /** @type {Map<string, ChildNode[]>} */
  const present = new Map();
  for (const node of [...parent.childNodes].reverse()) {
    const id = identity(node);
    if (!present.has(id)) present.set(id, []);
    present.get(id)?.push(node);
  }
  const next = nodes(wanted).map((node) => {
    const old = present.get(identity(node))?.pop();
    return old ? update(old, node) : node;
  });
  for (const node of [...present.values()].flat()) node.remove();
  let place = parent.firstChild;
  for (const node of next) {
    if (node === place) place = place.nextSibling;
    else parent.insertBefore(node, place);
  }
}

/** @param {Node} old @param {Node} fresh */
function update(old, fresh) {
  if (old === fresh) return old;
  if (old instanceof Element && fresh instanceof Element) {
    for (const name of old.getAttributeNames()) {
      // It is the reader who opens a <details>.
      if (!fresh.hasAttribute(name) && name !== "open") old.removeAttribute(name);
    }
    for (const { name, value } of fresh.attributes) {
      if (old.getAttribute(name) !== value) old.setAttribute(name, value);
    }
    for (const name in listeners.get(old)) Object.assign(old, { [name]: null });
    listeners.set(old, listeners.get(fresh) ?? {});
    Object.assign(old, listeners.get(old));
    patch(old, [...fresh.childNodes]);
  } else if (old.nodeValue !== fresh.nodeValue) {
    old.nodeValue = fresh.nodeValue;
  }
  return old;
}
