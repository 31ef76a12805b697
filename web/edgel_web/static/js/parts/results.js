// A search's ranked pictures.
// "Show more" asks for a longer list and not for a next page, so two rankings never mix.

import { action } from "../action.js";
import { currentAddress } from "../address.js";
import { saveAs } from "../api.js";
import { config } from "../config.js";
import { blank, button, h } from "../dom.js";
import { showAgain } from "../history.js";
import { countShown, lengthen, refine } from "../paging.js";
import { patch } from "../patch.js";
import { answerTo, ask } from "../query.js";
import { retryLater } from "../status.js";
import { clearFiltersButton, filtersOf } from "./filters.js";
import { marksIn, NO_MARKS, toggleMark } from "./marks.js";
import { plainly } from "./messages.js";
import { matchIdOf } from "./positions.js";
import { ranking } from "./ranking.js";
import { fileSelection } from "./selection.js";
import { understoodChips } from "./understood.js";
import { openViewer } from "./viewer.js";
import { openWhy } from "./why.js";

const PAGE = 60;
const FAILURES = {
  unavailable: "Search is not available just now",
  unreadable_picture: "That picture cannot be read",
  empty_library: "There is nothing to search yet",
};

function failureOf(error, params) {
  const title = FAILURES[error.kind] ?? "That search did not work";
  const isMarked = error.kind === "not_found" && (params.like || params.unlike);
  const remedies = [
    button("Try again", "rescan", showAgain),
    isMarked && button("Clear marks", null, () => refine(NO_MARKS)),
    error.kind === "bad_input" && clearFiltersButton(params),
  ];
  return blank("warning", title, plainly(error.message), remedies);
}

// The params that a search from one of the results keeps.
function carriedOver(params) {
  const suitsPhotos = !["words", "sketch", "object"].includes(params.method);
  return { method: suitsPhotos && params.method !== "look" ? params.method : null, ...filtersOf(params) };
}

export function resultList(leaving) {
  const list = h("section.results", { "aria-label": "Results" });
  const update = button("Update the results", "rescan", () => refine({}, { replace: true }), ".primary");
  const marked = h(".floating-bar", { hidden: true }, h("span", "Marks changed"), update);
  // What the address asks for now, and the latest answer, which may be to an earlier query.
  let wanted = null;
  let found = null;

  const results = () => found?.answer.results ?? [];
  const canGrow = () => found.answer.more && found.top < config.maxTop;

  async function notWeak() {
    const { query } = found;
    const fair = await answerTo("search", query, { top: config.maxTop, min_strength: "fair" }, leaving);
    if (query !== found?.query) return [];
    if (!fair.results.length) throw new Error("All of these results are weak.");
    if (fair.results.length > found.top) await lengthen(fair.results.length);
    return fair.results;
  }

  const between = (first, end) => results().slice(first, end);
  const all = { label: "Select all that are not weak", files: notWeak };
  const selection = fileSelection({ between, all, redraw: () => found && draw(list.ariaBusy) }, leaving);

  const exportTable = action(async () => {
    const { file, params } = wanted;
    const query = { file: await file, params: { ...params, ...marksIn(currentAddress().params) } };
    const table = ask("search/csv", query, { top: wanted.top });
    showAgain(); // The library may have changed, and the page should show what the table holds.
    await saveAs("edgel-results.csv", await table);
  });

  function explain(file) {
    const [{ query }, result] = [found, matchIdOf(file)];
    openWhy(file, query.params, (signal) => answerTo("explain", query, { result }, signal));
  }

  function enlarge(index) {
    const fileAt = async (at) => {
      if (at >= results().length) await lengthen(found.top + PAGE);
      return results()[at];
    };
    const extent = () => ({ total: results().length, more: found && canGrow() });
    const search = carriedOver(wanted.params);
    openViewer({ index, fileAt, extent, explain, search, removed: selection.remove });
  }

  // The results stay as they are, or the next click would land on another picture.
  function mark(kind, file) {
    toggleMark(kind, matchIdOf(file), { shown: false, control: list });
    draw(list.ariaBusy);
  }

  function draw(busy) {
    const marks = marksIn(currentAddress().params);
    list.ariaBusy = busy;
    marked.hidden = !found || JSON.stringify(marks) === JSON.stringify(marksIn(wanted.params));
    if (!found) return patch(list, blank(null, "Searching"));
    const longer = canGrow() && found.top + PAGE;
    const search = carriedOver(wanted.params);
    patch(list, ranking(found, { marks, longer, search, selection, enlarge, explain, mark, exportTable }));
  }

  function showInstead(...content) {
    found = null;
    list.ariaBusy = false;
    marked.hidden = true;
    selection.followAddress();
    patch(list, content);
  }

  // Shows the results for the address's params. `file` is the query's file, null, or a promise of
  // either. Each of `passes` holds further params, and its answer replaces that of the one before.
  async function show({ shown, ...params }, file, signal, passes = [{}]) {
    const top = Math.min(countShown({ shown }, PAGE), config.maxTop);
    wanted = { file, params, top };
    selection.followAddress();
    draw(true);
    try {
      const query = { file: await file, params };
      for (const pass of passes) {
        found = { answer: await answerTo("search", query, { top, ...pass }, signal), query, top };
        list.classList.toggle("provisional", pass !== passes.at(-1));
        draw(pass !== passes.at(-1));
      }
    } catch (error) {
      if (signal.aborted) return;
      showInstead(h(".chips.conditions", understoodChips([], params)), failureOf(error, params));
      retryLater(error, signal, showAgain);
    }
  }

  const element = h("div", list, h(".floating", marked, selection.element));
  return { element, show, showInstead, clear: () => (found = null) };
}
