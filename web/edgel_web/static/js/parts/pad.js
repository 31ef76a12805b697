// The sketch pad, for mouse, pen and touch. A drawing is a list of strokes; an empty one clears.

import { h, iconButton } from "../dom.js";

const SIDE = 768;
const PEN = { strokeStyle: "#111", lineWidth: 7 };
const ERASER = { strokeStyle: "#fff", lineWidth: 56 };

// `changed(strokes)` is called after each stroke, undo and clearing.
export function sketchPad(changed, signal) {
  const canvas = h("canvas", { width: SIDE, height: SIDE, role: "img", "aria-label": "Sketch pad" });
  const ink = canvas.getContext("2d", { willReadFrequently: true });
  let strokes = [];
  let erases = false;
  let pointer = null;

  const tools = [
    iconButton("Pen", "sketch", () => pick(false)),
    iconButton("Eraser", "eraser", () => pick(true)),
  ];
  const undo = iconButton("Undo", "undo", () => change(strokes.slice(0, -1)));
  const clear = iconButton("Clear", "trash", () => change([...strokes, { points: [] }]));

  function pick(eraser) {
    erases = eraser;
    tools.forEach((tool, i) => (tool.ariaPressed = Boolean(i) === erases));
  }

  function paint({ points, eraser }) {
    Object.assign(ink, { fillStyle: "#fff", lineCap: "round", lineJoin: "round" });
    Object.assign(ink, eraser ? ERASER : PEN);
    if (!points.length) return ink.fillRect(0, 0, SIDE, SIDE);
    ink.beginPath();
    ink.moveTo(points[0][0] - 0.1, points[0][1]);
    for (const point of points) ink.lineTo(...point);
    ink.stroke();
  }

  function show(next) {
    strokes = next;
    [{ points: [] }, ...strokes].forEach(paint);
    undo.disabled = !strokes.length;
    clear.disabled = !strokes.at(-1)?.points.length;
  }

  function change(next) {
    show(next);
    changed(strokes);
  }

  function place({ clientX, clientY }) {
    const { left, top, width } = canvas.getBoundingClientRect();
    return [clientX - left, clientY - top].map((offset) => Math.round((offset * SIDE) / width));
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
      stroke.points.push(next);
      paint({ ...stroke, points: [last, next] });
    };
    canvas.onlostpointercapture = (event) => {
      if (event.pointerId !== pointer) return;
      pointer = null;
      change([...strokes, stroke]);
    };
  };

  const undoByKey = (event) => {
    const typing = event.target instanceof HTMLInputElement;
    if (event.key === "z" && (event.ctrlKey || event.metaKey) && !typing) undo.click();
  };
  addEventListener("keydown", undoByKey, { signal });

  // The drawing as a PNG, or null if no ink is left.
  function picture() {
    const inked = ink.getImageData(0, 0, SIDE, SIDE).data.some((level) => level < 128);
    return inked ? new Promise((resolve) => canvas.toBlob(resolve)) : null;
  }

  pick(false);
  show([]);
  const bar = h(".inline", null, tools, h("span.grow"), undo, clear);
  return { element: h(".pad", null, canvas, bar), show, picture };
}
