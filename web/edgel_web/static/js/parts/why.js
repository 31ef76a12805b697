// "Why this match": what decided, and what the method's descriptors see in the query and a result.

import { blank, fill, h, svg } from "../dom.js";
import { capitalized, dotted } from "../format.js";
import { nameOf } from "../paths.js";
import { openSheet } from "./dialog.js";
import { failure } from "./messages.js";
import { labelOf } from "./methods.js";
import { positionOf } from "./positions.js";

const DESCRIPTORS = {
  meaning: "What it shows",
  windows: "Its best part",
  embedding: "How it looks",
  layout: "Where things lie",
  edges: "Edges",
  color: "Color",
  orientation: "Line directions",
  aeh: "Angle edges",
};
const jpeg = (drawing, alt = "") => h("img", { src: `data:image/jpeg;base64,${drawing.picture}`, alt });

function overlaid(drawing, shapes, kind = "") {
  const layer = svg("svg", { viewBox: "0 0 1 1", preserveAspectRatio: "none" }, shapes);
  return h(`.overlaid${kind}`, jpeg(drawing), layer);
}

function segments(drawing) {
  const line = ([x1, y1, x2, y2]) => svg("line", { x1, y1, x2, y2 });
  return overlaid(drawing, drawing.segments.map(line));
}

function triangle({ corners, matches, distance }) {
  const title = svg("title", `Distance ${distance.toFixed(1)}`);
  return svg("polygon", { points: corners.join(" "), class: matches ? "agrees" : "differs" }, title);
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
    return svg("path", { d: `M0 0L${from}A${radius} ${radius} 0 0 0 ${to}z` }, svg("title", label));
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
    h("span", DESCRIPTORS[name] ?? capitalized(name)),
    h("progress", { value: share, "aria-label": DESCRIPTORS[name] }),
    h("span.score", `${Math.round(100 * share)}%`),
  ];
  const largestFirst = Object.entries(all).sort((a, b) => b[1] - a[1]);
  return h(".shares", largestFirst.map(bar));
}

function outlined(drawing, corners) {
  if (!corners) return jpeg(drawing);
  return overlaid(drawing, svg("polygon", { points: corners.join(" "), class: "outline" }), ".clear");
}

function comparison(found, file, { text }) {
  const query = [found.query && jpeg(found.query), text && h("q", text)];
  const figure = (content, caption) => h("figure", h(".framed", content), h("figcaption.clipped", caption));
  return h("section.pair.compared-pair", [
    figure(query, found.example ? "The picture that you liked" : "Your query"),
    figure(outlined(found.result, found.outline), dotted(nameOf(file.path), positionOf(file))),
  ]);
}

// A figure for each descriptor that the method uses, and that can be drawn.
function descriptorViews(found) {
  const views = [found.query, found.result];
  const figures = (draw) => views.map((drawing) => h("figure.framed", draw(drawing)));
  const pair = (title, detail, draw) =>
    h("section.pair", h("h3", title, h("span.muted", detail)), figures(draw));
  const edges = (drawing) => h("img", { src: `data:image/png;base64,${drawing.edges}`, alt: "" });
  const mesh = (drawing) => overlaid(drawing, found.triangles.map(triangle));
  const lines = views.map((drawing) => drawing.segments.length).join(" and ");
  const agreeing = found.triangles.filter(({ matches }) => matches).length;
  return [
    "edges" in found.shares && pair("Edge maps", "", edges),
    "orientation" in found.shares && [
      pair("Hough segments", `${lines} straight lines`, segments),
      pair("Orientation rose", "18 bins of 10°", rose),
    ],
    "aeh" in found.shares && pair("Angle edge triangles", `${agreeing} of 32 agree (green)`, mesh),
  ];
}

function explained(found, file, params) {
  const verdict = `${labelOf(found.method)} · ${capitalized(found.strength)}, score ${found.score.toFixed(2)}`;
  // Under Copies the descriptors only find candidates, and the alignment decides.
  const shared = found.method !== "copy" && Object.keys(found.shares).length > 1;
  return [
    h(".decided", h("p", found.summary), h("p.muted", verdict)),
    comparison(found, file, params),
    shared && h("section", h("h3", "Each descriptor's share"), shares(found.shares)),
    found.query && descriptorViews(found),
  ];
}

// `explanation(signal)` asks the server. `params` are those of the search that found `file`.
export async function openWhy(file, params, explanation) {
  const body = h(".why-body", blank(null, "Looking closely"));
  const { closed } = openSheet("why", "Why this match", body);
  try {
    fill(body, explained(await explanation(closed), file, params));
  } catch (error) {
    fill(body, failure(error.message));
  }
}
