// Shows the view that the address names.
// A view is `(root, leaving) => show`, and `show(params, signal)` is called for each of its
// addresses. `signal` aborts at the next address, so that a late answer is never shown.

import { addressOf, currentAddress } from "./address.js";
import { button, fill, h, linkButton } from "./dom.js";
import { capitalized, dotted } from "./format.js";
import { followHistory, showAgain } from "./history.js";
import { failure } from "./parts/messages.js";
import { startShell } from "./shell.js";
import { signalSeries } from "./signals.js";
import { library, refresh, retryLater } from "./status.js";
import { duplicatesView } from "./views/duplicates.js";
import { groupsView } from "./views/groups.js";
import { libraryView } from "./views/library.js";
import { picturesView } from "./views/pictures.js";
import { searchView } from "./views/search.js";
import { sketchView } from "./views/sketch.js";

const VIEWS = new Map([
  ["", picturesView],
  ["search", searchView],
  ["sketch", sketchView],
  ["duplicates", duplicatesView],
  ["groups", groupsView],
  ["library", libraryView],
]);
const stage = document.getElementById("view");
const scrolls = new Map();
const nextSignal = signalSeries();
let entered = null;
// The place whose content is on the screen; null while that of another is still there.
let shownPlace = null;

function noteScroll() {
  if (shownPlace) scrolls.set(shownPlace, scrollY);
}

function leave() {
  entered?.leaving.abort();
  entered = null;
}

function enter(name) {
  leave();
  const [root, leaving] = [h("div"), new AbortController()];
  fill(stage, root);
  entered = { name, leaving, show: VIEWS.get(name)(root, leaving.signal) };
  if (document.activeElement === document.body) stage.focus({ preventScroll: true });
}

function showFailure(error, signal) {
  leave();
  retryLater(error, signal, showAgain);
  const again = button("Try again", "rescan", () => refresh().then(showAgain));
  const { view, params } = currentAddress();
  const afresh = Object.keys(params).length > 0 && linkButton("Start over", null, addressOf(view));
  fill(stage, failure(error.message, again, afresh));
}

async function showAddress(place, scroll) {
  const { view, params } = currentAddress();
  const name = VIEWS.has(view) ? view : "";
  const signal = nextSignal();
  noteScroll();
  shownPlace = scroll === "restore" ? null : place;
  if (scroll === "top") scrollTo(0, 0);
  document.title = dotted(params.text, capitalized(name), "Edgel");
  shell.show(name, params);
  stage.classList.add("loading");
  try {
    if (!library.status) throw new Error(library.trouble);
    if (entered?.name !== name) enter(name);
    await entered.show(params, signal);
  } catch (error) {
    if (!signal.aborted) showFailure(error, signal);
  }
  if (signal.aborted) return;
  stage.classList.remove("loading");
  if (scroll === "restore") scrollTo(0, scrolls.get(place) ?? 0);
  shownPlace = place;
}

document.querySelector(".shell").hidden = false;
await refresh();
const shell = startShell();
addEventListener("scroll", noteScroll);
followHistory(showAddress);
