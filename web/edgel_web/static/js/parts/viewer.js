// The large view of a picture, with its facts. Arrow keys go to its neighbours.

import { addressOf } from "../address.js";
import { get, originalOf } from "../api.js";
import { button, fill, h, icon, iconButton } from "../dom.js";
import { bytes, capitalized, dimensions, folderOf, moment, nameOf, number } from "../words.js";
import { closeButton, openDialog } from "./dialog.js";
import { thumbnail } from "./tile.js";

function picture(file) {
  const style = { "--widest": `${2 * file.width}px` };
  const stage = h(".viewer-picture", { style }, thumbnail(file.id, { alt: nameOf(file.path) }));
  const original = h("img", { src: originalOf(file.id), alt: nameOf(file.path) });
  original.onload = () => fill(stage, original);
  original.onerror = () =>
    stage.append(h("p", null, "A small preview: the original is offline, or not for browsers."));
  return stage;
}

function pathLink(path) {
  const href = addressOf("", { folder: folderOf(path) });
  return h("dd", null, h("a.path", { href, title: "Show this folder" }, path));
}

function facts(file, explain) {
  const fact = (name, value) => [h("dt", null, name), h("dd", null, value)];
  const twins = h("div");
  get(`pictures/${file.id}`).then(
    ({ files }) => {
      const others = files.map(({ path }) => path).filter((path) => path !== file.path);
      if (others.length) fill(twins, h("dt", null, "Identical files"), others.map(pathLink));
    },
    (error) => fill(twins, fact("Note", error.message)),
  );
  const original = { href: originalOf(file.id), target: "_blank" };
  return [
    h("h2.path", null, nameOf(file.path)),
    h(
      "dl",
      null,
      file.strength && fact("Match", `${capitalized(file.strength)}, ${file.score.toFixed(3)}`),
      [h("dt", null, "Path"), pathLink(file.path)],
      fact("Size", `${dimensions(file)} · ${bytes(file.size)}`),
      fact("Date", moment(file.date)),
      twins,
    ),
    h(
      ".stack",
      null,
      h("a.button.primary", { href: addressOf("search", { id: file.id }) }, icon("search"), [
        "Find more like it",
      ]),
      explain && button("Why this match", "why", () => explain(file)),
      h("a.button", original, icon("download"), "Open the original"),
    ),
  ];
}

export function openViewer({ total, fileAt, index, explain }) {
  const [frame, details, place] = [h(".viewer-frame"), h(".viewer-facts"), h("span.muted.grow")];
  const previous = iconButton("Previous", "left", () => show(index - 1));
  const next = iconButton("Next", "right", () => show(index + 1));

  async function show(wanted) {
    if (wanted < 0 || wanted >= total) return;
    index = wanted;
    const file = await fileAt(wanted);
    if (wanted !== index || !file) return;
    previous.ariaDisabled = index === 0;
    next.ariaDisabled = index === total - 1;
    place.textContent = `${number(index + 1)} of ${number(total)}`;
    if (details.contains(document.activeElement)) next.focus();
    fill(frame, picture(file));
    fill(details, facts(file, explain));
  }

  const side = h("aside", null, h("header", null, place, closeButton()), details);
  const dialog = openDialog("viewer", "Large view", side, h("section", null, frame, previous, next));
  dialog.onkeydown = ({ key }) => {
    if (key === "ArrowLeft") show(index - 1);
    if (key === "ArrowRight") show(index + 1);
  };
  show(index);
}
