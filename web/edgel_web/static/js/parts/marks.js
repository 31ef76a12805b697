// The results that the user marked "more like this" or "less like this".

import { currentAddress, listIn } from "../address.js";
import { config } from "../config.js";
import { h, icon } from "../dom.js";
import { change } from "../history.js";
import { toast } from "../toast.js";
import { thumbnail } from "./tile.js";

const KINDS = { like: "More like", unlike: "Less like" };

export const NO_MARKS = { like: null, unlike: null };

export const marksIn = ({ like, unlike }) => ({ like, unlike });

// Sets or clears one mark. A picture has one mark at most. `how` is as for `change`.
export function toggleMark(kind, id, how) {
  const { params } = currentAddress();
  const changes = {};
  for (const each of Object.keys(KINDS)) {
    const marks = listIn(params, each);
    const added = each === kind && !marks.includes(id) ? [id] : [];
    changes[each] = [...marks.filter((other) => other !== id), ...added].join(",");
  }
  if (listIn(changes, kind).length <= config.mostMarked) change(changes, how);
  else toast(`A search takes ${config.mostMarked} marks of each kind at most.`);
}

export function markRows(params) {
  const mark = (kind) => (id) => {
    const label = { title: "Remove this mark", "aria-label": "Remove this mark" };
    const attributes = { "data-key": id, onclick: () => toggleMark(kind, id), ...label };
    return h("button.mark", attributes, thumbnail(id), icon("close"));
  };
  const row = (kind) =>
    h(".marks", { "data-key": kind }, h("h3", KINDS[kind]), listIn(params, kind).map(mark(kind)));
  return Object.keys(KINDS).map((kind) => params[kind] && row(kind));
}
