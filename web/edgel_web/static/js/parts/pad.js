// The sketch pad, for mouse, pen and touch. It shows the strokes that it is given.

import { h, iconButton } from "../dom.js";
import { SIDE } from "../strokes.js";

const PEN = { strokeStyle: "#111", lineWidth: 7 };
const ERASER = { strokeStyle: "#fff", lineWidth: 56 };
// Nearer points are left out, in pixels. A longer step gives shorter addresses and rougher curves.
const SHORTEST_STEP = 6;

// `add(stroke)`, `undo()` and `clear()` are what the user asks for.
export function sketchPad({ add, undo, clear }, leaving) {
  const canvas = h("canvas", { width: SIDE, height: SIDE, role: "img", "aria-label": "Sketch pad" });
  const ink = canvas.getContext("2d", { willReadFrequently: true });
  const tools = [
    iconButton("Pen", "sketch", () => pick(false)),
    iconButton("Eraser", "eraser", () => pick(true)),
  ];
  const undoButton = iconButton("Undo", "undo", undo, { "data-repeats": true });
  const clearButton = iconButton("Clear", "trash", clear);
  let erases = false;
  let pointer = null;

  function pick(eraser) {
    erases = eraser;
    tools.forEach((tool, i) => (tool.ariaPressed = Boolean(i) === erases));
  }

  function paint({ points, eraser }) {
    Object.assign(ink, { lineCap: "round", lineJoin: "round" }, eraser ? ERASER : PEN);
    ink.beginPath();
    ink.moveTo(points[0][0] - 0.1, points[0][1]);
    for (const point of points) ink.lineTo(...point);
    ink.stroke();
  }

  function show(strokes, { undoable }) {
    ink.fillStyle = "#fff";
    ink.fillRect(0, 0, SIDE, SIDE);
    strokes.forEach(paint);
    undoButton.disabled = !undoable;
    clearButton.disabled = !strokes.length;
  }

  function place({ clientX, clientY }) {
    const { left, top, width } = canvas.getBoundingClientRect();
    const scaled = (offset) => Math.min(SIDE, Math.max(0, Math.round((offset * SIDE) / width)));
    return [clientX - left, clientY - top].map(scaled);
  }

  canvas.onpointerdown = (down) => {
    const eraserEnd = down.button === 5;
    if (pointer !== null || (down.button && !eraserEnd)) return;
    const stroke = { points: [place(down)], eraser: erases || eraserEnd };
    canvas.setPointerCapture((pointer = down.pointerId));
    paint(stroke);
    canvas.onpointermove = (event) => {
      if (event.pointerId !== pointer) return;
      const [last, next] = [stroke.points.at(-1), place(event)];
      if (Math.hypot(next[0] - last[0], next[1] - last[1]) < SHORTEST_STEP) return;
      stroke.points.push(next);
      paint({ ...stroke, points: [last, next] });
    };
    canvas.onlostpointercapture = (event) => {
      if (event.pointerId !== pointer) return;
      pointer = null;
      if (canvas.isConnected) add(stroke);
    };
  };

  const undoByKey = (event) => {
    const elsewhere = event.target.closest("input, dialog");
    if (event.key === "z" && (event.ctrlKey || event.metaKey) && !elsewhere) undoButton.click();
  };
  addEventListener("keydown", undoByKey, { signal: leaving });

  // A promise of the drawing as a PNG file, or null if no ink is left.
  function picture() {
    const inked = ink.getImageData(0, 0, SIDE, SIDE).data.some((level) => level < 128);
    if (!inked) return null;
    return new Promise((resolve) => canvas.toBlob((png) => resolve(new File([png], "sketch.png"))));
  }

  pick(false);
  const bar = h(".inline", tools, h("span.grow"), undoButton, clearButton);
  return { element: h(".pad", canvas, bar), show, picture };
}
