// The results that the user marked "more like this" or "less like this".

import { currentAddress } from "../address.js";
import { config } from "../config.js";
import { h, icon } from "../dom.js";
import { change } from "../history.js";
import { toast } from "../toast.js";
import { thumbnail } from "./tile.js";

const KINDS = { like: "More like", unlike: "Less like" };

export const NO_MARKS = { like: null, unlike: null };

export const marksIn = ({ like, unlike }) => ({ like, unlike });
export const marksOf = (params, kind) => params[kind]?.split(",") ?? [];

// Sets or clears one mark. A picture has one mark at most. `how` is as for `change`.
export function toggleMark(kind, id, how) {
  const { params } = currentAddress();
  const changes = {};
  for (const each of Object.keys(KINDS)) {
    const marks = marksOf(params, each);
    const added = each === kind && !marks.includes(id) ? [id] : [];
    changes[each] = [...marks.filter((other) => other !== id), ...added].join(",");
  }
  if (marksOf(changes, kind).length <= config.mostMarked) change(changes, how);
  else toast(`A search takes ${config.mostMarked} marks of each kind at most.`);
}

export function markRows(params) {
  const mark = (kind) => (id) => {
    const label = { title: "Remove this mark", "aria-label": "Remove this mark" };
    const attributes = { "data-key": id, onclick: () => toggleMark(kind, id), ...label };
    return h("button.mark", attributes, thumbnail(id), icon("close"));
  };
  return Object.entries(KINDS)
    .filter(([kind]) => params[kind])
    .map(([kind, label]) =>
      h(".marks", { "data-key": kind }, h("h3", label), marksOf(params, kind).map(mark(kind))),
    );
}
