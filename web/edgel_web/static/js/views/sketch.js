// Searching by drawing. The address holds the strokes, and the results follow each one.

import { currentAddress } from "../address.js";
import { blank, fill, h } from "../dom.js";
import { refine } from "../paging.js";
import { searchControls } from "../parts/controls.js";
import { marksIn, NO_MARKS } from "../parts/marks.js";
import { methodChooser, methodsFor } from "../parts/methods.js";
import { sketchPad } from "../parts/pad.js";
import { resultList } from "../parts/results.js";
import { strokesOf, written } from "../strokes.js";

const METHODS = methodsFor("drawing");
const QUICK_FIRST = [{ quick: true }, {}];

export function sketchView(root, leaving) {
  const [results, controls] = [resultList(leaving), searchControls()];
  const methods = methodChooser();
  const pad = sketchPad({ add, undo, clear }, leaving);
  let drawing = {};
  let beforeClearing = null;

  // The marks were about the drawing, so they go with its last stroke.
  function draw(strokes) {
    refine({ strokes: written(strokes), ...(!strokes.length && NO_MARKS) }, { control: pad });
  }

  function add(stroke) {
    beforeClearing = null;
    draw([...strokesOf(currentAddress().params.strokes), stroke]);
  }

  function undo() {
    const { strokes } = currentAddress().params;
    if (strokes) draw(strokesOf(strokes).slice(0, -1));
    else {
      refine(beforeClearing);
      beforeClearing = null;
    }
  }

  function clear() {
    const { params } = currentAddress();
    beforeClearing = { strokes: params.strokes, ...marksIn(params) };
    refine({ strokes: null, ...NO_MARKS });
  }

  const side = h("aside", h(".query", h("h1", "Sketch"), pad.element), controls.element);
  fill(root, h(".search.sketching", side, h(".found", methods.element, results.element)));

  return async ({ strokes, ...given }, signal) => {
    const params = { ...given, method: METHODS.all.includes(given.method) ? given.method : "sketch" };
    const redrawn = !drawing.file || drawing.strokes !== strokes;
    if (redrawn) {
      pad.show(strokesOf(strokes), { undoable: Boolean(strokes || beforeClearing) });
      drawing = { strokes, file: pad.picture() };
    }
    methods.show(params.method, METHODS);
    controls.show(params);
    if (!drawing.file) {
      const advice = "An outline is enough. The results follow each stroke.";
      return results.showInstead(blank("sketch", "Draw what you are looking for", advice));
    }
    const passes = redrawn && params.method === "sketch" ? QUICK_FIRST : undefined;
    await results.show(params, drawing.file, signal, passes);
  };
}
