// A picture that, when clicked, finds more like it.

import { addressOf } from "../address.js";
import { previewOf, thumbnailOf } from "../api.js";
import { h, icon, iconButton, svg } from "../dom.js";
import { counted, number } from "../format.js";
import { nameOf } from "../paths.js";
import { isOffline } from "../status.js";
import { clock, matchIdOf, pictureIdOf, positionOf } from "./positions.js";

// A box round more of the picture than this share only frames it.
const LARGEST_BOX = 0.85;
// The ratio of its sides past which a picture is a strip.
export const LONG = 3;
const LONG_SIDE = 2048;

export function thumbnail(id, attributes) {
  return h("img", { alt: "", draggable: "false", ...attributes, src: thumbnailOf(id) });
}

// Where the match lies, as a layer over its picture.
export function matchBox({ box, width, height }) {
  const [x, y, boxWidth, boxHeight] = box;
  const layer = { class: "match", viewBox: `0 0 ${width} ${height}`, preserveAspectRatio: "none" };
  const outline = svg("rect", { x, y, width: boxWidth, height: boxHeight, rx: Math.min(width, height) / 80 });
  return svg("svg", { ...layer, role: "img", "aria-label": "Where the match lies" }, outline);
}

export const showsBox = ({ box, width, height }) => box && box[2] * box[3] < LARGEST_BOX * width * height;

// A tile cuts off the sides that do not fit, and keeps the match in sight.
function cropped(file, loading) {
  const [id, shape] = [matchIdOf(file), file.width / file.height];
  if (id !== pictureIdOf(file)) return thumbnail(id, loading);
  const [x, y, width, height] = file.box ?? [0, 0, file.width, file.height];
  const [across, down] = [(x + width / 2) / file.width, (y + height / 2) / file.height];
  const style = { "--shape": shape, "--across": across, "--down": down };
  // The thumbnail of a long picture is too small to fill a tile.
  const isLong = Math.max(shape, 1 / shape) > LONG && !isOffline(file.path);
  const sharper =
    isLong && h("img", { alt: "", draggable: "false", ...loading, src: previewOf(id, LONG_SIDE) });
  return h(".cropped", { style }, thumbnail(id, loading), sharper, showsBox(file) && matchBox(file));
}

// A result gives its matching moment or page, and any other file its length.
function positionBadge(file, onclick) {
  const plays = file.kind === "video";
  const length = plays ? clock(file.duration ?? 0) : file.pages && counted(file.pages, "page");
  const text = positionOf(file) || length;
  const title = plays ? `Play${positionOf(file) && ` from ${text}`}` : "Read it";
  return text && h("button.badge", { title, onclick }, icon(plays ? "resume" : "page"), text);
}

function copiesBadge({ copies }) {
  if (!(copies > 1)) return null;
  return h("span.badge", { title: `${number(copies)} identical files` }, icon("duplicates"), number(copies));
}

// `selection` is that of the list in which the file is at `index`.
export function tile(file, { index, selection, enlarge, search, buttons, lazy = true }) {
  const [name, id] = [nameOf(file.path), matchIdOf(file)];
  const href = addressOf("search", { id, ...search });
  const loading = { loading: lazy ? "lazy" : null };
  const offline = isOffline(file.path) && h("span.badge", icon("offline"), "Offline");
  const select = (event) => selection.toggle(file, index, event);
  const onclick = (event) => (selection.isStarted() || event.shiftKey ? select(event) : undefined);
  return h(
    ".tile",
    { "data-key": id },
    h("a", { href, onclick, title: name, "aria-label": `Find more like ${name}` }, cropped(file, loading)),
    iconButton(`Select ${name}`, "check", select, {
      class: "icon-button select",
      title: "Select. Shift selects a range.",
      "aria-pressed": selection.has(file),
      "data-repeats": true,
    }),
    h(".tile-buttons", buttons, iconButton("View large", "expand", enlarge)),
    h(".badges", positionBadge(file, enlarge), copiesBadge(file), offline),
  );
}
