// The picture of the large view: a photo, a page, or a video that plays from one of its moments.

import { originalOf, thumbnailOf } from "../api.js";
import { fill, h } from "../dom.js";
import { isOffline } from "../status.js";
import { largePicture } from "./large.js";
import { pictureIdOf } from "./positions.js";
import { LONG, matchBox, showsBox } from "./tile.js";

const SIDE = 2560;

function showStill(frame, file, { id, width, height }, signal) {
  const isLong = height > LONG * width;
  const { image, sharp } = largePicture(file, isLong ? 3 * SIDE : SIDE, signal, id);
  const style = { "--shape": width / height, "--widest": `${(isLong ? 1 : 2) * width}px` };
  const box = id === pictureIdOf(file) && showsBox(file) && matchBox(file);
  const picture = h(".viewer-picture", { style }, image, box);
  fill(frame, isLong ? h(".viewer-scroll", { tabindex: 0 }, picture) : picture);
  if (isLong && box) box.firstChild.scrollIntoView({ block: "center" });
  return sharp;
}

// Resolves only if the browser cannot play it. One that lacks the codec may still play the sound.
function play(frame, file, { id, time }, signal) {
  const [src, poster] = [`${originalOf(file.id)}#t=${time ?? 0}`, thumbnailOf(id)];
  const video = h("video", { src, poster, controls: true, autoplay: true, playsinline: true });
  const stop = () => {
    video.removeAttribute("src");
    video.load();
  };
  fill(frame, video);
  signal.addEventListener("abort", stop);
  return new Promise((failed) => {
    video.onerror = failed;
    video.onloadedmetadata = () => video.videoWidth || failed();
  }).then(stop);
}

// Shows `part`, which is `{ id, time, page, width, height }`. Resolves to whether the original is there.
export async function showOnStage(frame, file, part, signal) {
  const plays = file.kind === "video" && !isOffline(file.path);
  if (plays) await play(frame, file, part, signal);
  if (signal.aborted) return true;
  const isThere = await showStill(frame, file, part, signal);
  if (signal.aborted) return true;
  const cause = isOffline(file.path)
    ? "Its folder is offline"
    : "The file has moved or changed, or is offline";
  if (!isThere) frame.append(h("p", `${cause}, so this is a small preview.`));
  else if (plays) frame.append(h("p", "This browser cannot play the video, so this is one frame of it."));
  return isThere;
}
