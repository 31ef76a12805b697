// The user's choices in the review, by path: files to `keep`, and files to `leave_out` of their
// groups. They last in this browser, and go with each request for the list.

import { showAgain } from "../history.js";
import { nameOf } from "../paths.js";
import { library } from "../status.js";
import { toast } from "../toast.js";

const NONE = { keep: [], leave_out: [] };
const key = () => `review ${library.status.store}`;

export const choices = () => JSON.parse(localStorage.getItem(key())) ?? NONE;

function choose(changes) {
  localStorage.setItem(key(), JSON.stringify({ ...choices(), ...changes }));
  return showAgain();
}

const without = (paths, unwanted) => paths.filter((path) => !unwanted.includes(path));

export const filesOf = (group) => [...group.files, ...(group.also_kept ?? [])];

// Another tab's choice enters this tab's download, so this tab must show it.
export function showChoicesOfOtherTabs(signal) {
  addEventListener("storage", (event) => event.key === key() && showAgain(), { signal });
}

export function keepInstead({ path, id }, group) {
  // The card may move to another section, since no file is given up for one that has less.
  if (id !== group.files[0].id) toast(`Keeping ${nameOf(path)}. A file that may have more stays too.`);
  const rivals = filesOf(group).map((file) => file.path);
  return choose({ keep: [...without(choices().keep, rivals), path] });
}

export const takeOut = (path) => choose({ leave_out: [...without(choices().leave_out, [path]), path] });
export const putBack = (path) => choose({ leave_out: without(choices().leave_out, [path]) });
export const forgetChoices = () => choose(NONE);
