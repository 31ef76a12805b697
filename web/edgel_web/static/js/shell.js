// What surrounds every view: the rail, the search box, indexing's progress, and notices.

import { action, ignoreDoubleClicks, tellUncaughtErrors } from "./action.js";
import { addressOf } from "./address.js";
import { post } from "./api.js";
import { config } from "./config.js";
import { button, h, linkButton, notice } from "./dom.js";
import { counted } from "./format.js";
import { acceptDropsAndPastes } from "./intake.js";
import { amountOf, failedPass, fractionOf, resumeButton, titleOf } from "./parts/jobs.js";
import { searchBox } from "./parts/search-box.js";
import { patch } from "./patch.js";
import { folderName, follow, indexingJobs, library, offlineFolders, PASSES, QUEUES } from "./status.js";

const NO_DOWNLOAD = "A model could not be downloaded.";

// The whole message is long, and stays with its job in Library.
const isFailedDownload = (message) => message.includes("Cannot download");
const details = () => linkButton("Details", null, "#/library", ".quiet");

// One line for each pass: that of its oldest job, which is the one at work.
function showActivity(status) {
  const byKind = Map.groupBy(status ? indexingJobs(status) : [], ({ kind }) => kind);
  const jobs = PASSES.map((kind) => byKind.get(kind)?.at(-1)).filter(Boolean);
  const line = (job) =>
    h("span", { "data-key": job.kind }, h("span.clipped", titleOf(job)), h("span.amount", amountOf(job)), [
      h("progress", { value: fractionOf(job), "aria-label": titleOf(job) }),
    ]);
  const light = document.getElementById("activity");
  light.hidden = !jobs.length;
  patch(light, jobs.map(line));
}

function workerNotice(status) {
  const idle = Object.keys(QUEUES).filter(
    (queue) => !status.workers.some(({ queues }) => queues.includes(queue)),
  );
  const work = idle.map((queue) => QUEUES[queue]).join(" or ");
  return work && notice(`No worker is there for ${work}. Whoever runs this server must start one.`, ".bad");
}

function offlineNotice(status) {
  const absent = offlineFolders(status);
  if (!absent.length) return null;
  const empty = status.folders.flatMap((folder) => folder.empty).length;
  const state = empty === absent.length ? "empty" : empty ? "offline or empty" : "offline";
  const others = absent.length > 1 ? ` and ${counted(absent.length - 1, "other folder")} are` : " is";
  const text = `${folderName(absent[0])}${others} ${state}. The pictures can still be found, but their files cannot be opened.`;
  return notice(text, ".warn", details());
}

function modelNotice(status) {
  if (!status.without_model || indexingJobs(status).length) return null;
  const which =
    status.without_model === status.images
      ? "The library was"
      : `${counted(status.without_model, "picture")} got`;
  const fillIn = button(
    "Index with the model",
    null,
    action(() => post("folders/rescan", { model: true })),
    ".quiet",
  );
  const failed = status.jobs.find(({ kind }) => kind === "index")?.notes.some(isFailedDownload);
  const text = `${which} indexed without the model, and can be matched by edges and color alone.`;
  const remedy = !config.readOnly && fillIn;
  return failed ? notice(`${text} ${NO_DOWNLOAD}`, ".warn", details(), remedy) : notice(text, "", remedy);
}

function failureNotice(status) {
  const job = failedPass(status);
  if (!job) return null;
  const cause = isFailedDownload(job.error) ? NO_DOWNLOAD : job.error;
  return notice(`${titleOf(job)} failed. ${cause}`, ".warn", details(), resumeButton(job));
}

function noticesOf(status, view) {
  if (library.trouble) return notice(library.trouble, ".bad");
  if (status.problem) return notice(`Searching and indexing are paused. ${status.problem}`, ".bad");
  const toldInLibrary = view !== "library" && [offlineNotice(status), failureNotice(status)];
  return [workerNotice(status), toldInLibrary, modelNotice(status)];
}

// Browsers do not ask again for pictures that failed to load while the server was away.
function reloadPicturesOnRecovery() {
  let wasAway = false;
  follow(() => {
    const shown = wasAway && !library.trouble ? [...document.images] : [];
    for (const image of shown) if (image.src && image.complete && !image.naturalWidth) image.src += "";
    wasAway = Boolean(library.trouble);
  });
}

export function startShell() {
  const box = searchBox();
  let shownView;
  const showNotices = () => patch(document.getElementById("notices"), noticesOf(library.status, shownView));

  function show(view, params) {
    shownView = view;
    for (const link of document.querySelectorAll(".rail a")) {
      link.ariaCurrent = link.dataset.view === view ? "page" : null;
    }
    if (view === "duplicates") {
      // A long search is found again by its folder and its section.
      const link = document.querySelector(".rail [data-view=duplicates]");
      link.href = addressOf(view, { in: params.in, section: params.section });
    }
    box.show(view === "search" ? params : {});
    showNotices();
  }

  ignoreDoubleClicks();
  tellUncaughtErrors();
  reloadPicturesOnRecovery();
  acceptDropsAndPastes();
  follow(showActivity);
  follow(showNotices);
  return { show };
}
