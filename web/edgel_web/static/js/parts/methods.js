// The choice of a method: those that suit the query in a row, and the rest behind "More".

import { config } from "../config.js";
import { h, icon } from "../dom.js";
import { refine } from "../paging.js";
import { patch } from "../patch.js";

const takesWords = ({ suits }) => suits.includes("text");

export const labelOf = (method) => config.methods[method]?.label ?? method;

// The names of the methods that `fit`: those that suit this kind of query, and the others.
export function methodsFor(kind, fit = (method) => takesWords(method) === (kind === "text")) {
  const names = Object.keys(config.methods).filter((name) => fit(config.methods[name]));
  const suits = (name) => config.methods[name].suits.includes(kind);
  return { all: names, suited: names.filter(suits), others: names.filter((name) => !suits(name)) };
}

export function methodChooser() {
  const choose = (method) => refine({ method });
  const row = h(".chips", { role: "group", "aria-label": "Method" });
  const menu = h(".menu", { popover: true, id: "more-methods" });
  const option = (name) => ({ "data-key": name, "data-method": name });

  function item(name) {
    const { label, description } = config.methods[name];
    const onclick = () => {
      menu.hidePopover();
      choose(name);
    };
    return h("button", { ...option(name), onclick }, h("b", label), h("span.muted", description));
  }

  // The chosen method is always in the row.
  function show(chosen, { suited, others }) {
    const inRow = others.includes(chosen) ? [...suited, chosen] : suited;
    const rest = others.filter((name) => name !== chosen);
    const chip = (name) => {
      const { label, description } = config.methods[name];
      const state = { title: description, "aria-pressed": name === chosen, onclick: () => choose(name) };
      return h("button.chip", { ...option(name), ...state }, label);
    };
    const more = h("button.chip", { popovertarget: menu.id }, "More", icon("down"));
    patch(row, inRow.map(chip), rest.length > 0 && more);
    patch(menu, rest.map(item));
  }

  return { element: h(".methods", row, menu), show };
}
