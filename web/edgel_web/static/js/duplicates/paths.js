// Paths, shown from where they differ.

import { h } from "../dom.js";

// Two shared folders say where the files are without hiding what tells them apart.
const SHARED_FOLDERS_SHOWN = 2;

// Gives a function from one of `paths` to its element, with the parts that differ in bold.
export function pathsApart(paths) {
  const all = paths.map((path) => path.split("/"));
  const differsAt = all[0].findIndex((part, i) => all.some((parts) => parts[i] !== part));
  const shared = differsAt < 0 ? all[0].length - 1 : differsAt;
  const first = Math.max(0, shared - SHARED_FOLDERS_SHOWN);
  const isShared = (part) => all.length > 1 && all.every((parts) => parts.slice(shared).includes(part));
  return (path) => {
    const parts = path.split("/");
    const start = `${first > 1 ? "…" : ""}${first ? "/" : ""}${parts.slice(first, shared).join("/")}`;
    const rest = parts
      .slice(shared)
      .map((part) => ["/", h("wbr"), isShared(part) ? part : h("b", null, part)]);
    return h("p.path", { title: path }, h("span.muted", null, start), rest);
  };
}
