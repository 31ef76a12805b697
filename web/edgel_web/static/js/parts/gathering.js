// What can be done with some files: download them as one zip, or remove those that are uploads.

import { send } from "../api.js";
import { h } from "../dom.js";
import { counted } from "../format.js";
import { showAgain } from "../history.js";
import { nameOf } from "../paths.js";
import { isOffline } from "../status.js";
import { toast } from "../toast.js";
import { confirmThen } from "./dialog.js";

// The server limits a field's length.
const IDS_IN_A_FIELD = 100;

// A form lets the browser stream the zip to disk. A refusal of it would replace the page, so the
// server is first asked to check the same request.
export async function downloadZip(files) {
  const ids = Map.groupBy(new Set(files.map(({ id }) => id)), (_, i) => Math.floor(i / IDS_IN_A_FIELD));
  const field = (some) => h("input", { type: "hidden", name: "id", value: some.join(" ") });
  const form = h("form", { method: "post", action: "api/v1/pictures/zip" }, [...ids.values()].map(field));
  const trial = new FormData(form);
  trial.append("check", true);
  await send("POST", "pictures/zip", { body: trial });
  document.body.append(form);
  form.submit();
  form.remove();
  if (files.some(({ path }) => isOffline(path))) toast("Offline files are left out. The zip lists them.");
}

export function askToRemove(uploads, then) {
  const what = uploads.length > 1 ? counted(uploads.length, "upload") : nameOf(uploads[0].path);
  const text = `The uploaded ${uploads.length > 1 ? "files are" : "file is"} deleted from Edgel, for good.`;
  confirmThen(`Remove ${what}?`, text, "Remove", async () => {
    const working = toast(`Removing ${what}…`, { seconds: Infinity });
    try {
      for (const file of uploads) {
        await send("DELETE", `pictures/${file.id}`, { params: { path: file.path } });
        then(file);
      }
    } finally {
      working.remove();
      showAgain();
    }
    toast(`Removed ${what}.`);
  });
}
