// An indexing job's progress, or its outcome.

import { post } from "../api.js";
import { button, h, icon } from "../dom.js";
import { isActive } from "../status.js";
import { action } from "../toast.js";
import { capitalized, duration, moment, nameOf, number } from "../words.js";

const COUNTS = ["added", "changed", "moved", "removed", "failed", "unchanged"];
const SHAPES = { done: "check", failed: "warning", cancelled: "close" };

export function isWorthShowing(job) {
  return !job.watched || job.counts.removed > 0 || job.counts.moved > 0 || job.files > 0 || job.state === "failed";
}

function progressOf(job, interrupted) {
  if (interrupted) return "Interrupted. It goes on as soon as a worker is there.";
  if (job.state === "planning") return "Looking for pictures";
  const done = `${number(job.files_done)} of ${number(job.files)} files`;
  const rate = job.files_done / (Date.now() / 1000 - job.started);
  if (!(rate > 0)) return done;
  return `${done} · ${rate.toFixed(0)} a second · ${duration((job.files - job.files_done) / rate)} left`;
}

function outcomeOf(job) {
  const counts = COUNTS.filter((name) => job.counts[name]);
  const found = counts.map((name) => `${number(job.counts[name])} ${name}`).join(", ");
  const parts = [capitalized(job.state), found, moment(job.finished * 1000)];
  return parts.filter(Boolean).join(" · ");
}

export function jobRow(job, status) {
  const active = isActive(job);
  const cancel = button("Cancel", null, action(() => post(`jobs/${job.id}/cancel`)), ".quiet");
  const value = job.files ? job.files_done / job.files : null;
  const interrupted = status.interrupted.includes(job.id);
  return h(
    `li.job.${job.state}`,
    { "data-job": job.id },
    icon(active ? "rescan" : SHAPES[job.state]),
    h(
      ".grow",
      null,
      h("b.path", null, job.roots.map(({ path }) => nameOf(path)).join(", ")),
      active && h("progress", { value, "aria-label": "Progress" }),
      h("p.muted", null, active ? progressOf(job, interrupted) : outcomeOf(job)),
      [job.error, ...job.notes].map((text) => text && h("p.remark", null, text)),
    ),
    active && cancel,
  );
}
