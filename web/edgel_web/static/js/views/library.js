// Folders, jobs, failed files and workers, all live.

import { addressOf } from "../address.js";
import { finished, post } from "../api.js";
import { button, fill, h, heading, icon, iconButton } from "../dom.js";
import { chooseAdditions } from "../intake.js";
import { addFolder } from "../parts/chooser.js";
import { confirmThen } from "../parts/dialog.js";
import { isWorthShowing, jobRow } from "../parts/jobs.js";
import { follow, isActive } from "../status.js";
import { action, toast } from "../toast.js";
import { counted, nameOf, number } from "../words.js";

const ENDED_JOBS_SHOWN = 5;

const rescan = (asked) => action(() => post("folders/rescan", asked));

function forget({ path, images }) {
  const text = `${counted(images, "picture")} will leave the library. No file is touched.`;
  const work = action(async () => {
    await finished("folders/forget", { path });
    toast(`Forgot ${nameOf(path)}.`);
  });
  confirmThen(`Forget ${nameOf(path)}?`, text, "Forget", work);
}

function folderRow(folder) {
  const { path, images, offline, exclude } = folder;
  return h(
    "li",
    { "data-path": path },
    icon("folder"),
    h(
      ".grow",
      null,
      h("a.path", { href: addressOf("", { folder: path }) }, h("b", null, nameOf(path))),
      h("p.muted.path", null, `${counted(images, "picture")} · ${path}`),
      exclude.length > 0 && h("p.muted.path", null, `Without ${exclude.join(", ")}`),
      offline.map((lost) => h("p.remark.path", null, `Offline, with its pictures kept: ${lost}`)),
    ),
    iconButton(`Rescan ${nameOf(path)}`, "rescan", rescan({ paths: [path] })),
    iconButton(`Forget ${nameOf(path)}`, "trash", () => forget(folder)),
  );
}

function failureRow({ path, reason }) {
  const words = h(".grow", null, h("p.path", null, path), h("p.remark", null, reason));
  return h("li", null, icon("warning"), words);
}

function workerRow({ name, queues, processes }) {
  const detail = `${queues.join(" and ")} · ${processes} process${processes === 1 ? "" : "es"}`;
  const words = h(".grow", null, h("b.path", null, name), h("p.muted", null, detail));
  return h("li", null, h("span.alive"), words);
}

// Changes only what differs, so that focus and clicks survive each update.
function patch(old, next) {
  if (old.isEqualNode(next)) return;
  const alike = old.nodeType === Node.ELEMENT_NODE && old.cloneNode().isEqualNode(next.cloneNode());
  if (!alike || old.childNodes.length !== next.childNodes.length) return old.replaceWith(next);
  [...next.childNodes].forEach((child, i) => patch(old.childNodes[i], child));
}

function card(title, rows, none, ...tools) {
  const header = h("header", null, h("h2.grow", null, title), tools);
  const body = rows.length ? h("ul.rows", null, rows) : h("p.muted", null, none);
  return h("section.card", { "aria-label": title }, header, body);
}

function cards(status) {
  const { folders, failed, failed_count, workers, waiting } = status;
  const jobs = status.jobs.filter(isWorthShowing);
  const listed = [...jobs.filter(isActive), ...jobs.filter((job) => !isActive(job)).slice(0, ENDED_JOBS_SHOWN)];
  const unlisted = failed_count - failed.length;
  const rest = unlisted ? [h("li.muted", null, `And ${number(unlisted)} more: see edgel status.`)] : [];
  const retry = button("Retry", "rescan", rescan({ retry_failed: true }), ".quiet");
  const depths = Object.entries(waiting).map(([queue, count]) => `${number(count)} ${queue}`);
  const crew = status.runner === "local" ? "This machine" : `Waiting: ${depths.join(", ") || "unknown"}`;
  return [
    [
      card("Folders", folders.map(folderRow), "None yet.", [
        folders.length > 0 && button("Rescan all", "rescan", rescan({}), ".quiet"),
      ]),
      card("Failed files", [...failed.map(failureRow), ...rest], "Every file could be read.", [
        failed_count > 0 && [h("span.count", null, number(failed_count)), retry],
      ]),
    ],
    [
      card("Jobs", listed.map((job) => jobRow(job, status)), "None yet."),
      card("Workers", workers.map(workerRow), "None is running.", h("span.muted", null, crew)),
    ],
  ].map((column) => h(".stack", null, column));
}

function page(status) {
  const detail = `${counted(status.images, "picture")} in ${counted(status.folders.length, "folder")}.`;
  return h(
    ".library",
    null,
    heading(
      "Library",
      detail,
      button("Upload", "upload", chooseAdditions),
      button("Add folder", "plus", addFolder, ".primary"),
    ),
    h(".columns", null, cards(status)),
    h("p.muted", null, h("a", { href: "docs" }, "API reference"), " · ", [
      h("a", { href: "plain" }, "Plain page, without JavaScript"),
    ]),
  );
}

export async function showLibrary(root, _, signal) {
  follow((status) => (root.firstChild ? patch(root.firstChild, page(status)) : fill(root, page(status))), signal);
}
