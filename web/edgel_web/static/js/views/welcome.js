// The first run: three ways to get pictures into an empty library.

import { action, writeButton } from "../action.js";
import { post } from "../api.js";
import { config } from "../config.js";
import { blank, h, icon, linkButton, notice } from "../dom.js";
import { counted } from "../format.js";
import { chooseAdditions } from "../intake.js";
import { rescan } from "../library/folders.js";
import { addFolder } from "../parts/chooser.js";
import { jobRow } from "../parts/jobs.js";
import { folderName, indexingJobs, isUpload, pausedFolders } from "../status.js";

const addSamples = action(() => post("pictures/samples"));

function way(shape, title, text, onclick) {
  const words = h("span", h("b", title), h("span.muted", text));
  return h("button.way", { onclick }, h(".emblem", icon(shape)), words);
}

export function pausedNotice(status) {
  const paths = pausedFolders(status);
  if (!paths.length) return null;
  const resume = writeButton("Resume", "resume", () => rescan({ paths }));
  const names = paths.map(folderName).join(", ");
  return notice(`Indexing of ${names} was stopped before its end.`, ".warn", resume);
}

function outcome({ folders, failed_count, jobs }) {
  if (!failed_count && folders.every(({ path }) => isUpload(path))) return null;
  const error = jobs.find(({ kind }) => kind === "index")?.error;
  const unread = failed_count && `${counted(failed_count, "file")} could not be read.`;
  const details = linkButton("See the library", null, "#/library", ".quiet");
  return notice(error || unread || "No pictures were found in the folders so far.", ".warn", details);
}

export function welcome(status) {
  const jobs = indexingJobs(status).map((job) => jobRow(job, status));
  if (jobs.length) {
    const reading = blank("pictures", "Reading your pictures", "They appear here as they are indexed.");
    return h(".starting", { "data-key": "starting" }, reading, h("ul.card.rows", jobs));
  }
  if (config.readOnly) return blank("pictures", "The library has no pictures yet");
  return h(
    ".welcome",
    h("img", { src: "static/logo.svg", alt: "", width: 64, height: 64 }),
    h("h1", "Find any picture you have"),
    h("p.muted", [
      "Search photos, videos and PDFs by words, by a photo or a part of one, or by a sketch. ",
      "Your pictures stay on this server, and are never changed.",
    ]),
    pausedNotice(status) ?? outcome(status),
    h(
      ".ways",
      way("folder", "Choose a folder", "Index pictures where they are.", addFolder),
      way("upload", "Upload pictures", "Pick files, or drop a folder here.", chooseAdditions),
      way("sparkle", "Try with sample pictures", "A few dozen drawn ones.", addSamples),
    ),
  );
}
