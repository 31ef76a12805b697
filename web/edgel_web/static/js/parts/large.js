// A picture at the best size that can be had: its thumbnail at once, and then the file.

import { previewOf } from "../api.js";
import { h } from "../dom.js";
import { nameOf } from "../paths.js";
import { isOffline } from "../status.js";
import { thumbnail } from "./tile.js";

// The server sends these as they are, unless a browser would show them turned.
const SHOWN_AS_THEY_ARE = /\.(jpe?g|png|gif)$/i;
const LARGEST_ORIGINAL_BYTES = 15e6;

async function sharpen(image, file, side, signal, id) {
  if (isOffline(file.path)) return false;
  const asItIs = id === file.id && SHOWN_AS_THEY_ARE.test(file.path) && file.size < LARGEST_ORIGINAL_BYTES;
  const preview = previewOf(id, side);
  for (const src of [asItIs && `${preview}&or_original=true`, preview].filter(Boolean)) {
    if (signal.aborted) break;
    const loading = h("img", { src });
    signal.addEventListener("abort", () => loading.removeAttribute("src"));
    try {
      await loading.decode();
    } catch {
      continue;
    }
    image.src = src;
    return true;
  }
  return false;
}

// Gives the `image`, and `sharp`: a promise of whether the file itself could be shown.
// `id` may be that of one of the file's parts.
export function largePicture(file, side, signal, id = file.id) {
  const image = thumbnail(id, { alt: nameOf(file.path) });
  return { image, sharp: sharpen(image, file, side, signal, id) };
}
