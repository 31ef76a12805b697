// The results that the user marked "more like this" or "less like this".

import { h, icon } from "../dom.js";
import { thumbnail } from "./tile.js";

const KINDS = { like: "More like", unlike: "Less like" };

export const marksOf = (params, kind) => params[kind]?.split(",") ?? [];

// The params that set or clear one mark. A picture has one mark at most.
export function toggled(params, kind, id) {
  const changes = {};
  for (const each of Object.keys(KINDS)) {
    const marks = marksOf(params, each);
    const added = each === kind && !marks.includes(id) ? [id] : [];
    changes[each] = [...marks.filter((other) => other !== id), ...added].join(",");
  }
  return changes;
}

export function markRows(params, change) {
  const mark = (kind) => (id) => {
    const onclick = () => change(toggled(params, kind, id));
    const label = { title: "Remove this mark", "aria-label": "Remove this mark" };
    return h("button.mark", { type: "button", onclick, ...label }, thumbnail(id), icon("close"));
  };
  return Object.entries(KINDS)
    .filter(([kind]) => params[kind])
    .map(([kind, label]) =>
      h(".marks", null, h("h3", null, label), marksOf(params, kind).map(mark(kind))),
    );
}
