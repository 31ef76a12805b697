// Searching with an upload or a picture of the library. The address holds the whole search.

import { currentAddress, go } from "../address.js";
import { get, originalOf } from "../api.js";
import { blank, button, fill, h, icon } from "../dom.js";
import { chooseQuery } from "../intake.js";
import { kept } from "../kept.js";
import { searchControls } from "../parts/controls.js";
import { regionPicker } from "../parts/region.js";
import { resultList } from "../parts/results.js";
import { thumbnail } from "../parts/tile.js";
import { nameOf } from "../words.js";

const LARGEST_ORIGINAL_SHOWN = 15e6;

function change(changes) {
  const params = { ...currentAddress().params, ...changes };
  go("search", { ...params, method: params.method === "look" ? null : params.method });
}

function invitation(lost) {
  const title = lost ? "This search's picture is not in this browser" : "Search with a picture";
  const text = "Drop a picture here, paste one, or click any picture in the library.";
  const choose = button("Choose a file", "upload", chooseQuery, ".primary");
  const sketch = h("a.button", { href: "#/sketch" }, icon("sketch"), "Draw a sketch");
  return h(".dropzone", null, blank("search", title, text, choose, sketch));
}

async function fromLibrary(id, signal) {
  const [file] = (await get(`pictures/${id}`, null, signal)).files;
  const shown = thumbnail(id, { alt: "Your query" });
  return { name: nameOf(file.path), shown, size: [file.width, file.height], file };
}

async function fromUpload(key, signal) {
  const image = await kept(key);
  if (!(image instanceof Blob)) return null;
  const shown = h("img", { src: URL.createObjectURL(image), alt: "Your query", draggable: "false" });
  signal.addEventListener("abort", () => URL.revokeObjectURL(shown.src));
  const size = await shown.decode().then(
    () => [shown.naturalWidth, shown.naturalHeight],
    () => null,
  );
  return { name: image.name, shown, size, image };
}

// A thumbnail is too coarse to pick a part from.
function sharpen({ file, shown }) {
  if (!file || file.size > LARGEST_ORIGINAL_SHOWN) return;
  const original = h("img", { src: originalOf(file.id) });
  original.onload = () => (shown.src = original.src);
}

export async function showSearch(root, first, signal) {
  const [results, controls] = [resultList(change, signal), searchControls(change)];
  const picture = h(".query");
  const layout = h(
    ".search",
    null,
    h("aside", null, picture, controls.panel),
    h(".found", null, controls.chips, results.element),
  );
  let [source, query, picker] = [];

  async function takeQuery(id, upload) {
    const next = id ? await fromLibrary(id, signal) : upload && (await fromUpload(upload, signal));
    if (source !== `${id} ${upload}`) return;
    query = next;
    if (!query) return fill(root, invitation(upload));
    picker = query.size && regionPicker(query.shown, query.size, (region) => change({ region }));
    fill(picture, h("h1.path", { title: query.name }, query.name), picker?.element);
    if (!layout.isConnected) fill(root, layout);
    sharpen(query);
    scrollTo(0, 0);
  }

  async function showPreview(asked) {
    const jpeg = await results.preview().catch(() => null);
    if (!jpeg || asked !== query || picture.querySelector("img")) return;
    picture.append(h("img.preview", { src: `data:image/jpeg;base64,${jpeg}`, alt: "Your query" }));
  }

  let taking;
  let turn = 0;
  async function update({ upload, ...given }) {
    const [mine, params] = [++turn, { method: "look", ...given }];
    if (source !== (source = `${params.id} ${upload}`)) taking = takeQuery(params.id, upload);
    await taking;
    if (!query || mine !== turn) return;
    picker?.show(params.region);
    controls.show(params);
    await results.search({ image: query.image, params });
    if (!picker) showPreview(query);
  }

  await update(first);
  return update;
}
