// A labelled input for one param of the address.

import { config } from "../config.js";
import { h } from "../dom.js";

const TYPING_PAUSE = 400;

// While a year is typed, it passes through 0002, 0020 and 0201. The bounds keep those invalid.
export const DATE = { type: "date", min: "1000-01-01", max: "9999-12-31" };

// `choices` maps values to labels; `unit` is what a typed 1 stands for.
// `change(changes, { control })` gets each valid value. Gives the element, and `show(params)`.
export function field([name, label, { choices, unit, ...attributes }], change) {
  const fallback = String(config.defaults[name] ?? "");
  const options = Object.entries(choices ?? {}).map(([value, text]) => h("option", { value }, text));
  const input = h(choices ? "select" : "input", { name, ...attributes }, options);
  const ticks = input.type === "checkbox";
  let [inAddress, pause] = [];

  function commit() {
    clearTimeout(pause);
    if (!input.isConnected || !input.validity.valid) return;
    const typed = unit && input.value ? Math.round(input.value * unit) : input.value.trim();
    const value = String(ticks ? input.checked : typed);
    if (value === inAddress) return;
    inAddress = value;
    change({ [name]: value === fallback ? null : value }, { control: ticks || choices ? null : input });
  }

  function show({ [name]: value = fallback }) {
    if (value === inAddress) return;
    clearTimeout(pause);
    inAddress = value;
    if (ticks) input.checked = value === "true";
    else input.value = unit && value ? value / unit : value;
  }

  input.onchange = commit;
  input.onkeydown = ({ key }) => {
    if (key === "Enter") input.reportValidity();
  };
  if (input.type === "text") {
    input.oninput = () => {
      clearTimeout(pause);
      pause = setTimeout(commit, TYPING_PAUSE);
    };
  }
  const element = ticks
    ? h("label.tick", null, input, label)
    : h("label.field", null, h("span", null, label), input);
  return { element, show };
}
