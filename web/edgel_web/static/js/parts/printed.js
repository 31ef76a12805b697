// The text that was read in a picture, a page or a frame, with the matching lines marked.

import { get } from "../api.js";
import { fill, h } from "../dom.js";
import { copyButton } from "./clipboard.js";
import { fact } from "./facts.js";

const STATES = { unread: "It has not been read yet.", failed: "It could not be read." };

const folded = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();

function textFact(lines, matches) {
  const line = (text) => h("p", { dir: "auto" }, matches(text) ? h("mark", text) : text);
  const title = h("dt.inline", h("span.grow", "Text"), copyButton(lines.join("\n"), "the text"));
  return [title, h("dd.printed", { tabindex: 0 }, lines.map(line))];
}

// `sought` is the filter by printed text, if there is one.
export function printedText(file, { time = null, page }, sought, signal) {
  const element = h("div");
  const words = folded(sought ?? "").match(/[\p{L}\p{N}]+/gu) ?? [];
  const matches = (text) => file.matched?.includes(text) || words.some((word) => folded(text).includes(word));

  function show({ state, lines }) {
    const here = lines.filter((line) => line.time === time).map(({ text }) => text);
    const expected = state === "failed" || ["screenshot", "document"].includes(file.kind);
    const excuse = expected && STATES[state] && fact("Text", STATES[state]);
    fill(element, here.length ? textFact(here, matches) : excuse);
    const marked = element.querySelector("mark");
    if (marked) element.lastChild.scrollTop = marked.offsetTop - element.lastChild.clientHeight / 3;
  }

  const fail = (error) => fill(element, fact("Text", error.message));
  get(`pictures/${file.id}/text`, { page }, signal).then(show, fail);
  return element;
}
