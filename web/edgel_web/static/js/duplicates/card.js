// One group of duplicates: its files, what tells them apart, and what can be done about them.

import { action, actionButton, writeButton } from "../action.js";
import { post, send } from "../api.js";
import { button, h, icon, iconButton, titled } from "../dom.js";
import { bytes, capitalized, counted, number } from "../format.js";
import { showAgain } from "../history.js";
import { thumbnail } from "../parts/tile.js";
import { openViewer } from "../parts/viewer.js";
import { nameOf } from "../paths.js";
import { toast } from "../toast.js";
import { measuresOf, ownFacts, pathsApart } from "./apart.js";
import { filesOf, keepInstead, putBack, takeOut } from "./choices.js";
import { openComparison } from "./compare.js";

export const FILES_AT_FIRST = 6;
const UNDO_SECONDS = 10;
// The API's limit. Several smaller dismissals would not keep all the pictures apart.
const MOST_DISMISSED = 1000;
const TITLES = {
  identical: (count) => counted(count, "identical file"),
  copy: (count) => `${counted(count, "copy", "copies")} of one picture`,
  version: (count) => `${counted(count, "version")} of one picture`,
};

export const undoDismissal = (key) => send("DELETE", `dismissals/${key}`).then(showAgain);

async function dismiss(group, withFiles) {
  // One id stands for all identical files. Other groups may have pictures that are not listed yet.
  const whole = group.kind === "identical" ? group : await withFiles(group.count);
  const ids = [...new Set(filesOf(whole).map(({ id }) => id))];
  if (ids.length > MOST_DISMISSED) {
    const limit = `Only the command “edgel dismiss” takes more than ${number(MOST_DISMISSED)}.`;
    throw new Error(`This group has ${number(ids.length)} different pictures. ${limit}`);
  }
  const { key } = await post("dismissals", { ids });
  const undo = action(() => undoDismissal(key));
  toast("Dismissed. These files will not be shown together again.", { seconds: UNDO_SECONDS, undo });
  await showAgain();
}

function leaveOut({ path }) {
  toast(`Took ${nameOf(path)} out of its group.`, { seconds: UNDO_SECONDS, undo: () => putBack(path) });
  return takeOut(path);
}

function roleOf(file, group) {
  if (group.kind === "version") return null;
  if (file.path === group.keep) return h("span.role.keep", icon("check"), "Keep");
  return group.files.includes(file) ? h("span.role.spare", "Spare") : h("span.role.keep", "Also kept");
}

function member(file, group, pathOf) {
  const files = filesOf(group);
  const index = files.indexOf(file);
  const enlarge = () =>
    openViewer({ index, fileAt: (at) => files[at], extent: () => ({ total: files.length }) });
  const mayKeep = group.kind !== "version" && file.path !== group.keep;
  const own = ownFacts(file, files);
  const picture = thumbnail(file.id, { loading: "lazy" });
  const leave = action(() => leaveOut(file));
  return h(
    "li",
    { "data-key": file.path },
    h("button.member-picture", { "aria-label": "View large", onclick: enlarge }, picture),
    h(
      ".grow",
      pathOf(file.path),
      h("p.muted", measuresOf(file)),
      own && h("p.muted.clipped", { title: own }, own),
      h("p.verdict", roleOf(file, group), file.reason && h("span.muted", capitalized(file.reason))),
    ),
    h(".member-buttons", [
      mayKeep && actionButton("Keep this", null, () => keepInstead(file, group), ".quiet"),
      iconButton("Take out of this group", "minus", leave),
    ]),
  );
}

// `shown` is how many to list of its `files`, and of its `also_kept`; `showMore` asks for more.
// `withFiles(count)` gives the group with that many of its files.
export function groupCard(group, shown, withFiles, showMore) {
  const files = filesOf(group);
  const count = group.count + files.length - group.files.length;
  const pathOf = pathsApart(files.map(({ path }) => path));
  const listed = [group.files, group.also_kept ?? []].flatMap((list) => list.slice(0, shown));
  const safe = group.count > 1 ? `${bytes(group.frees)} to free` : "Each may have something of its own";
  const worth = group.kind === "version" ? "Each may be somebody's work" : safe;
  const dismissal = group.kind === "version" ? "Not related" : "Keep all";
  const tools = [
    button("Compare", "compare", () => openComparison(group, pathOf), ".quiet"),
    writeButton(dismissal, "close", () => dismiss(group, withFiles)),
  ];
  const members = listed.map((file) => member(file, group, pathOf));
  return h(
    "section.card.duplicate",
    { "data-key": files.map(({ path }) => path).sort()[0] },
    h("header", titled("h2", TITLES[group.kind](count), worth), h(".card-buttons", tools)),
    h("ul.members", members),
    listed.length < count &&
      actionButton(`${number(count - listed.length)} more`, "down", showMore, ".quiet"),
  );
}
