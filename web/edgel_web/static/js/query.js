// Asking about a query, which is `{ file, params }`: a picture from outside the library or null,
// and the API's other fields. The file is sent once, and then named by its id.

import { listIn } from "./address.js";
import { blobOf, jsonOf, post, send } from "./api.js";
import { once } from "./once.js";

const PREVIEW_SIDE = 1024;
const LISTS = ["like", "unlike", "literal_parts"];
const uploads = new WeakMap();
const previews = new WeakMap();

function uploaded(file) {
  return once(uploads, file, () => {
    const form = new FormData();
    form.append("image", file);
    return post("queries", form);
  });
}

// Gives `{ src, width, height }`: the upright picture as the server reads it, whatever its format.
export function previewOfQuery(file) {
  return once(previews, file, async () => {
    const { id, width, height } = await uploaded(file);
    const response = await send("GET", `pictures/${id}/preview`, { params: { side: PREVIEW_SIDE } });
    return { src: URL.createObjectURL(await blobOf(response)), width, height };
  });
}

export async function ask(path, { file, params }, more, signal) {
  const lists = Object.fromEntries(LISTS.map((name) => [name, listIn(params, name)]));
  const sendOnce = async () => {
    const id = file ? (await uploaded(file)).id : params.id;
    return send("POST", path, { params: { distinct: true, ...params, id, ...lists, ...more }, signal });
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
  return jsonOf(await ask(path, query, more, signal), signal);
}
