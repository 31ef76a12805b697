// A grid of any length. Only the rows in sight are in the page, and only their files are fetched.

import { stepOf } from "../arrows.js";
import { h, setStyle } from "../dom.js";
import { once } from "../once.js";
import { patch } from "../patch.js";
import { follow, library } from "../status.js";
import { toast } from "../toast.js";
import { fileSelection, MOST_SELECTED } from "./selection.js";
import { tile } from "./tile.js";
import { openViewer } from "./viewer.js";

const PAGE = 200;
const PAGES_KEPT = 30;
const GAP = 4;
const SPARE_ROWS = 2;
// Browsers cannot lay out much more. A longer grid scrolls faster than the page.
const TALLEST = 12e6;
const SETTLE_PAUSE = 60;

export function pictureGrid(leaving) {
  const inSight = h(".grid-rows", { onkeydown: moveFocus });
  const grid = h(".grid", inSight);
  const all = { label: "Select all", files: () => between(0, Math.min(total, MOST_SELECTED + 1)) };
  const selection = fileSelection({ between, all, redraw: () => fillCells(true) }, leaving);
  const [cells, shownIn] = [new Map(), new WeakMap()];
  let pages = new Map();
  let [total, columns, settling, fetchPage, failed] = [0, 1];

  async function fileAt(index) {
    const number = Math.floor(index / PAGE);
    const page = once(pages, number, () => fetchPage(number * PAGE, PAGE));
    if (pages.size > PAGES_KEPT) pages.delete(pages.keys().next().value);
    return (await page).files[index % PAGE];
  }

  function between(first, end) {
    return Promise.all(Array.from({ length: end - first }, (_, i) => fileAt(first + i)));
  }

  // Unless `anew`, a cell that shows its file already is left alone.
  async function fillCells(anew) {
    const askedOf = pages;
    const filling = [...cells].map(async ([index, cell]) => {
      const file = await fileAt(index);
      if (!file || askedOf !== pages || (shownIn.get(cell) === file && !anew)) return;
      shownIn.set(cell, file);
      const enlarge = () =>
        openViewer({ index, fileAt, extent: () => ({ total }), removed: selection.remove });
      patch(cell, tile(file, { index, selection, enlarge, lazy: false }));
    });
    try {
      await Promise.all(filling);
      failed = false;
    } catch (error) {
      if (error.name === "AbortError") return;
      if (!failed) toast(error.message);
      failed = true;
    }
  }

  function layOut() {
    const width = grid.clientWidth;
    if (!width) return;
    columns = Math.max(3, Math.round(width / 170));
    const pitch = (width + GAP) / columns;
    const rows = Math.ceil(total / columns);
    const height = Math.min(rows * pitch, TALLEST);
    grid.style.height = `${height}px`;
    const passed = Math.max(0, -grid.getBoundingClientRect().top);
    const skipped = (rows * pitch - height) * Math.min(1, passed / (TALLEST - innerHeight));
    const firstRow = Math.max(0, Math.floor((passed + skipped) / pitch) - SPARE_ROWS);
    const endRow = firstRow + Math.ceil(innerHeight / pitch) + 2 * SPARE_ROWS + 1;
    setStyle(inSight, { "--columns": columns, top: `${firstRow * pitch - skipped}px` });
    const keptAny = showCells(firstRow * columns, Math.min(total, endRow * columns));
    // While the scroll bar is dragged, pictures that fly past are not fetched.
    clearTimeout(settling);
    if (keptAny) fillCells();
    else settling = setTimeout(fillCells, firstRow && SETTLE_PAUSE);
  }

  function showCells(first, end) {
    for (const [index, cell] of cells) {
      if (index >= first && index < end) continue;
      cell.remove();
      cells.delete(index);
    }
    const keptAny = cells.size > 0;
    for (let index = end - 1; index >= first; index--) {
      if (cells.has(index)) continue;
      cells.set(index, h(".cell", { "data-index": index }));
      inSight.insertBefore(cells.get(index), cells.get(index + 1) ?? null);
    }
    return keptAny;
  }

  function moveFocus(event) {
    if (!stepOf(event)) return;
    const [across, down] = stepOf(event);
    const index = Number(event.target.closest(".cell").dataset.index);
    const link = cells.get(index + across + down * columns)?.querySelector("a");
    event.preventDefault();
    link?.focus({ preventScroll: true });
    link?.scrollIntoView({ block: "nearest" });
  }

  // Shows another list, and gives its first page. `fetching(offset, limit)` gives `{ total, files }`.
  async function load(fetching) {
    const first = await fetching(0, PAGE);
    [fetchPage, total, pages] = [fetching, first.total, new Map([[0, Promise.resolve(first)]])];
    selection.followAddress();
    layOut();
    return first;
  }

  addEventListener("scroll", layOut, { signal: leaving, passive: true });
  addEventListener("resize", layOut, { signal: leaving });
  follow(() => failed && !library.trouble && fillCells(), leaving);
  return { element: h("div", grid, h(".floating", selection.element)), load };
}
