// The parts of a search's words that were taken as facts. A click takes one back, or restores it.

import { listIn } from "../address.js";
import { h, icon } from "../dom.js";
import { capitalized } from "../format.js";
import { refine } from "../paging.js";
import { KINDS } from "./filters.js";

const SHAPES = { date: "calendar", place: "place", camera: "camera", kind: "pictures" };

export function understoodChips(understood, params) {
  const literal = listIn(params, "literal_parts");
  const chip = (kind, words, title, parts, ...children) => {
    const onclick = () => refine({ literal_parts: parts.join() });
    return h(`button.chip${kind}`, { title, onclick, "data-key": `words ${words}` }, children);
  };
  const taken = ({ fact, words, value }) => {
    const title = `${capitalized(fact)}: ${value}. Click to take “${words}” as something that is seen.`;
    const text = h("span", fact === "kind" ? KINDS[value] : value);
    const parts = [...literal, words.replaceAll(",", " ")];
    return chip(".set", words, title, parts, icon(SHAPES[fact]), text, icon("close"));
  };
  const takenBack = (words) => {
    const title = `Click to take “${words}” as a date, a place, a camera or a kind again.`;
    const parts = literal.filter((other) => other !== words);
    return chip(".unset", words, title, parts, h("span", `“${words}” as seen`), icon("undo"));
  };
  return [...understood.map(taken), ...literal.map(takenBack)];
}
