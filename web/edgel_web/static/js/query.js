// Asking about a query, which is `{ file, params }`: a picture from outside the library or null,
// and the API's other fields. The file is sent once, and then named by its id.

import { post, send } from "./api.js";
import { marksOf } from "./parts/marks.js";

const uploads = new WeakMap();

// Gives the `{ id, width, height }` of the upright picture, as the server reads it.
export function uploaded(file) {
  if (!uploads.has(file)) {
    const form = new FormData();
    form.append("image", file);
    uploads.set(file, post("queries", form));
    uploads.get(file).catch(() => uploads.delete(file));
  }
  return uploads.get(file);
}

export async function ask(path, { file, params }, more, signal) {
  const marks = { like: marksOf(params, "like"), unlike: marksOf(params, "unlike") };
  const sendOnce = async () => {
    const id = file ? (await uploaded(file)).id : params.id;
    return send("POST", path, { params: { ...params, id, ...marks, ...more }, signal });
  };
  try {
    return await sendOnce();
  } catch (error) {
    if (!file || error.kind !== "not_found") throw error;
    uploads.delete(file); // The server keeps a query only for a while.
    return sendOnce();
  }
}

export async function answerTo(path, query, more, signal) {
  const answer = await (await ask(path, query, more, signal)).json();
  signal?.throwIfAborted();
  return answer;
}
