// "Why this match": what each descriptor sees in the query and in a result.

import { config } from "../config.js";
import { blank, fill, h, svg } from "../dom.js";
import { capitalized, nameOf } from "../words.js";
import { openSheet } from "./dialog.js";

const DESCRIPTORS = {
  embedding: "What it shows",
  layout: "Where things lie",
  edges: "Edges",
  color: "Color",
  orientation: "Line directions",
  aeh: "Angle edges",
};
const jpeg = (drawing, alt = "") => h("img", { src: `data:image/jpeg;base64,${drawing.picture}`, alt });

function overlaid(drawing, shapes) {
  const layer = svg("svg", { viewBox: "0 0 1 1", preserveAspectRatio: "none" }, shapes);
  return h(".overlaid", null, jpeg(drawing), layer);
}

function segments(drawing) {
  const line = ([x1, y1, x2, y2]) => svg("line", { x1, y1, x2, y2 });
  return overlaid(drawing, drawing.segments.map(line));
}

function triangles(drawing, all) {
  const shape = ({ corners, matches, distance }) =>
    svg(
      "polygon",
      { points: corners.join(" "), class: matches ? "agrees" : "differs" },
      svg("title", null, `Distance ${distance.toFixed(1)}`),
    );
  return overlaid(drawing, all.map(shape));
}

// Bin n holds the lines at 10n to 10n + 10 degrees, counterclockwise from the horizontal.
function rose({ orientations }) {
  const most = Math.max(...orientations) || 1;
  const point = (radius, degrees) =>
    [Math.cos, Math.sin].map((part) => radius * part((-degrees * Math.PI) / 180));
  const petal = (share, bin, turn) => {
    const radius = Math.sqrt(share / most);
    const [from, to] = [0, 10].map((edge) => point(radius, 10 * bin + edge + turn));
    const label = `${10 * bin}° to ${10 * bin + 10}°: ${Math.round(100 * share)}%`;
    return svg("path", { d: `M0 0L${from}A${radius} ${radius} 0 0 0 ${to}z` }, [
      svg("title", null, label),
    ]);
  };
  return svg(
    "svg",
    { class: "rose", viewBox: "-1.05 -1.05 2.1 2.1", role: "img", "aria-label": "Line directions" },
    [0.5, 1].map((r) => svg("circle", { r })),
    [0, 180].map((turn) => orientations.map((share, bin) => petal(share, bin, turn))),
  );
}

function shares(all) {
  const bar = ([name, share]) => [
    h("span", null, DESCRIPTORS[name] ?? capitalized(name)),
    h("progress", { value: share, "aria-label": name }),
    h("span.score", null, `${Math.round(100 * share)}%`),
  ];
  const largestFirst = Object.entries(all).sort((a, b) => b[1] - a[1]);
  return h(".shares", null, largestFirst.map(bar));
}

function explained(found, file) {
  const agreeing = found.triangles.filter(({ matches }) => matches).length;
  const pair = (title, detail, draw) =>
    h(
      "section.pair",
      null,
      h("h3", null, title, h("span.muted", null, detail)),
      [found.query, found.result].map((drawing) => h("figure", null, draw(drawing))),
    );
  const edges = (drawing) => h("img", { src: `data:image/png;base64,${drawing.edges}`, alt: "" });
  const counts = [found.query, found.result].map((drawing) => drawing.segments.length);
  return [
    pair("Your query, and the result", nameOf(file.path), (drawing) => jpeg(drawing)),
    h(
      "section",
      null,
      h("h3", null, "Each descriptor's share", [
        h("span.muted", null, `${config.methods[found.method][0]}, score ${file.score.toFixed(2)}`),
      ]),
      shares(found.shares),
    ),
    pair("Edge maps", "", edges),
    pair("Hough segments", `${counts.join(" and ")} straight lines`, segments),
    pair("Orientation rose", "18 bins of 10°", rose),
    pair("Angle edge triangles", `${agreeing} of 32 agree (green)`, (drawing) =>
      triangles(drawing, found.triangles),
    ),
  ];
}

export async function openWhy(explanation, file) {
  const body = h(".why-body", null, blank(null, "Looking closely"));
  openSheet("why", "Why this match", body);
  try {
    fill(body, explained(await explanation, file));
  } catch (error) {
    fill(body, blank("warning", "That did not work", error.message));
  }
}
