// What the user has set aside in the review, and the way back for each.

import { actionButton, writeButton } from "../action.js";
import { get } from "../api.js";
import { blank, h } from "../dom.js";
import { firstOf } from "../paging.js";
import { thumbnail } from "../parts/tile.js";
import { pathsApart } from "./apart.js";
import { undoDismissal } from "./card.js";
import { choices, putBack } from "./choices.js";

const PICTURES_SHOWN = 3;
const PURPOSE = "Groups that you dismiss, and files that you take out, are listed here.";

function dismissalRow({ key, files }) {
  const paths = files.map(({ path }) => path);
  const named = paths.length
    ? paths.map(pathsApart(paths))
    : h("p.muted", "These pictures have left the library.");
  const pictures = files.slice(0, PICTURES_SHOWN).map(({ id }) => thumbnail(id, { loading: "lazy" }));
  const undo = writeButton("Undo", "undo", () => undoDismissal(key));
  return h("li.dismissal", { "data-key": key }, h(".small-pictures", pictures), h(".grow", named), undo);
}

function takenOutRow(path) {
  const undo = actionButton("Put back", "undo", () => putBack(path), ".quiet");
  return h("li", { "data-key": path }, h("p.path.grow", path), undo);
}

function card(title, rows) {
  if (!rows.length) return null;
  return h("section.card", { "data-key": title }, h("header", h("h2", title)), h("ul.rows.long", rows));
}

// Shows the first `count` dismissals, and the button `more` if there are others.
export async function dismissed(count, more, signal) {
  const fetchPage = (paging) => get("dismissals", paging, signal);
  const { total, dismissals } = await firstOf("dismissals", count, fetchPage);
  const { leave_out } = choices();
  if (!total && !leave_out.length) return blank("check", "Nothing is dismissed", PURPOSE);
  const cards = [
    card("Taken out of their groups", leave_out.map(takenOutRow)),
    card("Dismissed groups", dismissals.map(dismissalRow)),
  ];
  return [h(".stack", cards), dismissals.length < total && more];
}
