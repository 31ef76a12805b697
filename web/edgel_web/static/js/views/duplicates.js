// Identical files and edited copies, to review and dismiss. Nothing is ever deleted.

import { go } from "../address.js";
import { finished, get, post } from "../api.js";
import { blank, button, fill, h, heading, icon, notice } from "../dom.js";
import { chooseFolder, libraryFolders } from "../parts/chooser.js";
import { tile } from "../parts/tile.js";
import { openViewer } from "../parts/viewer.js";
import { library } from "../status.js";
import { action, toast } from "../toast.js";
import { bytes, counted, dimensions, folderOf, nameOf } from "../words.js";

const MOST_COMPARED_UNASKED = 5000;
const PAGE = 30;
const FILES_AT_FIRST = 12;
const KINDS = { identical: "identical file", copy: "version" };

function member(file, index, { files, keep }) {
  const enlarge = () => openViewer({ total: files.length, fileAt: (at) => files[at], index });
  return h(
    "li",
    { title: file.path },
    tile(file, enlarge, { badge: file.path === keep && [icon("check"), "Best to keep"] }),
    h("b.clipped", null, nameOf(file.path)),
    h("span.muted.clipped", null, `in ${nameOf(folderOf(file.path))}`),
    h("span.muted", null, `${dimensions(file)} · ${bytes(file.size)}`),
  );
}

function groupCard(group, dismissed) {
  const { files, kind, keep } = group;
  const spare = files.reduce((sum, file) => sum + (file.path === keep ? 0 : file.size), 0);
  const members = (count) => files.slice(0, count).map((file, index) => member(file, index, group));
  const list = h("ul.members", null, members(FILES_AT_FIRST));
  const showAll = button(`Show all ${files.length}`, null, () => {
    fill(list, members(files.length));
    showAll.remove();
  });
  const dismiss = action(async () => {
    await post("dismissals", { ids: [...new Set(files.map(({ id }) => id))] });
    card.remove();
    dismissed();
    toast("Dismissed. These pictures will not be shown together again.");
  });
  const title = `${counted(files.length, KINDS[kind])}${kind === "copy" ? " of one picture" : ""}`;
  const card = h(
    "section.card.duplicate",
    null,
    h(
      "header",
      null,
      h(".grow", null, h("h2", null, title), h("p.muted", null, `${bytes(spare)} to spare`)),
      button(kind === "copy" ? "Not duplicates" : "Keep all", "close", dismiss, ".quiet"),
    ),
    list,
    files.length > FILES_AT_FIRST && showAll,
  );
  return card;
}

function invitation(images) {
  const text = `Comparing ${counted(images, "picture")} takes a while. One folder is quicker.`;
  const all = button("Compare them all", null, () => go("duplicates", { all: 1 }), ".primary");
  return blank("duplicates", "Find identical files and edited copies", text, all, folderButton());
}

function folderButton(folder) {
  const use = (path) => go("duplicates", { in: path });
  const choose = () => chooseFolder("Look in a folder", "Look here", libraryFolders, use);
  return button(folder ? `In ${nameOf(folder)}` : "Choose a folder", "folder", choose);
}

export async function showDuplicates(root, { in: folder, all }, signal) {
  const { images } = library.status;
  const head = (detail) => heading("Duplicates", detail, folderButton(folder));
  if (!images || (images > MOST_COMPARED_UNASKED && !folder && !all)) {
    const empty = blank("duplicates", "There are no pictures to compare yet");
    return void fill(root, heading("Duplicates"), images ? invitation(images) : empty);
  }
  const wait = "In a large library this takes a while. It goes on if you leave.";
  fill(root, head(), blank(null, "Comparing pictures", wait));
  const ticket = await finished("duplicates", { folders: folder ? [folder] : [] }, signal);
  const fetchPage = (offset) => get(`duplicates/${ticket}`, { offset, limit: PAGE }, signal);
  const first = await fetchPage(0);
  const [title, cards] = [h("div"), h(".duplicates")];
  const more = button("Show more", null, action(async () => append(await fetchPage(fetched))));
  let [left, fetched] = [first.total, 0];

  function count() {
    const detail = `${counted(left, "group")} to review. Edgel never deletes a file.`;
    fill(title, left ? head(detail) : [head(), blank("check", "No duplicates")]);
  }

  function append({ groups }) {
    cards.append(...groups.map((group) => groupCard(group, () => count(left--))));
    fetched += groups.length;
    more.hidden = fetched >= first.total;
  }

  count();
  append(first);
  fill(root, title, first.notes.map((note) => notice(note)), cards, h(".centred", null, more));
}
