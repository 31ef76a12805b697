// What a file says about itself. Each fact is a link to the pictures that share it.

import { addressOf } from "../address.js";
import { get } from "../api.js";
import { breakable, fill, h } from "../dom.js";
import { bytes, capitalized, counted, dimensions, dotted } from "../format.js";
import { folderOf } from "../paths.js";
import { copyButton } from "./clipboard.js";
import { dateName, KINDS } from "./filters.js";
import { clock } from "./positions.js";

export const fact = (name, ...value) => [h("dt", name), h("dd", value)];

const link = (text, params, kind = "") => h(`a${kind}`, { href: addressOf("", params) }, text);

function pathLine(path) {
  const href = addressOf("", { folder: folderOf(path) });
  const toFolder = h("a.path.grow", { href, title: "Show this folder" }, breakable(path));
  return h("dd.inline", toFolder, copyButton(path, "the path"));
}

// The date is the local time where the picture was taken, so it is not converted.
function dateFact(date) {
  const day = date.slice(0, 10);
  const inUtc = new Date(`${date.slice(0, 16)}Z`);
  const time = inUtc.toLocaleTimeString(undefined, { timeStyle: "short", timeZone: "UTC" });
  return fact("Date", link(dateName(day), { by: "month", after: day, before: day }), `, ${time}`);
}

function placeFact(place) {
  const names = place.split(", ");
  const step = (name, i) => [i > 0 && ", ", link(name, { by: "place", place: names.slice(i).join(", ") })];
  return fact("Place", names.map(step));
}

function fileFact({ kind, duration, pages, size, ...file }) {
  const extent = dotted(duration && clock(duration), pages ? counted(pages, "page") : dimensions(file));
  const more = link(capitalized(kind), { kind });
  more.title = `Show all ${KINDS[kind].toLowerCase()}`;
  return fact("File", more, ` · ${extent} · ${bytes(size)}`);
}

function identicalFiles(file, signal) {
  const element = h("div");
  get(`pictures/${file.id}`, null, signal).then(
    ({ files }) => {
      const others = files.map(({ path }) => path).filter((path) => path !== file.path);
      if (others.length) fill(element, h("dt", "Identical files"), others.map(pathLine));
    },
    (error) => fill(element, fact("Identical files", error.message)),
  );
  return element;
}

export function factsOf(file, signal) {
  const { description, place, camera, keywords, rating } = file;
  const keyword = (text) => link(h("span", text), { keyword: text }, ".chip");
  return [
    description && fact("Description", h("p.path.lines", description)),
    dateFact(file.date),
    place && placeFact(place),
    keywords && fact("Keywords and people", h(".keywords", keywords.map(keyword))),
    camera && fact("Camera", link(camera, { camera })),
    rating &&
      fact("Rating", rating < 0 ? "Rejected" : link("★".repeat(Math.min(5, rating)), { min_rating: rating })),
    fileFact(file),
    [h("dt", "Path"), pathLine(file.path)],
    identicalFiles(file, signal),
  ];
}
