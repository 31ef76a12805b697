// The library sorted into groups of like pictures, and one group's pictures.

import { addressOf } from "../address.js";
import { get } from "../api.js";
import { blank, fill, h, heading, icon } from "../dom.js";
import { counted, number } from "../format.js";
import { countShown, firstOf, lengthen, showMoreButton } from "../paging.js";
import { field } from "../parts/field.js";
import { pictureGrid } from "../parts/grid.js";
import { methodChooser, methodsFor } from "../parts/methods.js";
import { resultJob } from "../parts/result-job.js";
import { thumbnail } from "../parts/tile.js";
import { patch } from "../patch.js";
import { library } from "../status.js";

const PAGE = 120;
const METHODS = methodsFor("picture", (method) => method.findsClasses);
const WORDS = {
  working: "Sorting pictures",
  invitation: "Sort the library into groups",
  takes: "In a library of this size that takes a while.",
};

function cover({ number: index, images, files }, params) {
  const shown = files.slice(0, files.length < 3 ? 1 : 3);
  const pictures = shown.map(({ id }) => thumbnail(id, { loading: "lazy", "data-key": id }));
  const href = addressOf("groups", { ...params, group: index + 1 });
  const caption = [h("b", `Group ${index + 1}`), h("span.muted", counted(images, "picture"))];
  return h("a.group", { href }, h(".mosaic", pictures), caption);
}

function overview() {
  const [title, body] = [h("div"), h("div")];
  const methods = methodChooser();
  const count = field(["count", "How many", { type: "number", min: 1, placeholder: "Auto" }]);
  const choices = h(".group-choices", methods.element, count.element);
  const sorting = resultJob("groups", body, { stopsFormer: true });

  async function show({ shown, ...params }, signal) {
    const request = { method: params.method ?? "look", count: Number(params.count) || null };
    const showTitle = (detail) => patch(title, heading("Groups", detail));
    showTitle("Pictures that belong together.");
    methods.show(request.method, METHODS);
    count.show(params);
    const job = await sorting.finished(request, WORDS, signal);
    if (!job) return;
    const fetchPage = (paging) => get(`groups/${job.id}`, paging, signal);
    const { total, notes, groups } = await firstOf("groups", countShown({ shown }, PAGE), fetchPage);
    showTitle(`${counted(total, "group")} of pictures that belong together.`);
    const covers = groups.map((group) => cover(group, { ...params, job: job.id }));
    patch(
      body,
      sorting.notices(job, request, { notes }),
      h(".groups", { "data-key": "covers" }, covers),
      groups.length < total && showMoreButton(() => lengthen(groups.length + PAGE)),
    );
  }

  return { element: h("div", title, choices, body), show };
}

// The address names the job whose cover was clicked, since the library may have changed.
function oneGroup(leaving) {
  const [title, grid] = [h("div"), pictureGrid(leaving)];

  async function show({ group, job, ...params }, signal) {
    const place = Number(group);
    const [{ total: groups }, { total }] = await Promise.all([
      get(`groups/${job}`, { limit: 0 }, signal),
      grid.load((offset, limit) => get(`groups/${job}/${place - 1}`, { offset, limit }, signal)),
    ]);
    const step = (label, shape, to) => {
      const href = to >= 1 && to <= groups ? addressOf("groups", { ...params, job, group: to }) : null;
      const described = { title: label, "aria-label": label, "aria-disabled": !href };
      return h("a.icon-button", { href, ...described, "data-repeats": true }, icon(shape));
    };
    const trail = h("nav.trail", h("a", { href: addressOf("groups", params) }, "Groups"), icon("right"));
    const steps = [step("Previous group", "left", place - 1), step("Next group", "right", place + 1)];
    const detail = `${counted(total, "picture")}, the most typical first.`;
    patch(title, trail, heading(`Group ${number(place)} of ${number(groups)}`, detail, steps));
  }

  return { element: h("div", title, grid.element), show };
}

export function groupsView(root, leaving) {
  const [all, one] = [overview(), oneGroup(leaving)];
  return (params, signal) => {
    if (!library.status.images) {
      return void fill(root, heading("Groups"), blank("groups", "There are no pictures to sort yet"));
    }
    const part = params.group && params.job ? one : all;
    if (!part.element.isConnected) fill(root, part.element);
    return part.show(params, signal);
  };
}
