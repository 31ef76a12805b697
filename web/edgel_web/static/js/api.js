// Calls to /api/v1. Addresses are relative, so the page works under any path prefix.

import { queryString } from "./address.js";

export class Problem extends Error {
  constructor({ error, message }) {
    super(message);
    this.kind = error;
  }
}

export async function send(method, path, { params, body, signal } = {}) {
  const asJson = body && !(body instanceof FormData);
  const response = await fetch(`api/v1/${path}${queryString(params)}`, {
    method,
    signal,
    body: asJson ? JSON.stringify(body) : body,
    headers: asJson ? { "Content-Type": "application/json" } : {},
  }).catch((error) => {
    if (error.name === "AbortError") throw error;
    throw new Problem({ error: "offline", message: "Edgel does not answer. Is it still running?" });
  });
  if (response.ok) return response;
  if (response.status === 401) location.assign(`sign-in${location.hash}`);
  const fromProxy = { message: `The server answered ${response.status} ${response.statusText}.` };
  throw new Problem(await response.json().catch(() => fromProxy));
}

export async function get(path, params, signal) {
  return (await send("GET", path, { params, signal })).json();
}

export async function post(path, body, signal) {
  return (await send("POST", path, { body, signal })).json();
}

// Starts a task, and gives its ticket once it is done.
export async function finished(path, body, signal) {
  let task = await post(path, body, signal);
  while (task.state === "running") task = await get(`tasks/${task.ticket}`, { wait: 1 }, signal);
  if (task.problem) throw new Problem(task.problem);
  return task.ticket;
}

export const thumbnailOf = (id) => `api/v1/pictures/${id}/thumbnail`;
export const originalOf = (id) => `api/v1/pictures/${id}/original`;
