// The choices of a search beside its method: the marks, the method's options, and the filters.

import { config } from "../config.js";
import { button, fill, h, icon } from "../dom.js";
import { patch } from "../patch.js";
import { field, fieldSet } from "./field.js";
import { activeFilters, clearFilters, filterFields } from "./filters.js";
import { markRows } from "./marks.js";

const BESIDE_RESULTS = matchMedia("(min-width: 901px)");
const FRACTION = { type: "number", min: 0, max: 1, step: "any" };
const WHOLE = { type: "number", min: 0 };
const COEFFICIENTS = Object.entries({ cosine: "Cosine", dice: "Dice", jaccard: "Jaccard" });
const OPTIONS = {
  orientation: [
    ["coefficient", "Coefficient", { choices: COEFFICIENTS }],
    ["main_angle", "Halve past (90° is off)", { ...WHOLE, max: 90 }],
    ["similar_from", "Strong from", FRACTION],
    ["unlike_below", "Weak below", FRACTION],
  ],
  aeh: [
    ["triangle_distance", "Triangle distance", { ...WHOLE, step: "any" }],
    ["min_triangles", "Triangles to match", { ...WHOLE, max: 32 }],
    ["color_stage", "Reorder by color", { type: "checkbox" }],
  ],
};
const ANY_ROTATION = ["any_rotation", "Also turned or mirrored", { type: "checkbox" }];

export function searchControls() {
  const [narrowing, rotation] = [filterFields({ inFolder: true }), field(ANY_ROTATION)];
  const options = Object.entries(OPTIONS).map(([method, all]) => ({ method, ...fieldSet(all) }));
  const [meaning, marks, active] = [h("p.muted"), h(".stack"), h("span.count")];
  const clear = button("Clear filters", null, clearFilters, ".quiet");
  const summary = h("summary", icon("filter"), "Filters", active);
  const filters = h("details.filters", summary, narrowing.element, clear);

  function show(params) {
    const method = config.methods[params.method];
    const count = activeFilters(params).length;
    fill(meaning, method && [h("b", `${method.label}. `), method.description]);
    patch(marks, markRows(params));
    fill(active, count && String(count));
    clear.hidden = !count;
    if (!filters.isConnected)
      filters.open = BESIDE_RESULTS.matches && (count > 0 || params.method === "words");
    rotation.element.hidden = meaning.hidden = params.method === "words";
    for (const each of options) each.element.hidden = each.method !== params.method;
    for (const each of [narrowing, rotation, ...options]) each.show(params);
  }

  const settings = [...options, rotation].map(({ element }) => element);
  return { element: h(".stack.controls", marks, meaning, settings, filters), show };
}
