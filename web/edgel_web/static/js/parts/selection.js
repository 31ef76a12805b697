// The selected files of a list, and the bar that acts on them.

import { actionButton, attempt } from "../action.js";
import { addressOf, currentAddress } from "../address.js";
import { config } from "../config.js";
import { h, iconButton } from "../dom.js";
import { counted, number } from "../format.js";
import { patch } from "../patch.js";
import { isUpload } from "../status.js";
import { toast } from "../toast.js";
import { copy } from "./clipboard.js";
import { askToRemove, downloadZip } from "./gathering.js";
import { NO_MARKS } from "./marks.js";

// The ids of one zip must fit in a request.
export const MOST_SELECTED = 5000;

// `between(first, end)` gives some of the list's files, and `all.files()` those that the button
// `all.label` selects; either may give a promise. `redraw()` is called after each change.
export function fileSelection({ between, all, redraw }, leaving) {
  const element = h(".floating-bar.selection", { role: "toolbar", "aria-label": "Selection", hidden: true });
  const chosen = new Map();
  let [anchor, list] = [];

  function changed() {
    const files = [...chosen.values()];
    const uploads = config.readOnly ? [] : files.filter(({ path }) => isUpload(path));
    const paths = files.map(({ path }) => path).join("\n");
    const removal = uploads.length < files.length ? `Remove ${counted(uploads.length, "upload")}` : "Remove";
    const tool = (label, shape, work) => actionButton(label, shape, work, ".quiet");
    element.hidden = !files.length;
    patch(element, iconButton("Clear the selection", "close", clear), [
      h("b", { role: "status" }, `${number(files.length)} selected`),
      tool(all.label, null, async () => add(await all.files())),
      tool("Download", "download", () => downloadZip(files)),
      tool("Copy paths", "duplicates", () => copy(paths, counted(files.length, "path"))),
      uploads.length > 0 && tool(removal, "trash", () => askToRemove(uploads, remove)),
    ]);
    redraw();
  }

  function add(files) {
    const fresh = files.filter(({ path }) => !chosen.has(path));
    const room = MOST_SELECTED - chosen.size;
    for (const file of fresh.slice(0, room)) chosen.set(file.path, file);
    if (fresh.length > room) toast(`A selection holds ${number(MOST_SELECTED)} files at most.`);
    changed();
  }

  function remove({ path }) {
    chosen.delete(path);
    changed();
  }

  function clear() {
    chosen.clear();
    anchor = undefined;
    changed();
  }

  function toggle(file, index, event) {
    event.preventDefault();
    event.stopPropagation();
    if (event.shiftKey && chosen.size && anchor !== undefined) {
      const [first, last] = [Math.min(anchor, index), Math.max(anchor, index)];
      attempt(async () => add(await between(first, Math.min(last, first + MOST_SELECTED) + 1)));
    } else if (chosen.has(file.path)) remove(file);
    else add([file]);
    anchor = index;
  }

  // Another list starts with none, so that nothing out of sight is downloaded or removed.
  function followAddress() {
    const { view, params } = currentAddress();
    const before = list;
    list = addressOf(view, { ...params, ...NO_MARKS, shown: null, by: null, all: null });
    if (list !== before && chosen.size) clear();
  }

  const clearByKey = ({ key, target }) => key === "Escape" && !target.closest("input, dialog") && clear();
  addEventListener("keydown", clearByKey, { signal: leaving });
  const has = ({ path }) => chosen.has(path);
  return { element, toggle, has, remove, followAddress, isStarted: () => chosen.size > 0 };
}
