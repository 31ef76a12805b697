// Paths, shown from where they differ.

import { h } from "../dom.js";
import { piecesOf } from "../paths.js";

// Two shared folders say where the files are without hiding what tells them apart.
const SHARED_FOLDERS_SHOWN = 2;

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
