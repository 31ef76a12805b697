// What is indexed in a folder.

import { h } from "../dom.js";

const LABELS = {
  words: "Make it searchable by words",
  ocr: "Read the text in pictures",
  videos: "Videos",
  documents: "PDFs",
};

// Ticks that begin as `folder` has them. `changes()` gives those that the user has changed.
export function folderOptions(folder, names = Object.keys(LABELS)) {
  const ticks = Object.fromEntries(
    names.map((name) => [name, h("input", { type: "checkbox", checked: folder[name] })]),
  );
  // Text is read only in folders that are searchable by words.
  const showText = () => (ticks.ocr.disabled = !ticks.words.checked);
  ticks.words.onchange = () => {
    ticks.ocr.checked = ticks.words.checked;
    showText();
  };
  showText();

  function changes() {
    const changed = names.filter((name) => ticks[name].checked !== folder[name] && !ticks[name].disabled);
    const found = Object.fromEntries(changed.map((name) => [name, ticks[name].checked]));
    return found.words ? { ...found, ocr: ticks.ocr.checked } : found;
  }

  const labels = names.map((name) => h("label.tick", ticks[name], LABELS[name]));
  return { element: h(".options", { role: "group", "aria-label": "What to index" }, labels), changes };
}
