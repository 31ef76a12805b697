// The first run: three ways to get pictures into an empty library.

import { post } from "../api.js";
import { blank, h, icon } from "../dom.js";
import { chooseAdditions } from "../intake.js";
import { addFolder } from "../parts/chooser.js";
import { isActive } from "../status.js";
import { action } from "../toast.js";
import { counted } from "../words.js";

const addSamples = action(() => post("pictures/samples"));

function way(shape, title, text, onclick) {
  const words = h("span", null, h("b", null, title), h("span.muted", null, text));
  return h("button.way", { type: "button", onclick }, h(".emblem", null, icon(shape)), words);
}

function outcome({ folders, failed_count, jobs }) {
  if (!folders.length) return null;
  if (jobs[0]?.error) return jobs[0].error;
  if (failed_count) return `${counted(failed_count, "file")} could not be read.`;
  return "No pictures were found in the folders so far.";
}

export function welcome(status) {
  if (status.jobs.some((job) => isActive(job) && (job.files || !job.watched))) {
    const wait = "They appear here as they are indexed. The first run also fetches the model.";
    return blank(null, "Reading your pictures", wait);
  }
  const note = outcome(status);
  return h(
    ".welcome",
    null,
    h("img", { src: "static/logo.svg", alt: "", width: 64, height: 64 }),
    h("h1", null, "Find any picture with another"),
    h("p.muted", null, [
      "Search by a photo, a part of one, or a sketch. ",
      "Your pictures stay on this server, and are never changed.",
    ]),
    note && h("p.notice.warn", null, note, h("a", { href: "#/library" }, "See the library")),
    h(
      ".ways",
      null,
      way("folder", "Choose a folder", "Index pictures where they are.", addFolder),
      way("upload", "Upload pictures", "Pick files, or drop them here.", chooseAdditions),
      way("sparkle", "Try with sample pictures", "A few dozen drawn ones.", addSamples),
    ),
  );
}
