// The library sorted into groups of like pictures, and one group's pictures.

import { addressOf, go } from "../address.js";
import { finished, get } from "../api.js";
import { blank, button, fill, h, heading, icon, notice } from "../dom.js";
import { methodChips } from "../parts/controls.js";
import { pictureGrid } from "../parts/grid.js";
import { thumbnail } from "../parts/tile.js";
import { library } from "../status.js";
import { action } from "../toast.js";
import { counted } from "../words.js";

const PAGE = 120;
const METHODS = ["look", "pose", "color", "classic", "orientation", "aeh"];

function cover({ number, images, files }, params, ticket) {
  const shown = files.slice(0, files.length < 3 ? 1 : 3);
  return h(
    "a.group",
    { href: addressOf("groups", { ...params, group: number + 1, ticket }) },
    h(".mosaic", null, shown.map(({ id }) => thumbnail(id, { loading: "lazy" }))),
    h("b", null, `Group ${number + 1}`),
    h("span.muted", null, counted(images, "picture")),
  );
}

function choices(params) {
  const chips = methodChips(METHODS, (method) => go("groups", { ...params, method }));
  chips.show(params.method ?? "look");
  const count = h("input", { type: "number", min: 1, placeholder: "Auto", value: params.count });
  count.onchange = () => count.reportValidity() && go("groups", { ...params, count: count.value });
  return h(".group-choices", null, chips.element, h("label.inline.muted", null, "How many", count));
}

async function showOne(root, ticket, group, params, signal) {
  const fetchPage = (offset, limit) => get(`groups/${ticket}/${group - 1}`, { offset, limit }, signal);
  const grid = pictureGrid(fetchPage, signal);
  const { total } = await grid.reload();
  const back = h("a", { href: addressOf("groups", params) }, "Groups");
  const detail = `${counted(total, "picture")}, the most typical first.`;
  fill(root, h("nav.trail", null, back, icon("right")), heading(`Group ${group}`, detail), grid.element);
  grid.layOut();
}

export async function showGroups(root, { group, ticket: shown, ...params }, signal) {
  if (!library.status.images) {
    return void fill(root, heading("Groups"), blank("groups", "There are no pictures to sort yet"));
  }
  const [title, body] = [h("div", null, heading("Groups", "Pictures that belong together.")), h("div")];
  fill(root, title, choices(params), fill(body, blank(null, "Sorting pictures")));
  // The groups whose cover was clicked, while the server has them; the library may have changed.
  const kept = shown && (await get(`tasks/${shown}`, {}, signal).catch(() => null))?.state === "done";
  const ticket = kept ? shown : await finished("groups", params, signal);
  if (group) return showOne(root, ticket, group, params, signal);
  const covers = h(".groups");
  const more = button("Show more", null, action(append));

  async function append() {
    const page = await get(`groups/${ticket}`, { offset: covers.children.length, limit: PAGE }, signal);
    covers.append(...page.groups.map((each) => cover(each, params, ticket)));
    more.hidden = covers.children.length >= page.total;
    return page;
  }

  const { total, notes } = await append();
  fill(title, heading("Groups", `${counted(total, "group")} of pictures that belong together.`));
  fill(body, notes.map((note) => notice(note)), covers, h(".centred", null, more));
}
