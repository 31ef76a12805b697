// Folders, jobs, files that need attention, and workers, all live.

import { writeButton } from "../action.js";
import { config } from "../config.js";
import { button, h, heading, titled } from "../dom.js";
import { counted, number, sentences } from "../format.js";
import { chooseAdditions } from "../intake.js";
import { problemRows, skippedRows } from "../library/files.js";
import { folderRow, rescan } from "../library/folders.js";
import { addFolder } from "../parts/chooser.js";
import { jobRow } from "../parts/jobs.js";
import { patch } from "../patch.js";
import { follow, isActive, PASSES, QUEUES } from "../status.js";

const ENDED_JOBS_SHOWN = 6;

// Most rescans by the watcher find nothing, and a result is shown in its own view.
function isWorthShowing(job) {
  if (job.state === "failed") return true;
  if (job.kind === "groups") return isActive(job);
  if (job.watched) return job.files > 0 || job.counts.removed > 0 || job.counts.moved > 0;
  if (job.kind === "index" || job.kind === "forget") return true;
  return job.state !== "done" || (PASSES.includes(job.kind) && job.files > 0);
}

function workerRow({ name, queues, processes }) {
  const detail = `${queues.map((queue) => QUEUES[queue]).join(" and ")} · ${counted(processes, "process", "processes")}`;
  return h("li", h("span.alive"), titled("b.path", name, detail));
}

function card(title, rows, none, ...tools) {
  const header = h("header", h("h2.grow", title), tools);
  const body = rows.length ? h("ul.rows", rows) : h("p.muted", none);
  return h("section.card", { "aria-label": title }, header, body);
}

const rescanButton = (label, asked) => writeButton(label, "rescan", () => rescan(asked));

function fileCards(status) {
  const folders = status.folders.map((folder) => folderRow(folder, status));
  const retry = status.failed_count + status.text_failed > 0 && rescanButton("Retry", { retry_failed: true });
  return [
    card("Folders", folders, "None yet.", folders.length > 0 && rescanButton("Rescan all", {})),
    card("Problem files", problemRows(status), "Every file could be read.", retry),
    status.skipped.length > 0 && card("Passed over", skippedRows(status)),
  ];
}

function workCards(status) {
  const jobs = status.jobs.filter(isWorthShowing);
  const ended = jobs.filter((job) => !isActive(job)).slice(0, ENDED_JOBS_SHOWN);
  const rows = [...jobs.filter(isActive), ...ended].map((job) => jobRow(job, status));
  const depthOf = ([queue, count]) => `${number(count)} for ${QUEUES[queue]}`;
  const depths = Object.entries(status.waiting).map(depthOf);
  const where = status.runner === "local" ? "This machine" : `Waiting: ${depths.join(", ") || "unknown"}`;
  return [
    card("Jobs", rows, "None yet."),
    card("Workers", status.workers.map(workerRow), "None is running.", h("span.muted", where)),
  ];
}

function totals({ images, folders, without_words, without_text }) {
  const covered = (lacking) => (lacking ? number(images - lacking) : "all");
  return sentences(
    `${counted(images, "picture")} in ${counted(folders.length, "folder")}.`,
    without_words < images && `Searchable by words: ${covered(without_words)}.`,
    without_words < images && without_text < images && `Read for text: ${covered(without_text)}.`,
  );
}

function page(status) {
  const link = (href, text) => h("a", { href }, text);
  const tools = [
    button("Upload", "upload", chooseAdditions),
    button("Add folder", "plus", addFolder, ".primary"),
  ];
  return h(
    ".library",
    heading("Library", totals(status), !config.readOnly && tools),
    h(".columns", h(".stack", fileCards(status)), h(".stack", workCards(status))),
    h("p.muted", link("docs", "API reference"), " · ", link("plain", "Plain page, without JavaScript")),
  );
}

export function libraryView(root) {
  return (_, signal) => follow((status) => patch(root, page(status)), signal);
}
