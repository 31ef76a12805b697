// Searching by words, by a picture, or by both. The address holds the whole search.

import { addressOf } from "../address.js";
import { get } from "../api.js";
import { blank, button, fill, h, linkButton } from "../dom.js";
import { dotted } from "../format.js";
import { chooseQuery } from "../intake.js";
import { kept } from "../kept.js";
import { refine } from "../paging.js";
import { searchControls } from "../parts/controls.js";
import { wordsCoverage } from "../parts/coverage.js";
import { largePicture } from "../parts/large.js";
import { plainly } from "../parts/messages.js";
import { methodChooser, methodsFor } from "../parts/methods.js";
import { positionOf } from "../parts/positions.js";
import { regionPicker } from "../parts/region.js";
import { resultList } from "../parts/results.js";
import { nameOf } from "../paths.js";
import { previewOfQuery } from "../query.js";
import { signalSeries } from "../signals.js";

const QUERY_SIDE = 1024;
// Each of them finds something among the sample pictures.
const EXAMPLES = ["a sailing boat", "a small house", "a flower"];

function invitation(lost) {
  const title = lost ? "This search's picture is not in this browser" : "Search by words, a picture, or both";
  const text =
    "In the box above, say what a picture shows, when or where it was taken, or what is printed in it. " +
    "Or drop a picture here, paste one, or click any in the library.";
  const choose = button("Choose a file", "upload", chooseQuery, ".primary");
  const example = (words) => h("a.chip", { href: addressOf("search", { text: words }) }, words);
  const invited = blank("search", title, text, choose, linkButton("Draw a sketch", "sketch", "#/sketch"));
  invited.append(h(".chips.examples", EXAMPLES.map(example)));
  return h(".dropzone", invited);
}

// These two give `{ name, image, size }`. The server says what is upright, as boxes are its to read.
async function fromLibrary(id, signal) {
  const { files, part } = await get(`pictures/${id}`, null, signal);
  const { image } = largePicture(files[0], QUERY_SIDE, signal, id);
  const { width, height } = part ?? files[0];
  const name = dotted(nameOf(files[0].path), part && positionOf(part));
  return { name, image, size: [width, height] };
}

async function fromUpload(file) {
  const { src, width, height } = await previewOfQuery(file);
  const image = h("img", { src, alt: "Your query", draggable: "false" });
  return { name: file.name, image, size: [width, height] };
}

// A first box means "find this part", and without it the whole picture is meant again.
function chooseRegion(params, region, control) {
  const starts = region && !params.region && params.method !== "copy";
  const ends = !region && params.method === "object";
  refine({ region, ...(starts && { method: "object" }), ...(ends && { method: null }) }, { control });
}

export function searchView(root, leaving) {
  const [results, controls, coverage] = [resultList(leaving), searchControls(), wordsCoverage()];
  const methods = methodChooser();
  const panel = h(".query");
  const side = h("aside", panel, coverage.element, controls.element);
  const layout = h(".search", side, h(".found", methods.element, results.element));
  const nextSignal = signalSeries(leaving);
  let current = {};
  let [picture, picker] = [];

  async function showPicture({ id, upload }, file) {
    const signal = nextSignal();
    picture = { id, upload };
    picker = null;
    if (!id && !file) return;
    const title = (name) => h("h1.path", { title: name }, name);
    fill(panel, title(file?.name ?? "Your picture"), h(".query-frame.waiting", h(".spinner")));
    try {
      const { name, image, size } = await (id ? fromLibrary(id, signal) : fromUpload(file));
      if (signal.aborted) return;
      picker = regionPicker(image, size, (region, control) => chooseRegion(current, region, control));
      picker.show(current.region);
      fill(panel, title(name), picker.element);
    } catch (error) {
      if (signal.aborted) return;
      picture = null;
      panel.lastChild.replaceWith(h("p.muted", plainly(error.message)));
    }
  }

  return async ({ upload, ...given }, signal) => {
    const { id, text, region, method } = given;
    const choices = methodsFor(text ? "text" : region ? "region" : "picture");
    const usual = text ? "words" : "look";
    const params = { ...given, method: choices.all.includes(method) ? method : usual };
    const file = upload && (await kept(upload));
    if (signal.aborted) return;
    if (upload ? !(file instanceof Blob) : !id && !text) return void fill(root, invitation(upload));

    const otherPicture = !picture || picture.id !== id || picture.upload !== upload;
    if (otherPicture || text !== current.text) results.clear();
    current = params;
    if (otherPicture) showPicture({ id, upload }, file);
    if (!id && !file) fill(panel, h("h1.words", h("q", text)));
    picker?.show(params.region);
    methods.element.hidden = choices.all.length < 2;
    methods.show(params.method, choices);
    controls.show(params);
    coverage.show(Boolean(text), signal);
    if (!layout.isConnected) fill(root, layout);
    await results.show(params, file, signal);
  };
}
