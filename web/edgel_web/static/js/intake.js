// Pictures that the user hands over: by choosing, dropping or pasting; to search with, or to add.

import { currentAddress, go } from "./address.js";
import { post } from "./api.js";
import { config } from "./config.js";
import { h } from "./dom.js";
import { keep } from "./kept.js";
import { library } from "./status.js";
import { action, toast } from "./toast.js";
import { bytes, counted } from "./words.js";

const FILES_PER_UPLOAD = 100;
const BYTES_PER_UPLOAD = Math.min(50e6, config.maxUploadBytes / 2);

function fits(file) {
  if (file.size < config.maxUploadBytes) return true;
  toast(`${file.name} is larger than the ${bytes(config.maxUploadBytes)} that this server takes.`);
  return false;
}

function searchWith([file]) {
  const { view, params } = currentAddress();
  const method = view === "search" ? params.method : null;
  if (fits(file)) go("search", { upload: keep(file), method });
}

function inBatches(files) {
  const batches = [];
  let size = Infinity;
  for (const file of files) {
    size += file.size;
    if (size > BYTES_PER_UPLOAD || batches.at(-1).length === FILES_PER_UPLOAD) {
      batches.push([]);
      size = file.size;
    }
    batches.at(-1).push(file);
  }
  return batches;
}

const addToLibrary = action(async (given) => {
  const files = given.filter(fits);
  const progress = toast("", 3600);
  let sent = 0;
  try {
    for (const batch of inBatches(files)) {
      progress.textContent = `Uploading: ${sent} of ${counted(files.length, "file")}`;
      const form = new FormData();
      for (const file of batch) form.append("image", file);
      await post("pictures", form);
      sent += batch.length;
    }
  } finally {
    progress.remove();
  }
  if (sent) toast(`Uploaded ${counted(sent, "file")}.`);
});

function choose(multiple, use) {
  const accept = "image/*,.heic,.heif,.jxl";
  const input = h("input", { type: "file", accept, multiple });
  input.onchange = () => input.files.length && use([...input.files]);
  input.click();
}

export const chooseQuery = () => choose(false, searchWith);
export const chooseAdditions = () => choose(true, addToLibrary);

export function acceptDropsAndPastes() {
  const veil = document.getElementById("drop-veil");
  const adds = () => currentAddress().view === "library" || library.status?.images === 0;
  const take = (event, { files }) => {
    if (!files.length) return;
    event.preventDefault();
    (adds() ? addToLibrary : searchWith)([...files]);
  };
  addEventListener("dragover", (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    veil.querySelector("span").textContent = `Drop to ${adds() ? "add to the library" : "search"}`;
    veil.hidden = false;
  });
  veil.addEventListener("dragleave", () => (veil.hidden = true));
  addEventListener("drop", (event) => {
    veil.hidden = true;
    take(event, event.dataTransfer);
  });
  addEventListener("paste", (event) => take(event, event.clipboardData));
}
