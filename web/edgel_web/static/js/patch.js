// Updating an element in place, so that focus and a click under way survive the update.
// Children with a `data-key` are matched by it, and the others by their order.

import { fill } from "./dom.js";

const keyOf = (node) => node.dataset?.key;

function copyAttributes(old, next) {
  for (const name of old.getAttributeNames()) {
    if (!next.hasAttribute(name)) old.removeAttribute(name);
  }
  for (const { name, value } of next.attributes) {
    if (old.getAttribute(name) === value) continue;
    // The content security policy refuses a style that is set as an attribute.
    if (name === "style") old.style.cssText = value;
    else old.setAttribute(name, value);
  }
  old.onclick = next.onclick; // The only handler that patched elements may carry.
}

function updated(old, next) {
  if (old?.nodeName !== next.nodeName) return next;
  if (old instanceof Element) {
    copyAttributes(old, next);
    patchChildren(old, [...next.childNodes]);
  } else if (old.data !== next.data) old.data = next.data;
  return old;
}

function patchChildren(parent, children) {
  const olds = Map.groupBy(parent.childNodes, keyOf);
  const wanted = new Set(children.map((next) => updated(olds.get(keyOf(next))?.shift(), next)));
  for (const child of [...parent.childNodes]) if (!wanted.has(child)) child.remove();
  let cursor = parent.firstChild;
  for (const child of wanted) {
    if (child === cursor) cursor = cursor.nextSibling;
    else parent.insertBefore(child, cursor);
  }
}

// Like `fill`, but changes only what differs.
export function patch(element, ...children) {
  const focused = document.activeElement;
  patchChildren(element, [...fill(document.createDocumentFragment(), children).childNodes]);
  if (focused !== document.activeElement && focused.isConnected) focused.focus({ preventScroll: true });
}
