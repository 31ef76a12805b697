// Calls to /api/v1. Addresses are relative, so the page works under any path prefix.

import { queryString } from "./address.js";
import { h } from "./dom.js";

const DOWNLOAD_SECONDS = 60;

class Problem extends Error {
  constructor({ error, message }, status) {
    super(message);
    this.kind = error;
    // Whether the same request may work later.
    this.passing = !status || status === 429 || status >= 500;
  }
}

function unanswered(error) {
  if (error.name === "AbortError") throw error;
  throw new Problem({ error: "offline", message: "Edgel does not answer. Is it still running?" });
}

export async function send(method, path, { params, body, signal } = {}) {
  const asJson = body && !(body instanceof FormData);
  const response = await fetch(`api/v1/${path}${queryString(params)}`, {
    method,
    signal,
    body: asJson ? JSON.stringify(body) : body,
    headers: asJson ? { "Content-Type": "application/json" } : {},
  }).catch(unanswered);
  if (response.ok) return response;
  if (response.status === 401) location.assign(`sign-in${location.hash}`);
  const fromProxy = { message: `The server answered ${response.status} ${response.statusText}.` };
  throw new Problem(await response.json().catch(() => fromProxy), response.status);
}

export const blobOf = (response) => response.blob().catch(unanswered);

export async function jsonOf(response, signal) {
  const found = await response.json().catch(unanswered);
  signal?.throwIfAborted();
  return found;
}

export const get = async (path, params, signal) =>
  jsonOf(await send("GET", path, { params, signal }), signal);
export const post = async (path, body, signal) => jsonOf(await send("POST", path, { body, signal }), signal);

export async function saveAs(name, response) {
  const href = URL.createObjectURL(await blobOf(response));
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), DOWNLOAD_SECONDS * 1000);
}

export const thumbnailOf = (id) => `api/v1/pictures/${id}/thumbnail`;
export const originalOf = (id) => `api/v1/pictures/${id}/original`;
export const previewOf = (id, side) => `api/v1/pictures/${id}/preview?side=${side}`;
