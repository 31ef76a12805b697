// Adding files to the library, in batches, and saying what became of each.

import { post } from "./api.js";
import { config } from "./config.js";
import { button, h } from "./dom.js";
import { bytes, capitalized, counted, number, sentences } from "./format.js";
import { closeAround, openSheet } from "./parts/dialog.js";
import { folderOf } from "./paths.js";
import { toast } from "./toast.js";

const FILES_PER_UPLOAD = 100;
const BYTES_PER_UPLOAD = Math.min(50e6, config.maxUploadBytes / 2);

// These concern one batch, so the upload goes on with the next.
const REFUSALS = ["bad_input", "too_large", "unreadable_picture"];

const refusal = (folder, name, reason) => ({ name: folder ? `${folder}/${name}` : name, reason });
const isMedia = ({ name }) => config.suffixes.some((suffix) => name.toLowerCase().endsWith(suffix));

export function tooLarge(file) {
  const most = config.maxUploadBytes;
  return file.size >= most && `larger than the ${bytes(most)} that this server takes`;
}

// A hidden file, or a folder of trash or thumbnails.
const isClutter = ({ name }) => name.startsWith(".") || config.systemFolders.includes(name.toLowerCase());

// The files in a dropped file or folder, as `{ file, folder }`, or `{ name, reason }` if unreadable.
export async function filesUnder(entry) {
  const folder = folderOf(entry.fullPath).slice(1);
  try {
    if (entry.isFile) return [{ file: await new Promise(entry.file.bind(entry)), folder }];
    const [reader, found] = [entry.createReader(), []];
    // Each call gives only some of the entries.
    for (let some; (some = await new Promise(reader.readEntries.bind(reader))).length;) {
      found.push(...(await Promise.all(some.filter((each) => !isClutter(each)).map(filesUnder))));
    }
    return found.flat();
  } catch (error) {
    return [{ name: entry.fullPath.slice(1), reason: `The browser cannot read it. ${error.message}` }];
  }
}

function* inBatches(given) {
  for (const [folder, inside] of Map.groupBy(given, (each) => each.folder)) {
    let [files, size] = [[], 0];
    for (const { file } of inside) {
      if (files.length === FILES_PER_UPLOAD || (files.length && size + file.size > BYTES_PER_UPLOAD)) {
        yield { folder, files };
        [files, size] = [[], 0];
      }
      files.push(file);
      size += file.size;
    }
    yield { folder, files };
  }
}

// Gives what became of each file: `{ new }` if it is kept, or `{ name, reason }`.
async function sendBatch({ folder, files }) {
  const form = new FormData();
  for (const file of files) {
    form.append("image", file);
    form.append("modified", new Date(file.lastModified).toISOString());
  }
  form.append("folder", folder ?? "");
  form.append("skip_unreadable", true);
  try {
    const { pictures, refused } = await post("pictures", form);
    return [...pictures, ...refused.map(({ name, reason }) => refusal(folder, name, reason))];
  } catch (error) {
    if (!REFUSALS.includes(error.kind)) throw error;
    if (files.length === 1 || error.message.startsWith("folder:")) {
      const reasonFor = (name) =>
        error.message.replace(`${name}: `, "").replace(/^folder: | Nothing was added\.$/, "");
      return files.map(({ name }) => refusal(folder, name, reasonFor(name)));
    }
    // The answer names only one file's reason.
    const outcomes = [];
    for (const file of files) outcomes.push(...(await sendBatch({ folder, files: [file] })));
    return outcomes;
  }
}

function report(outcomes, others) {
  const refused = outcomes.filter(({ reason }) => reason);
  const added = outcomes.filter((outcome) => outcome.new).length;
  const known = outcomes.length - refused.length - added;
  const summary = sentences(
    added ? `Uploaded ${counted(added, "file")}.` : "Nothing was added.",
    known && `${counted(known, "file was", "files were")} uploaded before.`,
    others && `Passed over ${counted(others, "file")} of another kind.`,
  );
  if (!refused.length) return toast(summary);
  const row = ({ name, reason }) =>
    h("li", h(".grow", h("p.path", name), h("p.remark", capitalized(reason))));
  openSheet("report", `${counted(refused.length, "file")} could not be added`, [
    h("p", summary),
    h("ul.rows", refused.map(row)),
    h("footer.actions", button("Close", null, closeAround, ".primary")),
  ]);
}

// `given` is as from `filesUnder`. Of the files in a folder, only pictures, videos and PDFs are sent.
export async function upload(given) {
  const wanted = given.filter(({ file, folder }) => !folder || isMedia(file));
  const [fitting, outcomes] = [[], []];
  for (const each of wanted) {
    const { file, folder } = each;
    if (!file) outcomes.push(each);
    else if (tooLarge(file)) outcomes.push(refusal(folder, file.name, `It is ${tooLarge(file)}.`));
    else fitting.push(each);
  }
  const progress = toast("", { seconds: Infinity });
  const staying = new AbortController();
  addEventListener("beforeunload", (event) => event.preventDefault(), { signal: staying.signal });
  let sent = 0;
  const reached = () => `${number(sent)} of ${counted(fitting.length, "file")}`;
  try {
    for (const batch of inBatches(fitting)) {
      progress.textContent = `Uploading: ${reached()}`;
      outcomes.push(...(await sendBatch(batch)));
      sent += batch.files.length;
    }
  } catch (error) {
    throw new Error(`The upload stopped after ${reached()}. ${error.message}`);
  } finally {
    staying.abort();
    progress.remove();
  }
  report(outcomes, given.length - wanted.length);
}
