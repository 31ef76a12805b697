// What the user has set aside in the review, and the way back for each.

import { action } from "../action.js";
import { get } from "../api.js";
import { config } from "../config.js";
import { blank, button, h } from "../dom.js";
import { firstOf } from "../paging.js";
import { thumbnail } from "../parts/tile.js";
import { undoDismissal } from "./card.js";
import { choices, putBack } from "./choices.js";
import { pathsApart } from "./paths.js";

const PICTURES_SHOWN = 3;

function dismissalRow({ key, files }) {
  const paths = files.map(({ path }) => path);
  const named = paths.length
    ? paths.map(pathsApart(paths))
    : h("p.muted", "These pictures have left the library.");
  return h(
    "li.dismissal",
    { "data-key": key },
    h(
      ".small-pictures",
      files.slice(0, PICTURES_SHOWN).map(({ id }) => thumbnail(id, { loading: "lazy" })),
    ),
    h(".grow", named),
    !config.readOnly && button("Undo", "undo", undoDismissal(key), ".quiet"),
  );
}

function takenOutRow(path) {
  return h(
    "li",
    { "data-key": path },
    h("p.path.grow", path),
    button(
      "Put back",
      "undo",
      action(() => putBack(path)),
      ".quiet",
    ),
  );
}

function card(title, rows) {
  return (
    rows.length > 0 &&
    h("section.card", { "data-key": title }, h("header", h("h2", title)), h("ul.rows.long", rows))
  );
}

// Gives the `content` that shows the first `count` dismissals, and whether there are `more`.
export async function dismissed(count, signal) {
  const { total, dismissals } = await firstOf("dismissals", count, (paging) =>
    get("dismissals", paging, signal),
  );
  const { leave_out } = choices();
  const none = blank(
    "check",
    "Nothing is dismissed",
    "Groups that you dismiss, and files that you take out, are listed here.",
  );
  const cards = [
    card("Taken out of their groups", leave_out.map(takenOutRow)),
    card("Dismissed groups", dismissals.map(dismissalRow)),
  ];
  return {
    content: total || leave_out.length ? h(".stack", cards) : none,
    more: dismissals.length < total,
  };
}
