// A picture that, when clicked, finds more like it.

import { addressOf } from "../address.js";
import { thumbnailOf } from "../api.js";
import { h, iconButton } from "../dom.js";
import { nameOf } from "../words.js";

export function thumbnail(id, attributes) {
  return h("img", { alt: "", draggable: "false", ...attributes, src: thumbnailOf(id) });
}

export function tile(file, enlarge, { search, buttons, badge, lazy = true } = {}) {
  const name = nameOf(file.path);
  const href = addressOf("search", { ...search, id: file.id });
  return h(
    ".tile",
    null,
    h(
      "a",
      { href, title: name, "aria-label": `Find more like ${name}` },
      thumbnail(file.id, { loading: lazy ? "lazy" : null }),
    ),
    badge && h("span.badge", null, badge),
    h(".tile-buttons", null, buttons, iconButton("View large", "expand", enlarge)),
  );
}
