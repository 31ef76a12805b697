// The box at the top, which takes words, a picture, or both.

import { addressOf, currentAddress } from "../address.js";
import { thumbnailOf } from "../api.js";
import { visit } from "../history.js";
import { chooseQuery } from "../intake.js";
import { kept } from "../kept.js";
import { previewOfQuery } from "../query.js";
import { filtersOf } from "./controls.js";

const NARROW = matchMedia("(max-width: 720px)");
// Each in a long and a short form.
const PROMPTS = {
  search: ["Search by words or a picture", "Search by words"],
  steer: ["Add words, such as “in snow”", "Add words"],
};

// Another search, which keeps the filters of this one, and its picture unless that is dropped.
function search(text, { dropPicture = false } = {}) {
  const { view, params } = currentAddress();
  const { id, upload, region, method } = params;
  const picture = !dropPicture && (id || upload) && { id, upload, region, method };
  visit(addressOf("search", { text, ...(view === "search" && { ...picture, ...filtersOf(params) }) }));
}

async function pictureOf({ id, upload }) {
  if (id) return thumbnailOf(id);
  const file = upload && (await kept(upload));
  return file && (await previewOfQuery(file)).src;
}

export function searchBox() {
  const form = document.getElementById("search-box");
  const [words, chip] = [form.elements.text, document.getElementById("query-chip")];
  const image = chip.querySelector("img");
  let shown = {};

  form.onsubmit = (event) => {
    event.preventDefault();
    words.value = words.value.trim();
    if (matchMedia("(hover: none)").matches) words.blur(); // Puts the keyboard away.
    search(words.value);
  };
  chip.onclick = () => {
    search(words.value.trim(), { dropPicture: true });
    words.focus();
  };
  document.getElementById("choose-query").onclick = () => chooseQuery(words.value.trim());
  addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.target.closest("input, dialog")) return;
    event.preventDefault();
    words.focus();
  });

  // Words that are being typed stay, unless the address brings another query.
  async function show({ text = "", id, upload }) {
    if (text === shown.text && id === shown.id && upload === shown.upload) return;
    const mine = (shown = { text, id, upload });
    words.value = text;
    words.placeholder = PROMPTS[id || upload ? "steer" : "search"][NARROW.matches ? 1 : 0];
    chip.hidden = !id && !upload;
    image.hidden = true;
    const src = await pictureOf(shown).catch(() => null);
    if (src && mine === shown) Object.assign(image, { src, hidden: false });
  }

  return { show };
}
