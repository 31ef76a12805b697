// Lists that grow by "Show more". The address says how many are `shown`, and all are fetched anew,
// so that none is there twice and Back finds the list as long as it was.

import { actionButton } from "./action.js";
import { h } from "./dom.js";
import { change } from "./history.js";

const MOST_IN_A_PAGE = 1000;

// One page with the first `count` of the list called `name`. `fetchPage` gets `{ offset, limit }`.
export async function firstOf(name, count, fetchPage) {
  const offsets = Array.from({ length: Math.ceil(count / MOST_IN_A_PAGE) }, (_, i) => i * MOST_IN_A_PAGE);
  const pageAt = (offset) => fetchPage({ offset, limit: Math.min(MOST_IN_A_PAGE, count - offset) });
  const pages = await Promise.all(offsets.map(pageAt));
  return { ...pages[0], [name]: pages.flatMap((page) => page[name]) };
}

// The whole of a list whose length is not known.
export async function allOf(name, fetchPage, offset = 0) {
  const { [name]: items } = await fetchPage({ offset, limit: MOST_IN_A_PAGE });
  if (items.length < MOST_IN_A_PAGE) return items;
  return items.concat(await allOf(name, fetchPage, offset + MOST_IN_A_PAGE));
}

export const countShown = ({ shown }, fallback) => (/^[1-9]\d{0,4}$/.test(shown) ? Number(shown) : fallback);

export const lengthen = (shown) => change({ shown }, { replace: true });

// Changes the view's list, which then starts again at its first page.
export const refine = (changes, how) => change({ ...changes, shown: null }, how);

export function showMoreButton(work) {
  return h(".centred", { "data-key": "more" }, actionButton("Show more", null, work));
}
