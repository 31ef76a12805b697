// A labelled input for one param of the address.

import { config } from "../config.js";
import { h } from "../dom.js";
import { refine } from "../paging.js";
import { labelsFor, suggestionList } from "./suggestions.js";

const TYPING_PAUSE = 400;

// `choices` are pairs of a value and its label; `unit` is what a typed 1 stands for; `suggests`
// names the kinds of the library's labels to offer. Gives the element, and `show(params)`.
export function field([name, label, { choices, unit, suggests, fallback: unset, ...attributes }]) {
  const fallback = String(unset ?? config.defaults[name] ?? "");
  const options = (choices ?? []).map(([value, text]) => h("option", { value }, text));
  const input = h(choices ? "select" : "input", { name, ...attributes }, options);
  const ticks = input.type === "checkbox";
  let [inAddress, pause] = [];

  function commit() {
    clearTimeout(pause);
    // A half-erased date no longer filters. Its field shows that it is not valid.
    const erased = input.validity.patternMismatch;
    if (!input.isConnected || !(erased || input.validity.valid)) return;
    const typed = unit && input.value ? Math.round(input.value * unit) : input.value.trim();
    const value = erased ? fallback : String(ticks ? input.checked : typed);
    if (value === inAddress) return;
    inAddress = value;
    refine({ [name]: value === fallback ? null : value }, { control: ticks || choices ? null : input });
  }

  function show({ [name]: value = fallback }) {
    if (value === inAddress) return;
    clearTimeout(pause);
    inAddress = value;
    if (ticks) input.checked = value === "true";
    else input.value = unit && value ? value / unit : value;
  }

  function suggestions() {
    const find = async (typed, signal) =>
      (await labelsFor(typed.slice(0, 200), signal)).filter((each) => suggests.includes(each.field));
    return suggestionList(input, find, ({ text }) => {
      input.value = text;
      commit();
    });
  }

  input.onchange = commit;
  input.onkeydown = ({ key }) => {
    if (key === "Enter") input.reportValidity();
  };
  if (input.type === "text") {
    input.oninput = () => {
      clearTimeout(pause);
      // Only a whole name of a place or a keyword finds anything.
      if (!suggests || !input.value) pause = setTimeout(commit, TYPING_PAUSE);
    };
  }
  const labelled = ticks ? h("label.tick", input, label) : h("label.field", h("span", label), input);
  return { element: suggests ? h(".suggesting", labelled, suggestions()) : labelled, show };
}

export function fieldSet(descriptions) {
  const fields = descriptions.map(field);
  const show = (params) => fields.forEach((each) => each.show(params));
  const elements = fields.map(({ element }) => element);
  return { element: h(".fields", elements), show };
}
