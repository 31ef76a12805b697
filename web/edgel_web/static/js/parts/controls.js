// The choices of a search: its method, the method's options, and the filters.

import { config } from "../config.js";
import { button, fill, h, icon } from "../dom.js";
import { chooseFolder, libraryFolders } from "./chooser.js";
import { markRows } from "./marks.js";
import { nameOf } from "../words.js";

const FRACTION = { type: "number", min: 0, max: 1, step: 0.05 };
const WHOLE = { type: "number", min: 0 };
const MEGABYTES = { type: "number", min: 0, step: "any", unit: 1e6 };
const OPTIONS = {
  orientation: [
    ["coefficient", "Coefficient", { choices: ["cosine", "dice", "jaccard"] }],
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
const FILTERS = [
  ["name", "File name", { type: "text", placeholder: "IMG_*.jpg" }],
  ["min_pixels", "Shorter side, px", { ...WHOLE, placeholder: "at least" }],
  ["after", "From", { type: "date" }],
  ["before", "Until", { type: "date" }],
  ["min_bytes", "At least, MB", MEGABYTES],
  ["max_bytes", "At most, MB", MEGABYTES],
];
const FILTER_NAMES = ["in", ...FILTERS.map(([name]) => name)];

// A labelled input for one param, and the function that makes it show the params.
function control([name, label, { choices, unit, ...attributes }], change) {
  const fallback = String(config.defaults[name] ?? "");
  const options = choices?.map((choice) => h("option", null, choice));
  const input = h(choices ? "select" : "input", { name, ...attributes }, options);
  const ticks = input.type === "checkbox";
  input.onchange = () => {
    if (!input.reportValidity()) return;
    const typed = unit && input.value ? Math.round(input.value * unit) : input.value;
    const value = String(ticks ? input.checked : typed);
    change({ [name]: value === fallback ? null : value });
  };
  const show = ({ [name]: value = fallback }) => {
    if (ticks) input.checked = value === "true";
    else if (input !== document.activeElement) input.value = unit && value ? value / unit : value;
  };
  const element = ticks ? h("label.tick", null, input, label) : h("label.field", null, label, input);
  return { element, show };
}

export function methodChips(names, choose) {
  const chip = (name) => {
    const [label, meaning] = config.methods[name];
    const attributes = { type: "button", title: meaning, "data-method": name };
    return h("button.chip", { ...attributes, onclick: () => choose(name) }, label);
  };
  const element = h(".chips", { role: "group", "aria-label": "Method" }, names.map(chip));
  const show = (method) => {
    for (const each of element.children) each.ariaPressed = each.dataset.method === method;
  };
  return { element, show };
}

export function searchControls(change, methods = Object.keys(config.methods)) {
  const inputs = [];
  const made = (description) => inputs[inputs.push(control(description, change)) - 1].element;
  const chips = methodChips(methods, (method) => change({ method }));
  const options = Object.entries(OPTIONS).map(([method, all]) =>
    h(".fields", { "data-method": method }, all.map(made)),
  );
  const [meaning, marks, active, folder] = [h("p.muted"), h(".stack"), h("span.count"), h("span")];
  const pickFolder = () =>
    chooseFolder("Search in a folder", "Search here", libraryFolders, (path) => change({ in: path }));
  const clear = button("Clear filters", null, () => {
    change(Object.fromEntries(FILTER_NAMES.map((name) => [name, null])));
  }, ".quiet");
  const filters = h(
    "details.filters",
    null,
    h("summary", null, icon("filter"), "Filters", active),
    h(".fields", null, button(folder, "folder", pickFolder), FILTERS.map(made), clear),
  );
  const panel = h(".stack.controls", null, marks, meaning, options, made(ANY_ROTATION), filters);

  function show(params) {
    const [label, text] = config.methods[params.method] ?? [];
    const count = FILTER_NAMES.filter((name) => params[name]).length;
    chips.show(params.method);
    fill(meaning, label && [h("b", null, `${label}. `), text]);
    fill(marks, markRows(params, change));
    fill(active, count && String(count));
    fill(folder, params.in ? `In ${nameOf(params.in)}` : "In any folder");
    clear.hidden = !count;
    for (const each of options) each.hidden = each.dataset.method !== params.method;
    for (const input of inputs) input.show(params);
  }

  return { chips: chips.element, panel, show };
}
