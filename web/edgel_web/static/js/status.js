// The library's status, polled once for every part of the page that follows it.

import { get } from "./api.js";

const BUSY_PAUSE = 700;
const IDLE_PAUSE = 3000;
const followers = new Set();
let timer;
let asked = 0;

// `status` is the last one that the server gave; `trouble` says why it gives none now.
export const library = { status: null, trouble: null };

export const isActive = (job) => job.state === "planning" || job.state === "running";

// Changes whenever the library's pictures may have.
export function edition({ images, without_model, jobs }) {
  const changes = jobs.map(({ counts }) => counts.changed + counts.moved + counts.added);
  return `${images} ${without_model} ${jobs.find((_, i) => changes[i])?.id}`;
}

export function follow(follower, signal) {
  if (signal?.aborted) return;
  followers.add(follower);
  signal?.addEventListener("abort", () => followers.delete(follower));
  follower(library.status);
}

export async function refresh() {
  const turn = ++asked;
  const news = await get("status").then(
    (status) => ({ status, trouble: null }),
    (error) => ({ trouble: error.message }),
  );
  if (turn !== asked) return;
  Object.assign(library, news);
  clearTimeout(timer);
  const pause = library.status?.jobs.some(isActive) ? BUSY_PAUSE : IDLE_PAUSE;
  if (!document.hidden) timer = setTimeout(refresh, pause);
  for (const follower of [...followers]) follower(library.status);
}

document.addEventListener("visibilitychange", () => document.hidden || refresh());
