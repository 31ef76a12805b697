// The library by folder. It fills while indexing runs.

import { addressOf } from "../address.js";
import { get } from "../api.js";
import { blank, button, fill, h, heading, icon } from "../dom.js";
import { chooseAdditions } from "../intake.js";
import { addFolder } from "../parts/chooser.js";
import { pictureGrid } from "../parts/grid.js";
import { edition, follow, library } from "../status.js";
import { counted, folderOf, nameOf, number } from "../words.js";
import { welcome } from "./welcome.js";

const FOLDERS_AT_FIRST = 24;

function trail(folder) {
  const roots = library.status.folders.map(({ path }) => path);
  const isKnown = (path) => roots.some((root) => `${path}/`.startsWith(`${root}/`));
  const above = [];
  for (let path = folderOf(folder); path !== "/" && isKnown(path); path = folderOf(path)) {
    above.unshift(path);
  }
  const step = (path) => [
    h("a", { href: addressOf("", { folder: path }) }, path ? nameOf(path) : "All pictures"),
    icon("right"),
  ];
  return h("nav.trail", { "aria-label": "Folders above" }, [null, ...above].map(step));
}

function folderChip({ path, images }) {
  return h(
    "a.chip",
    { href: addressOf("", { folder: path }), title: path },
    icon("folder"),
    h("span", null, nameOf(path)),
    h("span.muted", null, number(images)),
  );
}

export async function showPictures(root, { folder }, signal) {
  const fetchPage = (offset, limit) => get("pictures", { folder, offset, limit }, signal);
  const grid = pictureGrid(fetchPage, signal);
  const [above, chips] = [h("div"), h(".chips")];
  let [shown, allFolders] = [null, false];

  function showFolders(folders) {
    const listed = allFolders ? folders : folders.slice(0, FOLDERS_AT_FIRST);
    const more = () => {
      allFolders = true;
      showFolders(folders);
    };
    const rest = folders.length - listed.length;
    fill(chips, listed.map(folderChip), rest && h("button.chip", { onclick: more }, `${number(rest)} more`));
  }

  async function draw(status) {
    const page = await grid.reload();
    // The only root would be one needless step.
    const [only] = !folder && page.folders.length === 1 ? page.folders : [];
    const inside = only ? await get("pictures", { folder: only.path, limit: 0 }, signal) : page;
    showFolders(inside.folders);
    if (!status.images) return fill(above, welcome(status));
    const detail = `${counted(page.total, "picture")}. Click one to find more like it.`;
    fill(
      above,
      folder && trail(folder),
      heading(
        folder ? nameOf(folder) : "All pictures",
        page.total && detail,
        button("Upload", "upload", chooseAdditions, ".quiet"),
        button("Add folder", "plus", addFolder, ".quiet"),
      ),
      chips,
      !page.total && blank("folder", "No pictures here", "The library has none in this folder."),
    );
  }

  const stateOf = (status) =>
    status.images ? edition(status) : JSON.stringify([status.folders, welcome(status).textContent]);

  fill(root, above, grid.element);
  shown = stateOf(library.status);
  await draw(library.status);
  follow((status) => {
    if (shown !== (shown = stateOf(status))) draw(status).catch(() => (shown = null));
  }, signal);
}
