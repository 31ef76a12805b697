// The chips by which pictures are browsed: folders, years and months, or countries and towns.

import { addressOf } from "../address.js";
import { get } from "../api.js";
import { h, icon } from "../dom.js";
import { number } from "../format.js";
import { change } from "../history.js";
import { nameAmong } from "../paths.js";
import { isOffline } from "../status.js";
import { ownName } from "./suggestions.js";

const AT_FIRST = 12;

// An entry is `{ text, count, title, shape, changes, chosen }`. A click on a chosen one undoes it.
function row(name, entries, { all, ...params }, most = AT_FIRST) {
  if (!entries.length) return null;
  const chip = ({ text, count, title, shape, changes, chosen }) => {
    const href = addressOf("", { ...params, ...changes });
    const attributes = { href, title, "aria-current": chosen || null, "data-key": title ?? text };
    return h("a.chip", attributes, shape && icon(shape), h("span", text), h("span.muted", number(count)));
  };
  const listed = entries.filter(({ chosen }, i) => all || chosen || i < most);
  const rest = entries.length - listed.length;
  const onclick = () => change({ all: 1 }, { replace: true });
  const more = rest > 0 && h("button.chip", { onclick }, `${number(rest)} more`);
  return h("nav.chips", { "aria-label": name, "data-key": name }, listed.map(chip), more);
}

async function folders({ params, asked, page }, signal) {
  // The only root would be one needless step.
  const [only] = !params.folder && page.folders.length === 1 ? page.folders : [];
  const inside = only ? await get("pictures", { ...asked, folder: only.path, limit: 0 }, signal) : page;
  const paths = inside.folders.map(({ path }) => path);
  // Only the library's own folders can share a name.
  const others = (path) => (inside.folder ? [] : paths.filter((other) => other !== path));
  const entry = ({ path, images }) => ({
    text: nameAmong(path, others(path)),
    count: images,
    title: path,
    shape: isOffline(path) ? "offline" : "folder",
    changes: { folder: path },
  });
  return row("Folders", inside.folders.map(entry), params);
}

async function months({ params, filters }, signal) {
  const { labels } = await get("months", { ...filters, after: null, before: null }, signal);
  const { after = "", before = "" } = params;
  const byYear = Map.groupBy(labels, ({ text }) => text.slice(0, 4));
  const entry = (date, text, count, outer) => {
    const span = after === date && before === date ? outer : date;
    const chosen = after.startsWith(date) && before.startsWith(date);
    return { text, count, chosen, changes: { after: span, before: span } };
  };
  const total = (all) => all.reduce((sum, { count }) => sum + count, 0);
  const years = [...byYear].map(([year, all]) => entry(year, year, total(all), null));
  const open = years.find(({ chosen }) => chosen)?.text;
  const month = ({ text, count }) => {
    const parts = { month: "long", year: open ? undefined : "numeric", timeZone: "UTC" };
    return entry(text, new Date(text).toLocaleDateString(undefined, parts), count, open);
  };
  const listed = open ? byYear.get(open).toReversed() : labels.slice(0, AT_FIRST / 2);
  return [row("Years", years, params, 2 * AT_FIRST), row("Months", listed.map(month), params)];
}

async function places({ params, filters }, signal) {
  const { labels } = await get("places", { ...filters, place: null }, signal);
  if (!labels.length) return h("p.muted", "None of these pictures says where it was taken.");
  const { place = "" } = params;
  const outerOf = (text) => text.split(", ").slice(1).join(", ");
  const countryOf = (text) => text.split(", ").at(-1);
  // A region whose pictures are all from one town is left to that town.
  const wholly = new Set(labels.map(({ text, count }) => `${count} ${outerOf(text)}`));
  const isListed = ({ text, count }) => text === place || !wholly.has(`${count} ${text}`);
  const countries = labels.filter(({ text }) => !outerOf(text));
  const open = countries.find(({ text }) => text === countryOf(place))?.text;
  const towns = labels.filter(
    (each) => outerOf(each.text) && isListed(each) && (!open || countryOf(each.text) === open),
  );
  const entry = (shape, outer) => (label) => ({
    text: ownName(label),
    count: label.count,
    title: label.text,
    shape,
    chosen: [place, open].includes(label.text),
    changes: { place: label.text === place ? outer : label.text },
  });
  return [
    row("Countries", countries.map(entry(null, null)), params),
    row("Towns", towns.map(entry("place", open)), params),
  ];
}

// By the address's `by`: a tab's label, and what makes its chips. That takes the address's `params`,
// the `filters`, what the list was `asked`, and its first `page`.
export const WAYS = new Map([
  [undefined, ["Folders", folders]],
  ["month", ["Months", months]],
  ["place", ["Places", places]],
]);
