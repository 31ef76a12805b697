// What surrounds every view: the rail, the search box, indexing's progress, and notices.

import { ignoreDoubleClicks, tellUncaughtErrors, writeButton } from "./action.js";
import { addressOf } from "./address.js";
import { h, linkButton, notice } from "./dom.js";
import { counted } from "./format.js";
import { acceptDropsAndPastes } from "./intake.js";
import { rescan } from "./library/folders.js";
import { amountOf, failedPass, progressBar, resumeButton, titleOf } from "./parts/jobs.js";
import { searchBox } from "./parts/search-box.js";
import { patch } from "./patch.js";
import { folderName, follow, indexingJobs, library, offlineFolders, PASSES, QUEUES } from "./status.js";

const NO_DOWNLOAD = "A model could not be downloaded.";

// The whole message is long, and stays with its job in Library.
const isFailedDownload = (message) => message.includes("Cannot download");
const details = () => linkButton("Details", null, "#/library", ".quiet");

function activityLine(job) {
  const words = [h("span.clipped", titleOf(job)), h("span.amount", amountOf(job))];
  return h("span", { "data-key": job.kind }, words, progressBar(job, titleOf(job)));
}

// One line for each pass: that of its oldest job, which is the one at work.
function showActivity(status) {
  const byKind = Map.groupBy(status ? indexingJobs(status) : [], ({ kind }) => kind);
  const jobs = PASSES.map((kind) => byKind.get(kind)?.at(-1)).filter(Boolean);
  const light = document.getElementById("activity");
  light.hidden = !jobs.length;
  patch(light, jobs.map(activityLine));
}

function workerNotice(status) {
  const served = status.workers.flatMap(({ queues }) => queues);
  const idle = Object.keys(QUEUES).filter((queue) => !served.includes(queue));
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
  const { without_model, images } = status;
  if (!without_model || indexingJobs(status).length) return null;
  const which = without_model === images ? "The library was" : `${counted(without_model, "picture")} got`;
  const failed = status.jobs.find(({ kind }) => kind === "index")?.notes.some(isFailedDownload);
  const text = `${which} indexed without the model, and can be matched by edges and color alone.`;
  const remedy = writeButton("Index with the model", null, () => rescan({ model: true }));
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
