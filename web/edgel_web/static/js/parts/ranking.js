// One answer as it is shown: how sure it is, what was understood, its notes and its results.

import { listIn } from "../address.js";
import { config } from "../config.js";
import { blank, button, h, iconButton, notice } from "../dom.js";
import { capitalized, counted, number } from "../format.js";
import { lengthen, showMoreButton } from "../paging.js";
import { clearFiltersButton, filterChips } from "./filters.js";
import { plainly } from "./messages.js";
import { labelOf } from "./methods.js";
import { matchIdOf } from "./positions.js";
import { tile } from "./tile.js";
import { understoodChips } from "./understood.js";

const VERDICTS = { sure: "Sure match", possible: "Only possible matches", none: "No match" };

function card(file, index, { marks, search, selection, enlarge, explain, mark }) {
  const thumb = (kind, label) =>
    iconButton(label, kind, () => mark(kind, file), {
      "aria-pressed": listIn(marks, kind).includes(matchIdOf(file)),
    });
  const shape = Math.min(1.9, Math.max(0.85, file.width / file.height));
  const strength = h(`span.strength.${file.strength}.grow`, capitalized(file.strength));
  const buttons = iconButton("Why this match", "why", () => explain(file));
  return h(
    "li.result",
    { "data-key": file.path, "data-id": file.id, style: { "--shape": shape } },
    tile(file, { index, selection, search, buttons, enlarge: () => enlarge(index) }),
    h("footer", strength, thumb("like", "More like this"), thumb("unlike", "Less like this")),
    h("p.matched.clipped", { title: file.matched.join("\n") || null }, file.matched.join(" · ")),
  );
}

// The weak results that follow the last match stand apart.
function lists(results, tools) {
  const cards = results.map((file, index) => card(file, index, tools));
  const matches = results.findLastIndex(({ strength }) => strength !== "weak") + 1 || cards.length;
  return [
    h("ol.justified", cards.slice(0, matches)),
    matches < cards.length && [
      h("h3.weaker", "Weaker matches"),
      h("ol.justified", { start: matches + 1 }, cards.slice(matches)),
    ],
  ];
}

// `tools.longer` is the length that "Show more" asks for, if the list can grow.
export function ranking({ answer, query: { params } }, tools) {
  const { match, results } = answer;
  const chips = [...understoodChips(answer.understood, params), ...filterChips(params)];
  const above = [
    chips.length > 0 && h(".chips.conditions", { "data-key": "conditions" }, chips),
    answer.notes.map((note) => notice(plainly(note), match === "none" ? ".warn" : "")),
  ];
  if (!results.length) {
    const clear = clearFiltersButton(params);
    return [above, blank("search", "No results", !clear && "Try another method.", clear)];
  }
  const verdict = h(`b.certainty.${match}`, VERDICTS[match]);
  const ranked = `${counted(results.length, "result")}, ranked by “${labelOf(answer.method)}”`;
  const summary = h("p.grow", { role: "status" }, verdict, " ", h("span.muted", ranked));
  const exporting = button("Export CSV", "download", tools.exportTable, ".quiet");
  const limit = `A search shows ${number(config.maxTop)} results at most. Filters narrow it.`;
  return [
    h(".results-bar", { "data-key": "bar" }, summary, exporting),
    above,
    lists(results, tools),
    tools.longer ? showMoreButton(() => lengthen(tools.longer)) : answer.more && h("p.centred.muted", limit),
  ];
}
