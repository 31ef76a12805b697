// Files that failed, are incomplete or were passed over: a row for each reason, and its list.

import { get } from "../api.js";
import { blank, breakable, button, fill, h, icon, titled } from "../dom.js";
import { capitalized, counted, number } from "../format.js";
import { showMoreButton } from "../paging.js";
import { openSheet } from "../parts/dialog.js";
import { failure } from "../parts/messages.js";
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
    const more = list.children.length < total && showMoreButton(append);
    fill(end, more, footnote && h("p.muted", footnote));
  }

  function fail(error) {
    fill(end, failure(error.message));
    retryLater(error, closed, () => append().catch(fail));
  }

  await append().catch(fail);
}

function reasonRow(shape, title, detail, fetchPage, footnote) {
  const words = titled("p.path", capitalized(title), detail);
  const show = button("Show", null, () => openList(title, fetchPage, footnote), ".quiet");
  return h("li", { "data-key": title }, icon(shape), words, show);
}

function failedRow({ reason, count }) {
  const fetchPage = (paging, signal) => get("files/failed", { reason, ...paging }, signal);
  return reasonRow("warning", reason, `${counted(count, "file")} not indexed`, fetchPage);
}

function incompleteRow(count) {
  const fetchPage = (paging, signal) => get("files/incomplete", paging, signal);
  return reasonRow("info", "Incomplete files", `${counted(count, "file")} indexed in part`, fetchPage);
}

export function problemRows({ failed_groups, incomplete_count, text_failed }) {
  const unread = h("p.grow", `The text of ${counted(text_failed, "file")} could not be read`);
  return [
    ...failed_groups.map(failedRow),
    incomplete_count && incompleteRow(incomplete_count),
    text_failed && h("li", { "data-key": "text" }, icon("info"), unread),
  ].filter(Boolean);
}

export function skippedRows({ skipped }) {
  return skipped.map(({ description, count, paths }) => {
    const listed = async () => ({ total: paths.length, files: paths.map((path) => ({ path })) });
    const footnote = count > paths.length && `These are the first ${paths.length} of ${number(count)}.`;
    return reasonRow("minus", description, `${number(count)} passed over`, listed, footnote);
  });
}
