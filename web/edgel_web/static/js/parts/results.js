// A search's ranked pictures. Identical files are stacked.

import { send } from "../api.js";
import { config } from "../config.js";
import { blank, button, fill, h, icon, iconButton, notice } from "../dom.js";
import { action } from "../toast.js";
import { capitalized, counted } from "../words.js";
import { marksOf, toggled } from "./marks.js";
import { tile } from "./tile.js";
import { openViewer } from "./viewer.js";
import { openWhy } from "./why.js";

const PAGE = 60;
const FAILURES = {
  unavailable: "Search is not available just now",
  unreadable_picture: "That picture cannot be read",
  empty_library: "There is nothing to search yet",
};

function stacked(results) {
  return [...Map.groupBy(results, ({ id }) => id).values()];
}

// `query` is `{ image, params }`: a file or null, and the API's other fields.
function ask(path, { image, params }, more, signal) {
  const body = new FormData();
  if (image) body.append("image", image, "query");
  const marks = { like: marksOf(params, "like"), unlike: marksOf(params, "unlike") };
  return send("POST", path, { params: { ...params, ...marks, ...more }, body: image && body, signal });
}

// `change(params)` is asked to change some of the search's params.
export function resultList(change, leaving) {
  const element = h("section.results", { "aria-label": "Results" });
  const top = Math.min(PAGE, config.maxTop);
  let [query, answer, found, asking] = [];

  const explanation = (id) => ask("explain", query, { result: id }).then((reply) => reply.json());
  const explain = (file) => openWhy(explanation(file.id), file);

  const exportTable = action(async () => {
    const table = await ask("search/csv", query, { top: Math.min(found.length, config.maxTop) });
    const href = URL.createObjectURL(await table.blob());
    h("a", { href, download: "edgel-results.csv" }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  });

  const showMore = action(async () => {
    const [offset, shown] = [found.length, stacked(found).length];
    answer = await (await ask("search", query, { top, offset }, asking.signal)).json();
    found = [...found.slice(0, offset), ...answer.results];
    draw();
    element.querySelectorAll(".tile > a")[shown]?.focus({ preventScroll: true });
  });

  function card([file, ...twins], index, stacks) {
    const fileAt = (at) => stacks[at][0];
    const enlarge = () => openViewer({ total: stacks.length, fileAt, index, explain });
    const mark = (kind, label) =>
      iconButton(label, kind, () => change(toggled(query.params, kind, file.id)), {
        "aria-pressed": marksOf(query.params, kind).includes(file.id),
        "data-key": kind + file.id,
      });
    const { method } = query.params;
    const shape = Math.min(1.9, Math.max(0.85, file.width / file.height));
    return h(
      "li.result",
      { style: { "--shape": shape } },
      tile(file, enlarge, {
        search: { method: method === "sketch" ? null : method },
        buttons: iconButton("Why this match", "why", () => explain(file)),
        badge: twins.length > 0 && [icon("duplicates"), `${twins.length + 1} identical`],
      }),
      h(
        "footer",
        null,
        h(`span.strength.${file.strength}.grow`, null, capitalized(file.strength), [
          h("span.score", null, file.score.toFixed(2)),
        ]),
        mark("like", "More like this"),
        mark("unlike", "Less like this"),
      ),
    );
  }

  function draw() {
    const focused = document.activeElement.dataset.key;
    const notes = answer.notes.map((note) => notice(note, answer.good_match ? "" : ".warn"));
    if (!found.length) {
      const advice = "No picture passes. Try another method, or fewer filters.";
      return fill(element, notes, blank("search", "No results", advice));
    }
    const ranked = `${counted(found.length, "result")}, ranked by “${config.methods[answer.method][0]}”`;
    fill(
      element,
      notes,
      h(
        ".results-bar",
        null,
        h("p.muted.grow", { role: "status" }, ranked),
        button("Export CSV", "download", exportTable, ".quiet"),
      ),
      h("ol.justified", null, stacked(found).map(card)),
      answer.more && h(".centred", null, button("Show more", null, showMore)),
    );
    if (focused) element.querySelector(`[data-key="${focused}"]`)?.focus({ preventScroll: true });
  }

  function showInstead(...content) {
    asking?.abort();
    element.ariaBusy = false;
    fill(element, content);
  }

  async function search(next) {
    asking?.abort();
    const { signal } = (asking = new AbortController());
    element.ariaBusy = true;
    if (!element.querySelector(".result")) fill(element, blank(null, "Searching"));
    try {
      answer = await (await ask("search", next, { top }, signal)).json();
      [query, found] = [next, answer.results];
      element.ariaBusy = false;
      draw();
    } catch (error) {
      if (signal.aborted) return;
      const again = button("Try again", "rescan", () => search(next));
      const title = FAILURES[error.kind] ?? "That search did not work";
      showInstead(blank("warning", title, capitalized(error.message), again));
    }
  }

  // The query as the server saw it, for formats that the browser cannot show.
  const preview = async () => found?.length && (await explanation(found[0].id)).query.picture;

  leaving.addEventListener("abort", () => asking?.abort());
  return { element, search, showInstead, preview };
}
