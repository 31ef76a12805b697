// The library's folders, and what can be done to each.

import { action, actionButton, writeButton } from "../action.js";
import { addressOf } from "../address.js";
import { get, post } from "../api.js";
import { config } from "../config.js";
import { breakable, button, h, icon, iconButton } from "../dom.js";
import { counted } from "../format.js";
import { confirmThen, openSheet, sheetFooter } from "../parts/dialog.js";
import { folderName, isActive, isOffline, isUpload } from "../status.js";
import { toast } from "../toast.js";
import { folderOptions } from "./options.js";

const LEAVING_OUT = "Videos and PDFs that you leave out are taken out of the library. No file is touched.";

export const rescan = (asked) => post("folders/rescan", asked);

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
  const label = uploads ? "Forget and delete" : "Forget";
  confirmThen(`Forget ${folderName(path)}?`, text, label, () => forget(path, uploads));
}

const remark = (text, remedy) => h("p.remark.path", text, remedy);

// An unplugged drive's folder looks empty too, so only the user can say that the pictures are gone.
function askIfGone(path) {
  const text = "If this is a drive that is not plugged in, cancel. Otherwise its pictures leave the library.";
  const title = `Are the pictures in ${folderName(path)} gone?`;
  confirmThen(title, text, "They are gone", () => post("folders/confirm-empty", { path }));
}

function chooseOptions(folder) {
  // Whatever is uploaded is meant to be indexed.
  const options = folderOptions(folder, isUpload(folder.path) ? ["words", "ocr"] : undefined);
  const save = async () => {
    const changes = options.changes();
    await rescan({ paths: [folder.path], ...changes, model: changes.words || null });
    dialog.close();
  };
  const title = `What to index in ${folderName(folder.path)}`;
  const footer = sheetFooter(actionButton("Save", null, save, ".primary"));
  const { dialog } = openSheet("confirm", title, options.element, h("p.muted", LEAVING_OUT), footer);
}

function remarksOn({ path, offline, empty, paused, words }, { needs_rescan }) {
  const remedy = (label, asked) =>
    writeButton(label, null, () => rescan({ paths: [path], ...asked }), ".small");
  const gone = (lost) => !config.readOnly && button("Are they gone?", null, () => askIfGone(lost), ".small");
  return [
    offline.map((lost) =>
      empty.includes(lost)
        ? remark(`Empty, with its pictures kept: ${lost}`, gone(lost))
        : remark(`Offline, with its pictures kept: ${lost}`),
    ),
    needs_rescan.includes(path) && remark("Pictures may be missing since a repair.", remedy("Rescan")),
    paused && remark("Indexing was stopped before its end.", remedy("Resume")),
    !words && remark("Not searchable by words.", remedy("Index for words", { model: true, words: true })),
  ];
}

export function folderRow(folder, status) {
  const { path, images, exclude, words, ocr, videos, documents } = folder;
  const name = folderName(path);
  const kinds = [words && !ocr && "text", !videos && "videos", !documents && "PDFs"].filter(Boolean);
  const leftOut = [...kinds, ...exclude].join(", ");
  const tool = (verb, shape, work) => iconButton(`${verb} ${name}`, shape, action(work));
  const tools = [
    iconButton(`Options for ${name}`, "filter", () => chooseOptions(folder)),
    tool("Rescan", "rescan", () => rescan({ paths: [path] })),
    tool("Forget", "trash", () => askToForget(path)),
  ];
  return h(
    "li",
    { "data-key": path },
    icon(isOffline(path) ? "offline" : "folder"),
    h(
      ".grow",
      h("a.path", { href: addressOf("", { folder: path }) }, h("b", name)),
      h("p.muted.path", `${counted(images, "picture")} · `, breakable(path)),
      leftOut && h("p.muted.path", `Without ${leftOut}`),
      remarksOn(folder, status),
    ),
    !config.readOnly && h(".folder-tools", tools),
  );
}
