// A search's ranked pictures. Identical files are stacked.
// "Show more" asks for a longer list and not for a next page, so two rankings never mix.

import { action } from "../action.js";
import { saveAs } from "../api.js";
import { config } from "../config.js";
import { blank, button, h, icon, iconButton, notice } from "../dom.js";
import { capitalized, counted, number } from "../format.js";
import { showAgain } from "../history.js";
import { countShown, lengthen, showMoreButton } from "../paging.js";
import { patch } from "../patch.js";
import { answerTo, ask } from "../query.js";
import { clearFilters, filterCount, filtersOf } from "./controls.js";
import { marksOf, toggleMark } from "./marks.js";
import { labelOf } from "./methods.js";
import { tile } from "./tile.js";
import { openViewer } from "./viewer.js";
import { openWhy } from "./why.js";

const PAGE = 60;
const FAILURES = {
  unavailable: "Search is not available just now",
  unreadable_picture: "That picture cannot be read",
  empty_library: "There is nothing to search yet",
};

function failureOf(error) {
  const title = FAILURES[error.kind] ?? "That search did not work";
  return blank("warning", title, capitalized(error.message), button("Try again", "rescan", showAgain));
}

// The params that a search from one of the results keeps.
function carriedOver(params) {
  const suitsPhotos = !["words", "sketch", "object"].includes(params.method);
  return { method: suitsPhotos && params.method !== "look" ? params.method : null, ...filtersOf(params) };
}

export function resultList() {
  const element = h("section.results", { "aria-label": "Results" });
  // What the address asks for now, and the latest answer, which may be to an earlier query.
  let wanted = null;
  let found = null;

  const canGrow = () => found.answer.more && found.top < config.maxTop;

  const exportTable = action(async () => {
    const table = ask("search/csv", await wanted.query, { top: wanted.top });
    showAgain(); // The library may have changed, and the page should show what the table holds.
    await saveAs("edgel-results.csv", await table);
  });

  function explain(file) {
    const { query } = found;
    openWhy(file, query.params, (signal) => answerTo("explain", query, { result: file.id }, signal));
  }

  function enlarge(index) {
    const fileAt = async (at) => {
      if (at >= found.stacks.length) await lengthen(found.top + PAGE);
      return found?.stacks[at]?.[0];
    };
    const extent = () => ({ total: found?.stacks.length ?? 0, more: found && canGrow() });
    openViewer({ index, fileAt, extent, explain, search: carriedOver(wanted.params) });
  }

  function card([file, ...twins], index) {
    const mark = (kind, label) =>
      iconButton(label, kind, () => toggleMark(kind, file.id), {
        "aria-pressed": marksOf(wanted.params, kind).includes(file.id),
      });
    const shape = Math.min(1.9, Math.max(0.85, file.width / file.height));
    const strength = [capitalized(file.strength), h("span.score", null, file.score.toFixed(2))];
    return h(
      "li.result",
      { "data-key": file.id, style: { "--shape": shape } },
      tile(file, () => enlarge(index), {
        search: carriedOver(wanted.params),
        buttons: iconButton("Why this match", "why", () => explain(file)),
        badge: twins.length > 0 && [icon("duplicates"), `${twins.length + 1} identical`],
      }),
      h("footer", null, h(`span.strength.${file.strength}.grow`, null, strength), [
        mark("like", "More like this"),
        mark("unlike", "Less like this"),
      ]),
    );
  }

  function ranking({ answer, stacks, query }) {
    const filters = filterCount(query.params);
    const clear = filters > 0 && button("Clear filters", null, clearFilters);
    if (!stacks.length) {
      return blank(
        "search",
        "No results",
        filters ? "No picture passes the filters." : "Try another method.",
        clear,
      );
    }
    const summary = [
      `${counted(answer.results.length, "result")}, ranked by “${labelOf(answer.method)}”`,
      filters > 0 && `, with ${counted(filters, "filter")}`,
    ];
    const limit = `A search shows ${number(config.maxTop)} results at most. Filters narrow it.`;
    return [
      h(".results-bar", { "data-key": "bar" }, h("p.muted.grow", { role: "status" }, summary), [
        button("Export CSV", "download", exportTable, ".quiet"),
      ]),
      h("ol.justified", null, stacks.map(card)),
      canGrow() ? showMoreButton(found.top + PAGE) : answer.more && h("p.centred.muted", null, limit),
    ];
  }

  function draw(busy) {
    element.ariaBusy = busy;
    if (!found) return patch(element, blank(null, "Searching"));
    const notes = found.answer.notes.map((note) => notice(note, found.answer.good_match ? "" : ".warn"));
    patch(element, notes, ranking(found));
  }

  function showInstead(...content) {
    found = null;
    element.ariaBusy = false;
    patch(element, content);
  }

  // Shows the results for the address's params. `file` is the query's file, null, or a promise of
  // either. Each of `passes` holds further params, and its answer replaces that of the one before.
  async function show({ shown, ...params }, file, signal, passes = [{}]) {
    const top = Math.min(countShown({ shown }, PAGE), config.maxTop);
    wanted = { params, top, query: Promise.resolve(file).then((given) => ({ file: given, params })) };
    draw(true);
    try {
      const query = await wanted.query;
      for (const pass of passes) {
        const answer = await answerTo("search", query, { top, ...pass }, signal);
        found = { answer, query, top, stacks: [...Map.groupBy(answer.results, ({ id }) => id).values()] };
        element.classList.toggle("provisional", pass !== passes.at(-1));
        draw(pass !== passes.at(-1));
      }
    } catch (error) {
      if (!signal.aborted) showInstead(failureOf(error));
    }
  }

  return { element, show, showInstead, clear: () => (found = null) };
}
