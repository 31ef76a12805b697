// The library's status, polled once for every part of the page that follows it.

import { get } from "./api.js";
import { isWithin, nameAmong } from "./paths.js";

const BUSY_PAUSE = 700;
const IDLE_PAUSE = 3000;
const LONGEST_RETRY_PAUSE = 30_000;
const followers = new Set();
let timer;
let latest;
let retries = { count: 0, last: 0 };

// `status` is the last one that the server gave; `trouble` says why it gives none now.
export const library = { status: null, trouble: null };

export const isActive = (job) => job.state === "planning" || job.state === "running";

export const QUEUES = { query: "searches", index: "indexing" };
export const PASSES = ["index", "parts", "describe", "text"];

// The passes at work. A watcher's rescan counts only once it has found something.
export function indexingJobs(status) {
  return status.jobs.filter(
    (job) => PASSES.includes(job.kind) && isActive(job) && (job.files || !job.watched),
  );
}

export const offlineFolders = (status) => status.folders.flatMap(({ offline }) => offline);
export const pausedFolders = ({ folders }) => folders.filter(({ paused }) => paused).map(({ path }) => path);
export const isOffline = (path) => offlineFolders(library.status).some((folder) => isWithin(path, folder));
export const isUpload = (path) => Boolean(library.status.uploads) && isWithin(path, library.status.uploads);

// A folder's name, lengthened if another of the library's folders has the same.
export function folderName(path) {
  const others = library.status.folders.map((folder) => folder.path);
  return nameAmong(path, others);
}

export function follow(follower, signal) {
  if (signal?.aborted) return;
  followers.add(follower);
  signal?.addEventListener("abort", () => followers.delete(follower));
  follower(library.status);
}

// Calls `retry` once, when the server answers again, or for a refusal when the library has changed.
// Failures in a row lengthen the pause.
export function retryLater(error, signal, retry) {
  const count = Date.now() - retries.last < LONGEST_RETRY_PAUSE / 2 ? retries.count + 1 : 0;
  const due = Date.now() + Math.min(LONGEST_RETRY_PAUSE, 1000 * 2 ** count);
  const [edition, waiting] = [library.status?.edition, new AbortController()];
  const check = (status) => {
    if (library.trouble || Date.now() < due || !(error.passing || status.edition !== edition)) return;
    waiting.abort();
    retries = { count, last: Date.now() };
    retry();
  };
  follow(check, AbortSignal.any([signal, waiting.signal]));
}

function take(news) {
  Object.assign(library, news);
  clearTimeout(timer);
  const pause = library.status?.jobs.some(isActive) ? BUSY_PAUSE : IDLE_PAUSE;
  if (!document.hidden) timer = setTimeout(refresh, pause);
  for (const follower of [...followers]) follower(library.status);
}

// Resolves once the status is at least as new as this call.
export function refresh() {
  const asking = get("status", { most_failed: 0 })
    .then(
      (status) => ({ status, trouble: null }),
      (error) => ({ trouble: error.message }),
    )
    .then((news) => (asking === latest ? take(news) : latest));
  return (latest = asking);
}

document.addEventListener("visibilitychange", () => document.hidden || refresh());
