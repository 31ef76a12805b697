// What tells a file of a group from the others: its measures, its own facts, and its path.

import { h } from "../dom.js";
import { bytes, counted, dimensions, dotted, duration, moment } from "../format.js";
import { piecesOf } from "../paths.js";

// Two shared folders say where the files are without hiding what tells them apart.
const SHARED_FOLDERS_SHOWN = 2;

export function measuresOf(file) {
  const extent = file.duration
    ? duration(file.duration)
    : file.kind === "document" && counted(file.pages, "page");
  return dotted(extent || dimensions(file), bytes(file.size), moment(file.date));
}

const metadataOf = ({ place, camera, description, keywords, rating }) =>
  [
    place?.split(", ")[0],
    camera,
    description && `“${description}”`,
    ...(keywords ?? []),
    rating && (rating < 0 ? "Rejected" : counted(rating, "star")),
  ].filter(Boolean);

export function ownFacts(file, files) {
  const isShared = (fact) => files.every((other) => metadataOf(other).includes(fact));
  return dotted(...metadataOf(file).filter((fact) => !isShared(fact)));
}

// Gives a function from one of `paths` to its element, with the parts that differ in bold.
export function pathsApart(paths) {
  const all = paths.map(piecesOf);
  const differsAt = all[0].findIndex((piece, i) => all.some((pieces) => pieces[i] !== piece));
  const shared = differsAt < 0 ? all[0].length - 1 : differsAt;
  const first = shared - SHARED_FOLDERS_SHOWN > 1 ? shared - SHARED_FOLDERS_SHOWN : 0;
  const isShared = (piece) => all.length > 1 && all.every((pieces) => pieces.slice(shared).includes(piece));
  return (path) => {
    const pieces = piecesOf(path);
    const start = [first > 0 && `…${pieces[first - 1].at(-1)}`, pieces.slice(first, shared)];
    const rest = pieces.slice(shared).map((piece) => [h("wbr"), isShared(piece) ? piece : h("b", piece)]);
    return h("p.path", { title: path }, h("span.muted", start), rest);
  };
}
