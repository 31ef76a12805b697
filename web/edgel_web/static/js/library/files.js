// Files that failed, are incomplete or were passed over: a row for each reason, and its list.

import { action } from "../action.js";
import { get } from "../api.js";
import { blank, breakable, button, fill, h, icon } from "../dom.js";
import { capitalized, counted, number } from "../format.js";
import { openSheet } from "../parts/dialog.js";
import { retryLater } from "../status.js";

const PAGE = 200;

function fileRow({ path, reason }, title) {
  const why = reason !== title && reason && h("p.remark", reason);
  return h("li", h(".grow", h("p.path", breakable(path)), why));
}

// `fetchPage({ offset, limit }, signal)` gives `{ total, files }`.
async function openList(title, fetchPage, footnote) {
  const [list, end] = [h("ul.rows.long"), h("div", blank(null, "Listing files"))];
  const { closed } = openSheet("files", capitalized(title), list, end);

  async function append() {
    const { total, files } = await fetchPage({ offset: list.children.length, limit: PAGE }, closed);
    list.append(...files.map((file) => fileRow(file, title)));
    const more = list.children.length < total && h(".centred", button("Show more", null, action(append)));
    fill(end, more, footnote && h("p.muted", footnote));
  }

  function fail(error) {
    fill(end, blank("warning", "That did not work", error.message));
    retryLater(error, closed, () => append().catch(fail));
  }

  await append().catch(fail);
}

function reasonRow(shape, title, detail, fetchPage, footnote) {
  const words = h(".grow", h("p.path", capitalized(title)), h("p.muted", detail));
  const show = button("Show", null, () => openList(title, fetchPage, footnote), ".quiet");
  return h("li", { "data-key": title }, icon(shape), words, show);
}

export function problemRows({ failed_groups, incomplete_count, text_failed }) {
  const failed = ({ reason, count }) =>
    reasonRow("warning", reason, `${counted(count, "file")} not indexed`, (paging, signal) =>
      get("files/failed", { reason, ...paging }, signal),
    );
  const incomplete = () =>
    reasonRow(
      "info",
      "Incomplete files",
      `${counted(incomplete_count, "file")} indexed in part`,
      (paging, signal) => get("files/incomplete", paging, signal),
    );
  const unread = h("li", { "data-key": "text" }, icon("info"), [
    h("p.grow", `The text of ${counted(text_failed, "file")} could not be read`),
  ]);
  return [...failed_groups.map(failed), incomplete_count && incomplete(), text_failed && unread].filter(
    Boolean,
  );
}

export function skippedRows({ skipped }) {
  return skipped.map(({ description, count, paths }) => {
    const listed = async () => ({ total: paths.length, files: paths.map((path) => ({ path })) });
    const footnote = count > paths.length && `These are the first ${paths.length} of ${number(count)}.`;
    return reasonRow("minus", description, `${number(count)} passed over`, listed, footnote);
  });
}
