// A job's progress, or its outcome.

import { writeButton } from "../action.js";
import { post } from "../api.js";
import { h, icon } from "../dom.js";
import { bytes, dotted, duration, moment, number } from "../format.js";
import { folderName, isActive } from "../status.js";
import { plainly } from "./messages.js";

const COUNTS = ["added", "changed", "moved", "removed", "failed", "unchanged"];
const OUTCOMES = { done: ["check", "Done"], failed: ["warning", "Failed"], cancelled: ["stop", "Stopped"] };
const TITLES = {
  index: "Indexing",
  parts: "Reading videos and documents",
  describe: "Indexing for words",
  text: "Reading text",
  duplicates: "Finding duplicates",
  groups: "Sorting into groups",
  forget: "Forgetting",
};

const downloads = (job) => isActive(job) && job.download_bytes > job.download_bytes_done;

export const titleOf = (job) => (downloads(job) ? "Downloading a model" : TITLES[job.kind]);

function fractionOf(job) {
  if (downloads(job)) return job.download_bytes_done / job.download_bytes;
  return job.files ? job.files_done / job.files : null;
}

export const progressBar = (job, label = "Progress") =>
  h("progress", { value: fractionOf(job), "aria-label": label });

export function amountOf(job) {
  if (downloads(job)) return `${bytes(job.download_bytes_done)} of ${bytes(job.download_bytes)}`;
  return job.files ? `${number(job.files_done)} of ${number(job.files)}` : "";
}

export function progressOf(job, status) {
  if (status.interrupted.includes(job.id)) return "Interrupted. It goes on as soon as a worker is there.";
  if (!amountOf(job)) return job.kind === "index" ? "Looking for pictures" : "Getting ready";
  const rate = job.files_done / (Date.now() / 1000 - job.started);
  // Other kinds are planned in rounds, so their totals grow.
  const steady = job.roots.length > 0 && !downloads(job) && rate > 0;
  return dotted(amountOf(job), steady && `about ${duration((job.files - job.files_done) / rate)} left`);
}

function outcomeOf(job) {
  const countOf = (name) => `${number(job.counts[name])} ${name}`;
  const counts = COUNTS.filter((name) => job.counts[name]).map(countOf);
  const reached = job.state === "cancelled" && amountOf(job) ? ` at ${amountOf(job)}` : "";
  return dotted(OUTCOMES[job.state][1] + reached, counts.join(", "), moment(job.finished * 1000));
}

export const stopButton = (job, kind) =>
  writeButton("Stop", "stop", () => post(`jobs/${job.id}/cancel`), kind);

// A later job of its kind on the same folders has taken a stopped job's place.
function canResume(job, status) {
  const subject = ({ kind, roots, request }) =>
    JSON.stringify([kind, roots.length ? roots.map(({ path }) => path) : request]);
  const known = job.roots.every(({ path }) => status.folders.some((folder) => folder.path === path));
  const replaced = status.jobs.some((other) => other.id > job.id && subject(other) === subject(job));
  return job.state !== "done" && known && !replaced;
}

export function resumeButton(job) {
  const label = job.state === "failed" ? "Try again" : "Resume";
  return writeButton(label, "resume", () => post(`jobs/${job.id}/resume`));
}

// The job of a later pass that failed, as when its model cannot be downloaded, and is still wanted.
export function failedPass(status) {
  const options = { parts: "images", describe: "words", text: "ocr" };
  const wants = (folder, { kind, roots }) =>
    folder.images && folder[options[kind]] && roots.some(({ path }) => path === folder.path);
  return Object.keys(options)
    .map((pass) => status.jobs.find(({ kind }) => kind === pass))
    .find((job) => job?.state === "failed" && status.folders.some((folder) => wants(folder, job)));
}

export function jobRow(job, status) {
  const active = isActive(job);
  const folders = job.roots.map(({ path }) => path).concat(job.request.folders ?? job.request.folder ?? []);
  return h(
    `li.job.${job.state}`,
    { "data-key": job.id, "data-kind": job.kind },
    icon(active ? "rescan" : OUTCOMES[job.state][0]),
    h(
      ".grow",
      h("p.path", h("b", titleOf(job)), " ", h("span.muted", folders.map(folderName).join(", "))),
      active && progressBar(job),
      h("p.muted", active ? progressOf(job, status) : outcomeOf(job)),
      [job.error, ...job.notes].map((text) => text && h("p.remark", plainly(text))),
    ),
    active ? stopButton(job) : canResume(job, status) && resumeButton(job),
  );
}
