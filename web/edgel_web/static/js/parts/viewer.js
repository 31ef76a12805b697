// The large view of a list's files. Arrow keys go to the neighbours, and turn a document's pages.

import { h, iconButton } from "../dom.js";
import { number } from "../format.js";
import { signalSeries } from "../signals.js";
import { toast } from "../toast.js";
import { closeButton, openDialog } from "./dialog.js";
import { showFile } from "./file-view.js";

const SWIPE_PIXELS = 50;
const FILE_KEYS = { ArrowLeft: -1, ArrowRight: 1 };
const PAGE_KEYS = { ArrowUp: -1, PageUp: -1, ArrowDown: 1, PageDown: 1 };

// `fileAt(index)` gives a file or its promise. `extent()` gives `{ total, more }`; with `more`,
// `fileAt` can reach past the total. `search` holds params for "Find more like it".
export function openViewer({ index, fileAt, extent, explain, search, removed }) {
  const [frame, pager, details] = [h(".viewer-frame"), h(".pager", { hidden: true }), h(".viewer-facts")];
  const place = h("span.muted.grow");
  const previous = iconButton("Previous", "left", () => turn(index - 1), { "data-repeats": true });
  const next = iconButton("Next", "right", () => turn(index + 1), { "data-repeats": true });
  let turnPage;

  function closeWithout(file) {
    removed?.(file);
    dialog.close();
  }

  async function turn(wanted) {
    if (wanted < 0 || wanted >= extent().total + Boolean(extent().more)) return;
    const signal = nextSignal();
    index = wanted;
    const file = await Promise.resolve(fileAt(wanted)).catch((error) => void toast(error.message));
    if (signal.aborted || !file) return;
    const { total, more } = extent();
    previous.ariaDisabled = index === 0;
    next.ariaDisabled = index === total - 1 && !more;
    place.textContent = `${number(index + 1)} of ${number(total)}${more ? "+" : ""}`;
    if ([details, frame, pager].some((part) => part.contains(document.activeElement))) next.focus();
    turnPage = showFile(file, { frame, pager, details, explain, search, removed: closeWithout }, signal);
  }

  const side = h("aside", h("header", place, closeButton()), details);
  const stage = h("section", frame, pager, previous, next);
  const { dialog, closed } = openDialog("viewer", "Large view", side, stage);
  const nextSignal = signalSeries(closed);
  dialog.onkeydown = (event) => {
    const { key, target } = event;
    if (event.altKey || event.metaKey || event.shiftKey || target.closest("video")) return;
    if (key in FILE_KEYS) turn(index + FILE_KEYS[key]);
    else if (key in PAGE_KEYS && !target.closest(".printed") && turnPage?.(PAGE_KEYS[key]))
      event.preventDefault();
  };
  frame.onpointerdown = (down) => {
    frame.onpointerup = (up) => {
      const swipe = down.clientX - up.clientX;
      const isSwipe = up.pointerType === "touch" && Math.abs(swipe) > SWIPE_PIXELS;
      if (isSwipe && !down.target.closest("video")) turn(index + Math.sign(swipe));
    };
  };
  turn(index);
}
