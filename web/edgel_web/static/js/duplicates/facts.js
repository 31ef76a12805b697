// What a file of a group is, and which of its facts tell it from the others.

import { bytes, counted, dimensions, dotted, duration, moment } from "../format.js";

export function measuresOf(file) {
  const extent = file.duration
    ? duration(file.duration)
    : file.kind === "document" && counted(file.pages, "page");
  return dotted(extent || dimensions(file), bytes(file.size), moment(file.date));
}

const metadataOf = ({ place, camera, description, keywords, rating }) =>
  [
    place?.split(", ")[0],
    camera,
    description && `“${description}”`,
    ...(keywords ?? []),
    rating && (rating < 0 ? "Rejected" : counted(rating, "star")),
  ].filter(Boolean);

export function ownFacts(file, files) {
  const isShared = (fact) => files.every((other) => metadataOf(other).includes(fact));
  return dotted(...metadataOf(file).filter((fact) => !isShared(fact)));
}
