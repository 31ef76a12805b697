// Searching by drawing. The results follow each stroke.

import { addressOf, currentAddress, go } from "../address.js";
import { blank, fill, h } from "../dom.js";
import { keep, kept } from "../kept.js";
import { searchControls } from "../parts/controls.js";
import { sketchPad } from "../parts/pad.js";
import { resultList } from "../parts/results.js";

const METHODS = ["sketch", "look", "orientation", "aeh"];

const change = (changes) => go("sketch", { ...currentAddress().params, ...changes });

export async function showSketch(root, first, signal) {
  const [results, controls] = [resultList(change, signal), searchControls(change, METHODS)];
  const pad = sketchPad(drawn, signal);
  let turn = 0;

  function drawn(strokes) {
    const { params } = currentAddress();
    const drawing = keep(strokes, params.drawing);
    history.replaceState(history.state, "", addressOf("sketch", { ...params, drawing }));
    search();
  }

  async function search() {
    const mine = ++turn;
    const { drawing, ...given } = currentAddress().params;
    const params = { method: "sketch", ...given };
    controls.show(params);
    const image = await pad.picture();
    if (mine !== turn) return;
    const advice = "An outline is enough. The results follow each stroke.";
    if (image) await results.search({ image, params });
    else results.showInstead(blank("sketch", "Draw what you are looking for", advice));
  }

  async function update({ drawing }) {
    const strokes = drawing && (await kept(drawing));
    pad.show(Array.isArray(strokes) ? strokes : []);
    await search();
  }

  const side = h("aside", null, h(".query", null, h("h1", null, "Sketch"), pad.element), controls.panel);
  fill(root, h(".search.sketching", null, side, h(".found", null, controls.chips, results.element)));
  await update(first);
  return update;
}
