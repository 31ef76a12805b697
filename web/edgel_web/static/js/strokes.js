// A drawing as text, so that its address holds all of it.
// A drawing is a list of strokes, `{ eraser, points }`. Each is written as "p" for the pen or "e"
// for the eraser, and then two digits in base 32 for each coordinate.

export const SIDE = 768;
const BASE = 32;

const digits = (coordinate) => coordinate.toString(BASE).padStart(2, "0");

export function written(strokes) {
  return strokes
    .map(({ eraser, points }) => (eraser ? "e" : "p") + points.flat().map(digits).join(""))
    .join(".");
}

export function strokesOf(text = "") {
  const point = (four) => [four.slice(0, 2), four.slice(2)].map((two) => parseInt(two, BASE));
  return text
    .split(".")
    .filter((stroke) => /^[pe]([0-9a-v]{4})+$/.test(stroke))
    .map((stroke) => ({ eraser: stroke[0] === "e", points: stroke.slice(1).match(/.{4}/g).map(point) }));
}
