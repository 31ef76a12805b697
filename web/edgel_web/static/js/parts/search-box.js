// The box at the top, which takes words, a picture, or both.

import { addressOf, currentAddress, listIn } from "../address.js";
import { thumbnailOf } from "../api.js";
import { change, visit } from "../history.js";
import { chooseQuery } from "../intake.js";
import { kept } from "../kept.js";
import { previewOfQuery } from "../query.js";
import { toast } from "../toast.js";
import { filtersOf } from "./filters.js";
import { marksIn } from "./marks.js";
import { labelsFor, ownName, suggestionList } from "./suggestions.js";

const NARROW = matchMedia("(max-width: 720px)");
// Each in a long and a short form.
const PROMPTS = {
  search: ["Search by what it shows, a date, a place or its text", "Search"],
  steer: ["Add words, such as “in snow”", "Add words"],
};

const LONGEST_NAME_WORDS = 3;

const longWordsOf = (text = "") => text.toLowerCase().match(/[\p{L}\p{N}]{3,}|\p{sc=Han}/gu) ?? [];

// Another search, which keeps the filters of this one, and its picture unless that is dropped.
// The marks stay with the picture, or with some of the words: they would mislead any other search.
function search(text, { dropPicture = false } = {}) {
  const address = currentAddress();
  const params = address.view === "search" ? address.params : {};
  const { id, upload, region, method } = params;
  const picture = !dropPicture && (id || upload) && { id, upload, region, method };
  if (!text && !picture && !dropPicture) return;
  const sharesWords = longWordsOf(text).some((word) => longWordsOf(params.text).includes(word));
  const goesOn = picture || text === params.text || sharesWords;
  const marks = marksIn(params);
  const literal_parts = listIn(params, "literal_parts")
    .filter((part) => text.replaceAll(",", " ").includes(part))
    .join();
  visit(addressOf("search", { text, ...picture, ...filtersOf(params), literal_parts, ...(goesOn && marks) }));
  if (text && !goesOn && (marks.like || marks.unlike)) {
    const searched = location.hash;
    toast("A new search starts without the marks.", {
      undo: () => location.hash === searched && change(marks),
    });
  }
}

// The labels that complete the last words, those for the most words first. Each has the text `before`.
async function completions(typed, signal) {
  const starts = [...typed.matchAll(/(?<!\S)(?=\S\S|\p{sc=Han})/gu)].map(({ index }) => index);
  const asking = starts.slice(-LONGEST_NAME_WORDS).map(async (start) => {
    const labels = await labelsFor(typed.slice(start, start + 200), signal);
    return labels.map((label) => ({ ...label, before: typed.slice(0, start) }));
  });
  const found = (await Promise.all(asking)).flat();
  // A town and its region may share their name, and the words would then ask for both.
  return [...Map.groupBy(found, ownName).values()].map(([first]) => first);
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

  image.onload = () => (image.hidden = false);

  form.onsubmit = (event) => {
    event.preventDefault();
    words.value = words.value.trim();
    if (matchMedia("(hover: none)").matches) words.blur(); // Puts the keyboard away.
    search(words.value);
  };
  const complete = (label) => {
    words.value = label.before + ownName(label);
    form.requestSubmit();
  };
  form.append(suggestionList(words, completions, complete));
  chip.onclick = () => {
    search(words.value.trim(), { dropPicture: true });
    words.focus();
  };
  document.getElementById("choose-query").onclick = chooseQuery;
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
    const src = await pictureOf(shown).catch(() => null); // The search itself says why.
    if (src && mine === shown) image.src = src;
  }

  return { show };
}
