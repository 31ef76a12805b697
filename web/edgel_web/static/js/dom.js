// Building elements. Children are nodes or text, never markup, so any file name is safe.

import { piecesOf } from "./paths.js";

// The selector is as in "a.chip.set". An object before the children holds the attributes.
export function h(selector, ...content) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag || "div");
  element.classList.add(...classes);
  if (tag === "button") element.type = "button";
  return furnished(element, ...content);
}

export function svg(tag, ...content) {
  return furnished(document.createElementNS("http://www.w3.org/2000/svg", tag), ...content);
}

function furnished(element, ...children) {
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element[name] = value;
    else if (name === "style") setStyle(element, value);
    else if (value == null) continue;
    else if (name.startsWith("aria-")) element.setAttribute(name, value);
    else if (value !== false) element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, children);
}

export function setStyle(element, style) {
  for (const [name, value] of Object.entries(style)) element.style.setProperty(name, value);
}

// Replaces the children. Falsy ones are left out, so `condition && child` works.
export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(Boolean));
  return element;
}

export function icon(name) {
  return svg("svg", { class: "icon", "aria-hidden": true }, svg("use", { href: `#icon-${name}` }));
}

// Buttons are keyed by their labels, so that `patch` never turns one into another.
export function button(label, shape, onclick, kind = "") {
  const attributes = { onclick, "data-key": typeof label === "string" ? label : null };
  return h(`button.button${kind}`, attributes, shape && icon(shape), label);
}

export function linkButton(label, shape, href, kind = "") {
  return h(`a.button${kind}`, { href }, shape && icon(shape), label);
}

export function iconButton(label, shape, onclick, attributes) {
  const described = { title: label, "aria-label": label, "data-key": label, onclick };
  return h("button.icon-button", { ...described, ...attributes }, icon(shape));
}

// A path's text, which wraps after its separators.
export const breakable = (path) => piecesOf(path).map((part) => [part, h("wbr")]);

export function notice(text, kind = "", ...actions) {
  const words = h("span.grow", text);
  return h(`p.notice${kind}`, icon(kind ? "warning" : "info"), words, actions);
}

export function blank(shape, title, text, ...actions) {
  return h(
    ".blank",
    h(".emblem", shape ? icon(shape) : h(".spinner")),
    h("h2", title),
    text && h("p.muted", text),
    actions.length > 0 && h(".actions", actions),
  );
}

// A title over its detail, which takes the free room in a row. `selector` is that of the title.
export const titled = (selector, title, detail) =>
  h(".grow", h(selector, title), detail && h("p.muted", detail));

export function heading(title, detail, ...actions) {
  return h("header.heading", titled("h1", title, detail), h(".actions", actions));
}

// Scrolls an element's row sideways. Unlike `scrollIntoView`, it leaves the page where it is.
export function centreInRow(element) {
  const [own, row] = [element, element.parentNode].map((each) => each.getBoundingClientRect());
  element.parentNode.scrollBy(own.x + own.width / 2 - (row.x + row.width / 2), 0);
}
