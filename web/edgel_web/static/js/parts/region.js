// The query picture, on which a box can be dragged, moved, or set with the arrow keys.
// A box is [x, y, width, height], in fractions of the picture.

import { stepOf } from "../arrows.js";
import { button, h, setStyle } from "../dom.js";

const SMALLEST = 0.01;
// A pointer that moves less than this, in pixels, has only clicked.
const CLICK_PIXELS = 5;
const STEP = 0.05;
const clamp = (value, low, high) => Math.min(high, Math.max(low, value));

const moved = ([x, y, w, tall], dx, dy) => [clamp(x + dx, 0, 1 - w), clamp(y + dy, 0, 1 - tall), w, tall];

const resized = ([x, y, w, tall], dx, dy) => [
  x,
  y,
  clamp(w + dx, SMALLEST, 1 - x),
  clamp(tall + dy, SMALLEST, 1 - y),
];

function between([x1, y1], [x2, y2]) {
  const [width, height] = [x2 - x1, y2 - y1].map((side) => Math.max(SMALLEST, Math.abs(side)));
  return moved([Math.min(x1, x2), Math.min(y1, y2), width, height], 0, 0);
}

// `size` is the upright picture's [width, height].
// `choose(region, control)` gets "x,y,w,h" in pixels, or null; `control` is set for arrow keys.
export function regionPicker(image, size, choose) {
  const label = "The part to search by. Arrow keys move it; with Shift they resize it.";
  const corner = h(".corner");
  const outline = h(".region", { tabindex: 0, role: "group", "aria-label": label }, corner);
  const frame = h(".query-frame", { style: { "--shape": size[0] / size[1] } }, image, outline);
  const toggle = button(h("span"), "crop", toggleBox, ".quiet");
  let box = null;

  function draw(next) {
    box = next;
    outline.hidden = !box;
    toggle.lastChild.textContent = box ? "Use the whole picture" : "Drag a box to find that part";
    const [left, top, width, height] = (box ?? []).map((part) => `${100 * part}%`);
    if (box) setStyle(outline, { left, top, width, height });
  }

  function commit(next, control) {
    draw(next);
    const pixels = box?.map((part, i) => Math.max(i < 2 ? 0 : 1, Math.floor(part * size[i % 2])));
    choose(pixels?.join(","), control);
  }

  function toggleBox() {
    commit(box ? null : [0.25, 0.25, 0.5, 0.5]);
    outline.focus();
  }

  function place({ clientX, clientY }) {
    const { left, top, width, height } = frame.getBoundingClientRect();
    return [clamp((clientX - left) / width, 0, 1), clamp((clientY - top) / height, 0, 1)];
  }

  frame.onpointerdown = (down) => {
    if (down.button) return;
    const [start, before] = [place(down), box];
    const adjust = down.target === corner ? resized : down.target === outline && moved;
    frame.setPointerCapture(down.pointerId);
    frame.onpointermove = (event) => {
      const now = place(event);
      const distance = Math.hypot(event.clientX - down.clientX, event.clientY - down.clientY);
      if (box === before && distance < CLICK_PIXELS) return;
      draw(adjust ? adjust(before, now[0] - start[0], now[1] - start[1]) : between(start, now));
    };
    frame.onlostpointercapture = () => {
      frame.onpointermove = null;
      if (box !== before) commit(box);
    };
  };

  outline.onkeydown = (event) => {
    if (!stepOf(event)) return;
    event.preventDefault();
    const [dx, dy] = stepOf(event).map((sign) => sign * STEP);
    commit((event.shiftKey ? resized : moved)(box, dx, dy), outline);
  };

  const show = (region) => draw(region?.split(",").map((part, i) => part / size[i % 2]) ?? null);
  return { element: h(".query-picture", frame, toggle), show };
}
