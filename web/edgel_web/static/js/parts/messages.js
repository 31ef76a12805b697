// The server's messages about a search, in the page's own terms.

import { config } from "../config.js";
import { blank } from "../dom.js";
import { capitalized } from "../format.js";
import { labelOf } from "./methods.js";

const NAMES = Object.keys(config.methods).filter((name) => name !== "words");
const METHOD = new RegExp(
  String.raw`(?<=\b(?:by|not|method|the) )(?:${NAMES.join("|")})(?=[.,]| yet| needs| method)`,
  "g",
);

// A refusal begins with the name of the API's field.
function withLabel(start, name) {
  const label = document.querySelector(`.field [name="${name}"]`)?.previousSibling.textContent;
  return label ? `“${label}”: ` : /^(id|image|like|unlike|result|region)$/.test(name) ? "" : start;
}

export function plainly(message) {
  return capitalized(
    message.replace(METHOD, (name) => `“${labelOf(name)}”`).replace(/^([a-z_]+): /, withLabel),
  );
}

export const failure = (message, ...actions) =>
  blank("warning", "That did not work", plainly(message), ...actions);
