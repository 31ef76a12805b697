// Choosing a folder: one on the server's disk, or one of the library.

import { get, post } from "../api.js";
import { config } from "../config.js";
import { fill, h, icon, iconButton, notice } from "../dom.js";
import { folderOptions } from "../library/options.js";
import { refine } from "../paging.js";
import { folderOf, nameOf } from "../paths.js";
import { signalSeries } from "../signals.js";
import { library, refresh, retryLater } from "../status.js";
import { openSheet, sheetFooter } from "./dialog.js";

const diskFolders = (folder) => get("disk", { folder });

async function libraryFolders(asked) {
  const { folder, folders } = await get("pictures", { folder: asked, limit: 0 });
  const isRoot = library.status.folders.some(({ path }) => path === folder);
  const parent = folder && !isRoot ? folderOf(folder) : null;
  return { path: folder, parent, folders: folders.map(({ path }) => path) };
}

// `list(folder)` gives `{ path, parent, folders }`. If `use(path)` fails, the dialog says why.
function chooseFolder(title, verb, list, use, extra) {
  const typed = h("input.grow", { "aria-label": "Folder", placeholder: "Choose below, or type a path" });
  const [rows, trouble] = [h("ul.folder-list"), h("div")];
  const up = iconButton("Up", "up", () => open(here.parent));
  const fail = (error) => fill(trouble, notice(error.message, ".bad"));
  let here = {};
  let chosen = null;
  let edited = false;
  let submitting = false;

  function row(path) {
    const name = h("span.path.grow", here.path ? nameOf(path) : path);
    return h("li", h("button", { onclick: () => open(path) }, icon("folder"), name, icon("right")));
  }

  async function open(folder, first = false) {
    // The path is there at once, so that a quick click on the verb takes this folder.
    if (!first) [typed.value, edited, chosen] = [folder ?? "", false, folder];
    const signal = nextSignal();
    try {
      const listing = await list(folder);
      if (signal.aborted) return;
      here = listing;
    } catch (error) {
      if (signal.aborted) return;
      if (error.passing) retryLater(error, signal, () => open(folder, true));
      return fail(error);
    }
    if (!folder && first && here.folders.length === 1) return open(here.folders[0], true);
    const none = here.path ? "No folders inside." : "There is no folder to choose from.";
    const hadFocus = rows.contains(document.activeElement);
    fill(rows, here.folders.length ? here.folders.map(row) : h("li.muted", none));
    if (here.more) rows.append(h("li.muted", "There are more. Type a path to reach them."));
    if (hadFocus) (rows.querySelector("button") ?? typed).focus();
    fill(trouble);
    up.disabled = !here.path;
    if (edited) return;
    [typed.value, chosen] = [here.path ?? "", here.path];
    // Someone who was about to type a path replaces this one, and does not add to it.
    if (first && document.activeElement === typed) typed.select();
  }

  async function submit(event) {
    event.preventDefault();
    if (submitting) return;
    submitting = true;
    try {
      // An input drops line breaks, so an untouched path is taken from the listing.
      await use(edited ? typed.value.trim() : chosen);
      dialog.close();
    } catch (error) {
      fail(error);
    }
    submitting = false;
  }

  typed.required = true;
  typed.oninput = () => (edited = true);
  const footer = sheetFooter(h("button.button.primary", { type: "submit" }, verb));
  const form = h("form.stack", { onsubmit: submit }, h(".inline", up, typed), rows, extra, trouble, footer);
  const { dialog, closed } = openSheet("chooser", title, form);
  const nextSignal = signalSeries(closed);
  open(null, true);
}

// Sets the address's `in`. A typed path is first checked, and spelled as the library spells it.
export function chooseLibraryFolder(title, verb) {
  const use = async (typed) => void refine({ in: (await libraryFolders(typed)).path });
  chooseFolder(title, verb, libraryFolders, use);
}

export function addFolder() {
  const options = folderOptions(config.newFolders);
  const index = async (path) => {
    await post("folders", { path, ...options.changes() });
    await refresh();
  };
  chooseFolder("Add a folder", "Index this folder", diskFolders, index, options.element);
}
