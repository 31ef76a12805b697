// Two files of a group side by side, up to full size, with their differences marked.

import { action } from "../action.js";
import { blobOf, get, send } from "../api.js";
import { button, fill, h, iconButton } from "../dom.js";
import { capitalized, dotted, sentences } from "../format.js";
import { closeButton, openDialog } from "../parts/dialog.js";
import { largePicture } from "../parts/large.js";
import { signalSeries } from "../signals.js";
import { measuresOf, ownFacts } from "./apart.js";
import { filesOf, keepInstead } from "./choices.js";
import { linkedPanes } from "./panes.js";

const FULL_SIDE = 8192;
// Resizing and compression alone leave marks up to this opacity, of 255.
const FAINT = 128;
const SAME = "They show the same, but for size and compression.";
const UNREADABLE = "The file cannot be read now, so this is a small preview.";
const TOO_FINE = "No difference is large enough to mark. Look at the fine detail at full size.";

// The mask of where `other` differs, in the frame of `file`; null if it has only faint marks.
async function differences(file, other, signal) {
  const response = await send("GET", "differences", { params: { a: file.id, b: other.id }, signal });
  const mask = await createImageBitmap(await blobOf(response));
  const canvas = h("canvas.differences", { width: mask.width, height: mask.height });
  const context = canvas.getContext("2d");
  context.drawImage(mask, 0, 0);
  const { data } = context.getImageData(0, 0, mask.width, mask.height);
  return data.some((level, i) => i % 4 === 3 && level > FAINT) ? canvas : null;
}

async function markDifferences(pair, pictures, unmarked, signal) {
  if (pair[0].id === pair[1].id) return "These files have the same bytes.";
  try {
    const [{ changes }, ...masks] = await Promise.all([
      get("changes", { a: pair[0].id, b: pair[1].id }, signal),
      ...pair.map((file, side) => differences(file, pair[1 - side], signal)),
    ]);
    masks.forEach((mask, side) => mask && pictures[side].append(mask));
    const changed = changes.length > 0 && `The second is ${new Intl.ListFormat("en").format(changes)}.`;
    return sentences(changed, masks.some(Boolean) && "Pink marks where they differ.") || unmarked;
  } catch (error) {
    return `The differences cannot be shown. ${error.message}`;
  }
}

export function openComparison(group, pathOf) {
  const files = filesOf(group);
  // Identical files have nothing to show, so it opens on one that differs.
  const differing = files.findIndex(({ id }) => id !== files[0].id);
  const places = [0, Math.max(1, differing)];
  const [captions, verdict] = [places.map(() => h("figcaption")), h("p.muted.grow", { role: "status" })];
  const zoom = h("button.chip", { "aria-pressed": false, onclick: () => panes.toggleZoom() }, "Full size");
  const panes = linkedPanes((zoomed) => (zoom.ariaPressed = zoomed));
  const marks = h("button.chip", { "aria-pressed": true, onclick: toggleMarks }, "Differences");

  function toggleMarks() {
    marks.ariaPressed = !dialog.classList.toggle("unmarked");
  }

  function caption(file, side) {
    const next = () => {
      do places[side] = (places[side] + 1) % files.length;
      while (places[0] === places[1]);
      show();
      captions[side].querySelector("[data-repeats]").focus();
    };
    const keep = action(async () => {
      await keepInstead(file, group);
      dialog.close();
    });
    const facts = dotted(measuresOf(file), ownFacts(file, files), file.reason && capitalized(file.reason));
    return [
      h(".grow", pathOf(file.path), h("p.muted", facts)),
      group.keep &&
        (file.path === group.keep ? h("span.role.keep", "Keep") : button("Keep this", null, keep)),
      files.length > 2 && iconButton("Another file", "right", next, { "data-repeats": true }),
    ];
  }

  function picture(file, pair, signal) {
    const { image, sharp } = largePicture(file, FULL_SIDE, signal);
    // Copies are shown at one size, so that the same part is in both panes.
    const width = group.kind === "version" ? file.width : Math.max(...pair.map((each) => each.width));
    const style = { "--shape": file.width / file.height, "--full": `${width}px` };
    const element = h(".compared", { style }, image);
    sharp.then((shown) => shown || element.append(h("p", UNREADABLE)));
    return element;
  }

  async function show() {
    const signal = nextSignal();
    const pair = places.map((place) => files[place]);
    const pictures = pair.map((file) => picture(file, pair, signal));
    pair.forEach((file, side) => fill(captions[side], caption(file, side)));
    panes.show(pictures);
    verdict.textContent = "Looking for differences";
    const isCopy = pair.every((file) => group.kind !== "version" && group.files.includes(file));
    const unmarked = isCopy ? SAME : TOO_FINE;
    const found = await markDifferences(pair, pictures, unmarked, signal);
    if (!signal.aborted) verdict.textContent = found;
  }

  const header = h("header", h("h2", "Compare"), verdict, h(".actions", marks, zoom), closeButton());
  const figures = panes.elements.map((pane, side) => h("figure", pane, captions[side]));
  const { dialog, closed } = openDialog("comparison", "Compare", header, h("section", figures));
  const nextSignal = signalSeries(closed);
  show();
}
