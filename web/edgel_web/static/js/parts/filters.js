// The filters, which searches and the list of pictures share: their fields, and their names in words.

import { button, fill, h, icon } from "../dom.js";
import { bytes } from "../format.js";
import { refine } from "../paging.js";
import { folderName } from "../status.js";
import { chooseLibraryFolder } from "./chooser.js";
import { fieldSet } from "./field.js";

const TEXT = { type: "text", placeholder: "Any", maxlength: 500 };
const DATE = {
  type: "text",
  pattern: String.raw`\s*[12]\d{3}(-(0[1-9]|1[0-2])(-(0[1-9]|[12]\d|3[01]))?)?\s*`,
  title: "A year, a month or a day, as in 2019, 2019-07 or 2019-07-04",
};
const PIXELS = { type: "number", min: 0, placeholder: "At least" };
const MEGABYTES = { type: "number", min: 0, step: "any", unit: 1e6 };
export const KINDS = { photo: "Photos", screenshot: "Screenshots", video: "Videos", document: "Documents" };
const RATINGS = {
  0: "Not rejected",
  1: "★ or more",
  2: "★★ or more",
  3: "★★★ or more",
  4: "★★★★ or more",
  5: "★★★★★",
};

// "2019-07" is "July 2019".
export function dateName(text) {
  const [, hasMonth, hasDay] = text.split("-");
  const parts = { year: "numeric", month: hasMonth && "long", day: hasDay && "numeric", timeZone: "UTC" };
  return Number.isNaN(Date.parse(text)) ? text : new Date(text).toLocaleDateString(undefined, parts);
}

// Each has a param's name, its field's label and attributes, and its value in words.
const LEADING = [
  ["after", "From", { ...DATE, placeholder: "e.g. 2019" }, (date) => `From ${dateName(date)}`],
  ["before", "Until", { ...DATE, placeholder: "e.g. 2021-07-31" }, (date) => `Until ${dateName(date)}`],
  ["place", "Place", { ...TEXT, suggests: ["place"] }, (place) => place.split(",")[0]],
  ["kind", "Kind", { choices: [["", "Any"], ...Object.entries(KINDS)] }, (kind) => KINDS[kind] ?? kind],
];
const FURTHER = [
  ["keyword", "Keyword or person", { ...TEXT, suggests: ["keyword", "person"] }, String],
  ["camera", "Camera", { ...TEXT, suggests: ["camera"] }, String],
  ["has_text", "Printed text", TEXT, (text) => `With the text “${text}”`],
  ["min_rating", "Rating", { choices: [["", "Any"], ...Object.entries(RATINGS)] }, (least) => RATINGS[least]],
  ["name", "File name", { ...TEXT, placeholder: "IMG_*.jpg" }, (name) => `Named “${name}”`],
  ["min_pixels", "Shorter side, px", PIXELS, (px) => `At least ${px} px`],
  ["min_bytes", "At least, MB", MEGABYTES, (size) => `At least ${bytes(Number(size))}`],
  ["max_bytes", "At most, MB", MEGABYTES, (size) => `At most ${bytes(Number(size))}`],
];
const FILTERS = [["in", "Folder", null, (path) => `In ${folderName(path)}`], ...LEADING, ...FURTHER];
const DISTINCT = ["distinct", "One tile for identical files", { type: "checkbox", fallback: true }];

export const filtersOf = (params) => Object.fromEntries(FILTERS.map(([name]) => [name, params[name]]));
export const clearFilters = () => refine(filtersOf({}));

// The filters that are set, each as `{ text, names }`. One year, month or day takes two names.
export function activeFilters(params) {
  const isOneDate = params.after && params.after === params.before;
  return FILTERS.flatMap(([name, , , inWords]) => {
    if (!params[name] || (isOneDate && name === "before")) return [];
    if (isOneDate && name === "after") return { text: dateName(params.after), names: ["after", "before"] };
    return { text: inWords(params[name]), names: [name] };
  });
}

export function clearFiltersButton(params) {
  return activeFilters(params).length > 0 && button("Clear filters", null, clearFilters);
}

// A chip for each filter, which one click takes away.
export function filterChips(params) {
  return activeFilters(params).map(({ text, names }) => {
    const onclick = () => refine(Object.fromEntries(names.map((name) => [name, null])));
    const attributes = { title: "Remove this filter", "data-key": names[0], onclick };
    return h("button.chip.set", attributes, icon("filter"), h("span", text), icon("close"));
  });
}

// `inFolder` adds the choice of a folder.
export function filterFields({ inFolder }) {
  const [leading, further] = [fieldSet(LEADING), fieldSet([...FURTHER, DISTINCT])];
  const folder = h("span.clipped");
  const pickFolder = () => chooseLibraryFolder("Search in a folder", "Search here");
  const more = h("details.further", h("summary", "More filters"), further.element);
  if (inFolder) leading.element.append(button(folder, "folder", pickFolder));

  function show(params) {
    fill(folder, params.in ? `In ${folderName(params.in)}` : "In any folder");
    more.open ||= FURTHER.some(([name]) => params[name]);
    leading.show(params);
    further.show(params);
  }

  return { element: h(".filter-fields", leading.element, more), show };
}
