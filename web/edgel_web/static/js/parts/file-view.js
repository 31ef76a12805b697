// One file in the large view: its picture, its moments or pages, its text and its facts.

import { addressOf, currentAddress } from "../address.js";
import { get, originalOf } from "../api.js";
import { config } from "../config.js";
import { button, centreInRow, fill, h, iconButton, linkButton } from "../dom.js";
import { capitalized, dotted, number } from "../format.js";
import { patch } from "../patch.js";
import { nameOf } from "../paths.js";
import { signalSeries } from "../signals.js";
import { isOffline, isUpload } from "../status.js";
import { fact, factsOf } from "./facts.js";
import { askToRemove } from "./gathering.js";
import { matchIdOf, pictureIdOf, positionOf } from "./positions.js";
import { printedText } from "./printed.js";
import { showOnStage } from "./stage.js";
import { thumbnail } from "./tile.js";

// Fills the `frame`, the `pager` and the `details`. Gives a function that turns a page by a step.
export function showFile(file, { frame, pager, details, explain, search, removed }, closed) {
  const page = file.page ?? (file.pages && 1);
  const { time = null, width, height } = file;
  const best = { id: pictureIdOf(file), time, page, width, height };
  const matching = file.other_parts?.length ? [best, ...file.other_parts] : [];
  const [actions, strips, text] = [h(".stack"), h("div"), h("div")];
  const nextSignal = signalSeries(closed);
  let [parts, current, trouble] = [[], best];
  let isThere = !isOffline(file.path);

  function strip(title, all) {
    const choice = (part) =>
      h("button", { "aria-pressed": part.id === current.id, onclick: () => show(part) }, [
        thumbnail(part.id, { loading: "lazy" }),
        h("span.badge", positionOf(part)),
      ]);
    return all.length > 1 && fact(title, h(".strip", all.map(choice)));
  }

  const neighbour = (step) => parts[parts.findIndex(({ id }) => id === current.id) + step];
  const turnPage = (step) => page && neighbour(step) && show(neighbour(step));

  function draw() {
    const seen = current.id === best.id ? file : { ...file, ...current, part: current.id };
    const noun = page ? "pages" : "moments";
    const turner = (label, shape, step) =>
      iconButton(label, shape, () => turnPage(step), {
        "aria-disabled": !neighbour(step),
        "data-repeats": true,
      });
    const original = linkButton("Original", "download", originalOf(file.id));
    original.target = "_blank";
    const removable = isUpload(file.path) && !config.readOnly;
    const alike = addressOf("search", { id: matchIdOf(seen), ...search });
    const tools = [
      explain && button("Why this match", "why", () => explain(seen)),
      isThere && original,
      removable && button("Remove this upload", "trash", () => askToRemove([file], removed)),
    ];
    patch(actions, linkButton("Find more like it", "search", alike, ".primary"), h(".actions", tools));
    const choices = strip(`Matching ${noun}`, matching) || strip(capitalized(noun), parts);
    patch(strips, choices, trouble && fact(capitalized(noun), trouble));
    strips.querySelectorAll("[aria-pressed=true]").forEach(centreInRow);
    pager.hidden = !(file.pages > 1);
    if (pager.hidden) return;
    const place = h("span", { role: "status" }, `Page ${number(current.page)} of ${number(file.pages)}`);
    patch(pager, turner("Previous page", "left", -1), place, turner("Next page", "right", 1));
  }

  async function show(part) {
    const signal = nextSignal();
    current = part;
    draw();
    fill(text, printedText(file, part, currentAddress().params.has_text, signal));
    if (await showOnStage(frame, file, part, signal)) return;
    isThere = false;
    draw();
  }

  async function listParts() {
    try {
      ({ parts } = await get(`pictures/${file.id}/parts`, null, closed));
    } catch (error) {
      if (closed.aborted) return;
      trouble = error.message;
    }
    // A listed PDF is shown by its first page that is not blank, which only its parts tell.
    const known = parts.find(({ id }) => id === current.id);
    return page && known && known.page !== current.page ? show(known) : draw();
  }

  const matched = dotted(positionOf(file), ...(file.matched ?? []));
  const match = file.strength && fact("Match", h("span.path", dotted(capitalized(file.strength), matched)));
  const facts = h("dl", match, strips, text, factsOf(file, closed));
  fill(details, h("h2.path", nameOf(file.path)), actions, facts);
  show(best);
  if (page || file.kind === "video") listParts();
  return turnPage;
}
