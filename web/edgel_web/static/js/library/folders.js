// The library's folders, and what can be done to each.

import { action } from "../action.js";
import { addressOf } from "../address.js";
import { get, post } from "../api.js";
import { config } from "../config.js";
import { breakable, button, h, icon, iconButton } from "../dom.js";
import { counted } from "../format.js";
import { closeAround, confirmThen, openSheet } from "../parts/dialog.js";
import { folderName, isActive, isOffline, isUpload } from "../status.js";
import { toast } from "../toast.js";
import { folderOptions } from "./options.js";

export const rescan = (asked) => action(() => post("folders/rescan", asked));

async function forget(path, uploads) {
  const name = folderName(path);
  let job = await post("folders/forget", { path, most_uploads: uploads });
  while (isActive(job)) job = await get(`jobs/${job.id}`, { wait: 1 });
  if (job.error) throw new Error(job.error);
  if (job.state === "done") toast(`Forgot ${name}.`);
}

// The server counts when asked, since folders may lie inside each other, and indexing may go on.
export async function askToForget(path) {
  const { images, uploads } = await get("folders/forget", { path });
  const files = uploads
    ? `${counted(uploads, "uploaded file")} will be deleted, for good.`
    : "No file is touched.";
  const text = `${counted(images, "picture")} will leave the library. ${files}`;
  confirmThen(`Forget ${folderName(path)}?`, text, uploads ? "Forget and delete" : "Forget", () =>
    forget(path, uploads),
  );
}

function remark(text, label, onclick) {
  return h("p.remark.path", text, label && !config.readOnly && button(label, null, onclick, ".small"));
}

// An unplugged drive's folder looks empty too, so only the user can say that the pictures are gone.
function askIfGone(path) {
  const text = "If this is a drive that is not plugged in, cancel. Otherwise its pictures leave the library.";
  confirmThen(`Are the pictures in ${folderName(path)} gone?`, text, "They are gone", () =>
    post("folders/confirm-empty", { path }),
  );
}

function chooseOptions(folder) {
  // Whatever is uploaded is meant to be indexed.
  const options = folderOptions(folder, isUpload(folder.path) ? ["words", "ocr"] : undefined);
  const save = action(async () => {
    const changes = options.changes();
    await post("folders/rescan", { paths: [folder.path], ...changes, model: changes.words || null });
    dialog.close();
  });
  const { dialog } = openSheet("confirm", `What to index in ${folderName(folder.path)}`, [
    options.element,
    h("p.muted", "Videos and PDFs that you leave out are taken out of the library. No file is touched."),
    h("footer.actions", button("Cancel", null, closeAround), button("Save", null, save, ".primary")),
  ]);
}

export function folderRow(folder, { needs_rescan }) {
  const { path, images, offline, empty, exclude, paused, words, ocr, videos, documents } = folder;
  const name = folderName(path);
  const leftOut = [words && !ocr && "text", !videos && "videos", !documents && "PDFs", ...exclude].filter(
    Boolean,
  );
  const tools = [
    iconButton(`Options for ${name}`, "filter", () => chooseOptions(folder)),
    iconButton(`Rescan ${name}`, "rescan", rescan({ paths: [path] })),
    iconButton(
      `Forget ${name}`,
      "trash",
      action(() => askToForget(path)),
    ),
  ];
  return h(
    "li",
    { "data-key": path },
    icon(isOffline(path) ? "offline" : "folder"),
    h(
      ".grow",
      h("a.path", { href: addressOf("", { folder: path }) }, h("b", name)),
      h("p.muted.path", `${counted(images, "picture")} · `, breakable(path)),
      leftOut.length > 0 && h("p.muted.path", `Without ${leftOut.join(", ")}`),
      offline.map((lost) =>
        empty.includes(lost)
          ? remark(`Empty, with its pictures kept: ${lost}`, "Are they gone?", () => askIfGone(lost))
          : remark(`Offline, with its pictures kept: ${lost}`),
      ),
      needs_rescan.includes(path) &&
        remark("Pictures may be missing since a repair.", "Rescan", rescan({ paths: [path] })),
      paused && remark("Indexing was stopped before its end.", "Resume", rescan({ paths: [path] })),
      !words &&
        remark(
          "Not searchable by words.",
          "Index for words",
          rescan({ paths: [path], model: true, words: true }),
        ),
    ),
    !config.readOnly && h(".folder-tools", tools),
  );
}
