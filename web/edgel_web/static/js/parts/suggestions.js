// A list under an input of the library's places, keywords, people and cameras that fit what is typed.

import { get } from "../api.js";
import { fill, h, icon } from "../dom.js";
import { number } from "../format.js";

const TYPING_PAUSE = 120;
const SHOWN = 7;
const SHAPES = { place: "place", camera: "camera", person: "person", keyword: "tag" };
let lists = 0;

// A place's text goes on to its region and its country.
export const ownName = ({ field, text }) => (field === "place" ? text.split(", ")[0] : text);

export const labelsFor = async (typed, signal) =>
  (await get("suggestions", { typed, limit: 50 }, signal)).labels;

// `find(typed, signal)` gives labels, and `use(label)` takes the chosen one. Gives the list.
export function suggestionList(input, find, use) {
  const list = h("ul.suggestions", { role: "listbox", id: `suggestions-${++lists}`, hidden: true });
  let [labels, active, pause, asking] = [[], -1];

  function option(label, index) {
    const name = ownName(label);
    const text = h("span.clipped.grow", name, h("span.muted", label.text.slice(name.length)));
    const attributes = { role: "option", id: `${list.id}-${index}`, onclick: () => choose(label) };
    return h("li", attributes, icon(SHAPES[label.field]), text, h("span.score", number(label.count)));
  }

  function show(found, trouble) {
    labels = found.slice(0, SHOWN);
    fill(list, labels.map(option), trouble && h("li.muted", `No suggestions. ${trouble}`));
    list.hidden = !list.firstChild;
    input.ariaExpanded = !list.hidden;
    highlight(-1);
  }

  function highlight(index) {
    active = index;
    [...list.children].forEach((option, i) => (option.ariaSelected = i === active));
    input.setAttribute("aria-activedescendant", list.children[active]?.id ?? "");
  }

  function cancel() {
    clearTimeout(pause);
    asking?.abort();
  }

  function close() {
    cancel();
    show([]);
  }

  function choose(label) {
    close();
    use(label);
  }

  function ask() {
    const { signal } = (asking = new AbortController());
    if (!input.value.trim()) return show([]);
    find(input.value, signal).then(show, (error) => signal.aborted || show([], error.message));
  }

  function takeKey(event) {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.isComposing) return;
    if (event.key === "Enter" && active < 0) return close();
    if (list.hidden || !(step || ["Enter", "Escape"].includes(event.key))) return;
    event.preventDefault();
    if (step) {
      cancel();
      highlight(((active + 1 + step + labels.length + 1) % (labels.length + 1)) - 1);
    } else if (event.key === "Enter") choose(labels[active]);
    else close();
  }

  Object.assign(input, {
    role: "combobox",
    ariaAutoComplete: "list",
    ariaExpanded: false,
    autocomplete: "off",
  });
  input.setAttribute("aria-controls", list.id);
  input.addEventListener("keydown", takeKey);
  input.addEventListener("blur", close);
  input.addEventListener("input", () => {
    cancel();
    highlight(-1);
    pause = setTimeout(ask, TYPING_PAUSE);
  });
  list.onmousedown = (event) => event.preventDefault(); // The input keeps the focus.
  return list;
}
