// An offer to index for words the folders that a search by words does not cover.

import { writeButton } from "../action.js";
import { h } from "../dom.js";
import { counted } from "../format.js";
import { showAgain } from "../history.js";
import { rescan } from "../library/folders.js";
import { patch } from "../patch.js";
import { follow, indexingJobs } from "../status.js";

// While `byWords` holds, it searches again when indexing has covered the first pictures, and the last.
export function wordsCoverage() {
  const element = h(".stack");

  function show(byWords, signal) {
    let before;
    follow((status) => {
      const lacking = byWords && status.without_words;
      const working = indexingJobs(status).length > 0;
      const label = lacking && `Index ${counted(lacking, "picture")} for words`;
      const offer = writeButton(label, "plus", () => rescan({ model: true, words: true }), "");
      patch(element, lacking && !working && offer);
      const covered = !lacking ? "all" : lacking < status.images ? "some" : "none";
      if (before && before !== "all" && before !== covered) showAgain();
      before = covered;
    }, signal);
  }

  return { element, show };
}
