// The library by folder, month or place, sorted and narrowed. It fills while indexing runs.

import { action } from "../action.js";
import { addressOf } from "../address.js";
import { get } from "../api.js";
import { config } from "../config.js";
import { blank, button, centreInRow, fill, h, heading, icon, linkButton } from "../dom.js";
import { counted } from "../format.js";
import { chooseAdditions } from "../intake.js";
import { askToForget } from "../library/folders.js";
import { WAYS } from "../parts/browse.js";
import { addFolder } from "../parts/chooser.js";
import { field } from "../parts/field.js";
import { activeFilters, clearFiltersButton, filterChips, filterFields, filtersOf } from "../parts/filters.js";
import { pictureGrid } from "../parts/grid.js";
import { plainly } from "../parts/messages.js";
import { patch } from "../patch.js";
import { folderOf, isWithin } from "../paths.js";
import { folderName, follow, isUpload, library, offlineFolders, pausedFolders } from "../status.js";
import { pausedNotice, welcome } from "./welcome.js";

const ORDERS = {
  "": ["By folder", {}],
  newest: ["Newest first", { order: "date", reverse: true }],
  oldest: ["Oldest first", { order: "date" }],
  name: ["By name", { order: "name" }],
};
const SORT = ["sort", "Sort", { choices: Object.entries(ORDERS).map(([key, [label]]) => [key, label]) }];

function trail(params) {
  const isKnown = (path) => library.status.folders.some((root) => isWithin(path, root.path));
  const above = [];
  for (let path = folderOf(params.folder); path && isKnown(path); path = folderOf(path)) above.unshift(path);
  const step = (folder) => [
    h("a", { href: addressOf("", { ...params, folder }) }, folder ? folderName(folder) : "All pictures"),
    icon("right"),
  ];
  return h("nav.trail", { "aria-label": "Folders above" }, [null, ...above].map(step));
}

// `total` is missing if the pictures could not be listed.
function title({ all, ...params }, total) {
  const { folder } = params;
  const remove = action(() => askToForget(folder));
  const tools = [
    total > 0 && folder && isUpload(folder) && button("Remove this folder", "trash", remove, ".quiet"),
    button("Upload", "upload", chooseAdditions, ".quiet"),
    button("Add folder", "plus", addFolder, ".quiet"),
  ];
  const narrowed = activeFilters(params).map(({ text }) => text);
  const name = folder ? folderName(folder) : narrowed.join(" · ") || "All pictures";
  const detail = total
    ? `${counted(total, "picture")}. Click one to find more like it.`
    : total === 0 && "No pictures.";
  return [
    pausedNotice(library.status),
    folder && trail(params),
    heading(name, detail, !config.readOnly && tools),
  ];
}

function tabs({ all, ...params }) {
  const tab = ([by, [label]]) => {
    const sort = params.sort ?? (by === "month" ? "newest" : null);
    const href = addressOf("", { ...params, by, sort });
    return h("a", { href, "aria-current": by === params.by || null }, label);
  };
  return [...WAYS].map(tab);
}

function waysOut(params) {
  return [clearFiltersButton(params), params.folder && linkButton("All pictures", "pictures", addressOf(""))];
}

export function picturesView(root, leaving) {
  const [grid, sort, filters] = [pictureGrid(leaving), field(SORT), filterFields({ inFolder: false })];
  const [above, ways, conditions, chips] = [h("div"), h("nav.tabs"), h(".chips.conditions"), h(".browse")];
  const [below, firstRun] = [h("div"), h("div")];
  const panel = h(".card.browse-filters", { hidden: true }, filters.element);
  const toggle = button("Filters", "filter", togglePanel, ".quiet");
  const tools = h(".browse-tools", sort.element, toggle);
  const bar = h(".tab-bar.browse-bar", { hidden: true }, ways, conditions, tools);
  const browser = h("div", above, bar, panel, chips, grid.element, below);

  function togglePanel() {
    panel.hidden = !panel.hidden;
    toggle.ariaExpanded = !panel.hidden;
  }

  async function draw(params, signal) {
    const { folder, distinct = true } = params;
    const asked = { ...filtersOf(params), folder, distinct, ...ORDERS[params.sort]?.[1] };
    grid.element.hidden = false;
    const page = await grid.load((offset, limit) => get("pictures", { ...asked, offset, limit }, signal));
    const [, chipsOf] = WAYS.get(params.by) ?? WAYS.get();
    const filters = { ...filtersOf(params), in: folder };
    patch(chips, await chipsOf({ params, filters, asked, page }, signal));
    // On a phone each row of chips scrolls sideways.
    chips.querySelectorAll("[aria-current]").forEach(centreInRow);
    patch(above, title(params, page.total));
    const why = activeFilters(params).length
      ? "None passes these filters."
      : "The library has none in this folder.";
    patch(below, !page.total && blank("pictures", "No pictures here", why, waysOut(params)));
  }

  function showFailure(error, params) {
    grid.element.hidden = true;
    patch(above, title(params));
    patch(chips);
    const why = plainly(error.message);
    patch(below, blank("warning", "These pictures cannot be listed", why, waysOut(params)));
  }

  toggle.ariaExpanded = false;
  fill(below, blank(null, "Listing pictures"));
  return (params, signal) => {
    let [drawn, drawing] = [];
    sort.show(params);
    filters.show(params);
    patch(ways, tabs(params));
    patch(conditions, filterChips(params));

    async function redraw(state) {
      try {
        await draw(params, signal);
        drawn = state;
      } catch (error) {
        if (!signal.aborted) showFailure(error, params);
        // A refusal stands until the library changes. After any other failure the next status tries again.
        drawn = !error.passing && state;
      }
      drawing = null;
      bar.hidden = false;
    }

    // One drawing at a time, so that an older one cannot end last.
    function update(status) {
      const part = status.images ? browser : firstRun;
      if (!part.isConnected) fill(root, part);
      if (!status.images) return patch(firstRun, welcome(status));
      const state = JSON.stringify([status.edition, offlineFolders(status), pausedFolders(status)]);
      if (!drawing && state !== drawn) drawing = redraw(state);
    }

    follow(update, signal);
    return drawing;
  };
}
