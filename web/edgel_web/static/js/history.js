// Moving between addresses. The address is the one source of a view's state: a control changes
// the address, and the view then shows it.
//
// A history entry holds `{ place, depth }`. Each open dialog adds an entry at the same place and
// one deeper, so that Back closes the dialog and leaves the view alone.

import { addressOf, currentAddress } from "./address.js";

const openDialogs = () => [...document.querySelectorAll("dialog[open]")];
const newEntry = () => ({ place: Math.random(), depth: 0 });

let show;
let last;
let lastControl = null;

function remember() {
  if (!history.state?.place) history.replaceState(newEntry(), "");
  last = { ...history.state, address: location.href };
}

function arrive(scroll) {
  remember();
  return show(last.place, scroll);
}

function closeDialogs(depth) {
  for (const dialog of openDialogs().slice(depth)) dialog.close();
}

function push(address) {
  if (address !== location.hash) {
    if (history.state.depth) history.replaceState(newEntry(), "", address);
    else history.pushState(newEntry(), "", address);
  }
  closeDialogs(0);
}

// Opens an address as a link does, at the top of the page.
export function visit(address) {
  lastControl = null;
  push(address);
  return arrive("top");
}

// Changes some params of the current view, and resolves once they are shown. With `replace`, Back
// does not stop at the state before. Changes in a row by one `control` are one step for Back.
// Without `shown`, the view stays as it is until the next change.
export function change(changes, { replace = false, control = null, shown = true } = {}) {
  const { view, params } = currentAddress();
  const address = addressOf(view, { ...params, ...changes });
  if (replace || (control && control === lastControl)) history.replaceState(history.state, "", address);
  else push(address);
  if (!replace) lastControl = control;
  remember();
  return shown && showAgain();
}

export const showAgain = () => show(last.place, "stay");

export function addDialogEntry() {
  const depth = openDialogs().length;
  if (depth > history.state.depth) history.pushState({ place: last.place, depth }, "");
  remember();
}

function traversed() {
  const before = last;
  if (history.state?.place !== before.place) {
    lastControl = null;
    closeDialogs(0);
    return arrive("restore");
  }
  history.replaceState(history.state, "", before.address);
  remember();
  if (openDialogs().length > last.depth) closeDialogs(last.depth);
  else if (last.depth < before.depth) history.back(); // That entry's dialog was closed by hand.
}

function followLink(event) {
  const link = event.target.closest("a[href^='#']");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
  event.preventDefault();
  visit(link.getAttribute("href"));
}

// Calls `showAddress(place, scroll)` now, and whenever the address changes.
export function followHistory(showAddress) {
  show = showAddress;
  history.scrollRestoration = "manual";
  addEventListener("popstate", traversed);
  addEventListener("click", followLink);
  arrive("top");
}
