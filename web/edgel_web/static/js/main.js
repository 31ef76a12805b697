// Shows the view that the address names.
// A view is `async (root, params, signal)`. It may return `update(params)`, to be kept while only
// its params change. `signal` aborts when the user leaves it.

import { currentAddress } from "./address.js";
import { blank, button, fill, h } from "./dom.js";
import { startShell } from "./shell.js";
import { library, refresh } from "./status.js";
import { showDuplicates } from "./views/duplicates.js";
import { showGroups } from "./views/groups.js";
import { showLibrary } from "./views/library.js";
import { showPictures } from "./views/pictures.js";
import { showSearch } from "./views/search.js";
import { showSketch } from "./views/sketch.js";
import { capitalized } from "./words.js";

const VIEWS = new Map([
  ["", showPictures],
  ["search", showSearch],
  ["sketch", showSketch],
  ["duplicates", showDuplicates],
  ["groups", showGroups],
  ["library", showLibrary],
]);
const stage = document.getElementById("view");
const scrolls = new Map();
let current = {};

function enter(view) {
  current.leaving?.abort();
  current = { view, leaving: new AbortController(), root: h("div") };
  fill(stage, current.root);
  document.title = view ? `${capitalized(view)} · Edgel` : "Edgel";
  for (const link of document.querySelectorAll(".rail a")) {
    link.ariaCurrent = link.dataset.view === view ? "page" : null;
  }
}

async function route() {
  const { view: named, params } = currentAddress();
  const view = VIEWS.has(named) ? named : "";
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
  // Each history entry gets a mark, so that Back returns to where the user was.
  if (!history.state) history.replaceState({ mark: Math.random() }, "");
  const { mark } = history.state;
  const scroll = scrolls.get(mark);
  const stays = view === current.view && current.update;
  if (!stays) enter(view);
  const shown = Object.assign(current, { mark: null });
  try {
    if (!library.status) throw new Error(library.trouble);
    if (stays) await shown.update(params);
    else shown.update = await VIEWS.get(view)(shown.root, params, shown.leaving.signal);
  } catch (error) {
    if (error.name === "AbortError") return;
    const again = button("Try again", "rescan", () => refresh().then(route));
    shown.update = null;
    fill(shown.root, blank("warning", "That did not work", error.message, again));
  }
  if (shown !== current) return;
  if (scroll != null || !stays) scrollTo(0, scroll ?? 0);
  if (!stays && document.activeElement === document.body) stage.focus({ preventScroll: true });
  shown.mark = mark;
  scrolls.set(mark, scrollY);
}

history.scrollRestoration = "manual";
document.querySelector(".shell").hidden = false;
await refresh();
startShell();
addEventListener("scroll", () => current.mark && scrolls.set(current.mark, scrollY));
addEventListener("hashchange", route);
route();
