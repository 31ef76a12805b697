// The job behind a view of the whole library: finding its last result, starting, stopping, resuming.

import { writeButton } from "../action.js";
import { get, post } from "../api.js";
import { config } from "../config.js";
import { blank, notice } from "../dom.js";
import { showAgain } from "../history.js";
import { patch } from "../patch.js";
import { isActive, library, refresh } from "../status.js";
import { progressBar, progressOf, stopButton } from "./jobs.js";
import { failure, plainly } from "./messages.js";

// Past this many pictures a job takes long enough for the user to be asked first.
const MOST_PICTURES_UNASKED = 5000;

// A request that follows another within this time, as from a number's arrow, takes its place.
const SETTLING_PAUSE = 350;

// A job that the command began with other filters has another result.
function latestJob(kind, request) {
  const isSet = (value) => value != null && value !== false && value.length !== 0;
  const setFields = ({ matchers, ...fields }) => Object.entries(fields).filter(([, value]) => isSet(value));
  const asked = (fields) => JSON.stringify(setFields(fields).sort());
  return library.status.jobs.find((job) => job.kind === kind && asked(job.request) === asked(request));
}

// `kind` names the job and its route. `body` shows the job until it is done.
// With `stopsFormer`, a new request cancels the job of the one before.
export function resultJob(kind, body, { stopsFormer = false } = {}) {
  let followed = {};
  // The jobs that a new request cancelled. The user did not stop them, so they start again.
  const superseded = new Set();
  let hasAsked = false;
  let finding = Promise.resolve();

  const start = (request) => post(kind, request);

  // A button that puts the job which `work` gives in the place of the followed one.
  function restart(label, shape, work, look) {
    const replaced = followed;
    const replace = async () => {
      replaced.job = await work();
      if (replaced === followed && body.isConnected) showAgain();
    };
    return writeButton(label, shape, replace, look);
  }

  async function find(request) {
    if (library.status.images > MOST_PICTURES_UNASKED || config.readOnly) {
      await refresh();
      return latestJob(kind, request);
    }
    const latest = latestJob(kind, request);
    const mayGoOn = latest && latest.state !== "done" && !superseded.has(latest.id);
    const now = mayGoOn && (await get(`jobs/${latest.id}`));
    // A stopped job stays stopped. For a finished one, the server knows whether it still holds.
    return now && now.state !== "done" && now.state !== "failed" ? now : start(request);
  }

  async function stopFormer(job) {
    if (!stopsFormer || config.readOnly || !job || !isActive(job)) return;
    if (!isActive(await get(`jobs/${job.id}`))) return;
    superseded.add(job.id);
    await post(`jobs/${job.id}/cancel`);
  }

  function showProgress(job, words) {
    const text = `${progressOf(job, library.status)}. It goes on if you leave.`;
    const progress = blank(null, words.working, text, stopButton(job, ""));
    progress.lastChild.before(progressBar(job));
    patch(body, progress);
  }

  function invitation(request, words) {
    const text = config.readOnly ? "Nobody has run this yet, and this sign-in cannot start it." : words.takes;
    const begin = restart("Start", null, () => start(request), ".primary");
    return blank(kind, words.invitation, text, begin);
  }

  function unfinished(job) {
    const resume = (label) => restart(label, "resume", () => post(`jobs/${job.id}/resume`), ".primary");
    if (job.state === "failed") return failure(job.error, resume("Try again"));
    return blank("stop", "Stopped", "What was done so far is kept.", resume("Resume"));
  }

  // Gives the finished job, or null if there is none and `body` says why.
  // `words` holds the texts `working`, `invitation` and `takes`.
  async function finished(request, words, signal) {
    const key = JSON.stringify(request);
    if (followed.key !== key) {
      followed = {};
      patch(body, blank(null, words.working));
      if (stopsFormer && hasAsked) await new Promise((resolve) => setTimeout(resolve, SETTLING_PAUSE));
      signal.throwIfAborted();
      hasAsked = true;
      // One at a time, so that a job whose request was overtaken is still known, and is cancelled.
      finding = finding.then(stopFormer, () => {}).then(() => (signal.aborted ? null : find(request)));
      const job = await finding;
      signal.throwIfAborted();
      followed = { key, job };
    }
    while (followed.job && isActive(followed.job)) {
      showProgress(followed.job, words);
      followed.job = await get(`jobs/${followed.job.id}`, { wait: 1 }, signal);
    }
    if (followed.job?.state === "done") return followed.job;
    patch(body, followed.job ? unfinished(followed.job) : invitation(request, words));
    return null;
  }

  // The notes of a result, and a way to work it out anew if it may be out of date.
  function notices(job, request, { notes, complete = true }) {
    const outdated = job.edition !== library.status.edition;
    const texts =
      outdated && complete ? ["The library has changed since this was worked out.", ...notes] : notes;
    const again = (outdated || !complete) && restart("Update", "rescan", () => start(request), ".quiet");
    return texts.map((text, index) => notice(plainly(text), complete ? "" : ".warn", index === 0 && again));
  }

  return { finished, notices };
}
