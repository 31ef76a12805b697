// What surrounds every view: the search box, the indexing light, and notices about the library.

import { fill, h, notice } from "./dom.js";
import { acceptDropsAndPastes, chooseQuery } from "./intake.js";
import { follow, isActive, library } from "./status.js";
import { counted, number } from "./words.js";

function showActivity(status) {
  const jobs = status?.jobs.filter((job) => isActive(job) && (job.files || !job.watched)) ?? [];
  const sum = (name) => jobs.reduce((total, job) => total + job[name], 0);
  const progress = sum("files") ? `${number(sum("files_done"))} of ${number(sum("files"))}` : "";
  const light = document.getElementById("activity");
  light.hidden = !jobs.length;
  if (!light.firstChild) fill(light, h(".spinner"), h("span"));
  light.lastChild.textContent = light.ariaLabel = `Indexing ${progress}`;
}

function noticesOf(status) {
  if (library.trouble) return [[library.trouble, ".bad"]];
  if (status.problem) return [[`Searching and indexing are paused. ${status.problem}`, ".bad"]];
  const notices = [];
  const idle = ["query", "index"].filter((q) => !status.workers.some((w) => w.queues.includes(q)));
  if (idle.length) {
    const work = idle.map((queue) => ({ query: "searches", index: "indexing" })[queue]);
    notices.push([`No worker is there for ${work.join(" or ")}. Start one: edgel worker`, ".bad"]);
  }
  if (status.without_model) {
    const all = status.without_model === status.images;
    const which = all ? "The library was" : `${counted(status.without_model, "picture")} got`;
    notices.push([
      `${which} indexed without the model, so matches go by edges and color alone. ` +
        "Run edgel index on the folders, with the model at hand, to fill in what is missing.",
    ]);
  }
  return notices;
}

export function startShell() {
  let shown;
  document.getElementById("choose-query").onclick = chooseQuery;
  acceptDropsAndPastes();
  follow((status) => {
    showActivity(status);
    const notices = noticesOf(status);
    if (shown === (shown = JSON.stringify(notices))) return;
    fill(
      document.getElementById("notices"),
      notices.map((each) => notice(...each)),
    );
  });
}
