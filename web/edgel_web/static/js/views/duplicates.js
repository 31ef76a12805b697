// The review of duplicates: what is safe to remove, what the user must judge, what are versions,
// and what was dismissed. Nothing is ever deleted.

import { actionButton } from "../action.js";
import { addressOf } from "../address.js";
import { post, saveAs, send } from "../api.js";
import { blank, button, fill, h, heading, iconButton, titled } from "../dom.js";
import { FILES_AT_FIRST, groupCard } from "../duplicates/card.js";
import { choices, forgetChoices, showChoicesOfOtherTabs } from "../duplicates/choices.js";
import { dismissed } from "../duplicates/dismissed.js";
import { bytes, counted, number } from "../format.js";
import { showAgain } from "../history.js";
import { allOf, countShown, firstOf, lengthen, refine, showMoreButton } from "../paging.js";
import { chooseLibraryFolder } from "../parts/chooser.js";
import { resultJob } from "../parts/result-job.js";
import { patch } from "../patch.js";
import { folderName, library } from "../status.js";

const PAGE = 30;
const MORE_FILES = 100;
// A page of groups lists this many of each one's `also_kept`, and does not count the rest.
const ALSO_KEPT_LISTED = 100;
const SECTIONS = {
  spare: "Safe to remove",
  undecided: "Your choice",
  versions: "Versions",
  dismissed: "Dismissed",
};
const NOTHING = { spare: "No spare files", undecided: "Nothing to choose", versions: "No versions" };
const TAKES = "In a library of this size that takes a while. One folder is quicker.";
const WORDS = {
  spare: { working: "Comparing pictures", invitation: "Find identical files and copies", takes: TAKES },
  versions: { working: "Looking for edits", invitation: "Find crops and other edits", takes: TAKES },
};

const moreButton = (count) => showMoreButton(() => lengthen(count + PAGE));

function folderChoice(folder) {
  const label = h("span.clipped", folder ? `In ${folderName(folder)}` : "In all folders");
  const choose = () => chooseLibraryFolder("Look in a folder", "Look here");
  const widen = folder && iconButton("Back to all folders", "close", () => refine({ in: null }));
  return h(".inline", button(label, "folder", choose, ".quiet"), widen);
}

// `page`, once it is there, gives the sections' counts.
function head(section, folder, page) {
  const tab = ([name, label]) => {
    const href = addressOf("duplicates", { in: folder, section: name === "spare" ? null : name });
    const count = { spare: page?.spare_groups, undecided: page?.undecided_groups }[name];
    const counter = count > 0 && h("span.counter", number(count));
    return h("a", { href, "aria-current": name === section ? "page" : null }, label, counter);
  };
  const tabs = h("nav.tabs", { "aria-label": "Sections" }, Object.entries(SECTIONS).map(tab));
  return [
    heading("Duplicates", "Edgel never deletes a file. Review the list, and then download it."),
    h(".tab-bar", tabs, section !== "dismissed" && folderChoice(folder)),
  ];
}

function summary(page, section, job) {
  const download = async () => {
    const table = send("POST", `duplicates/${job.id}/csv`, { body: { section, ...choices() } });
    showAgain(); // The disk may have changed, and the page should show what the list holds.
    await saveAs("edgel-duplicates.csv", await table);
  };
  const [title, detail] = {
    spare: [
      `${bytes(page.frees)} can be freed`,
      `${counted(page.spare_files, "spare file")} in ${counted(page.total, "group")}. A kept file has all that its spare ones have.`,
    ],
    undecided: [
      `${counted(page.total, "picture")} to compare`,
      "These files look the same, but each may have something of its own, so the list calls none spare. Compare them, and choose.",
    ],
    versions: [
      `${counted(page.total, "picture")} with versions`,
      "Cropped, turned, retouched or captioned. None of them is spare.",
    ],
  }[section];
  const hasChosen = Object.values(choices()).flat().length > 0;
  const tools = [
    hasChosen && actionButton("Reset my choices", "undo", forgetChoices, ".quiet"),
    actionButton("Download the list", "download", download, ".primary"),
  ];
  return h(".summary", { "data-key": "summary" }, titled("h2", title, detail), h(".actions", tools));
}

function nothingFound({ complete, undecided_groups }, section) {
  const undecided = `“${SECTIONS.undecided}” has ${counted(undecided_groups, "picture")} to compare.`;
  const elsewhere = section === "spare" && undecided_groups > 0 && undecided;
  return complete
    ? blank("check", NOTHING[section], elsewhere)
    : blank("warning", `${NOTHING[section]} so far`, "Some pictures could not be compared.");
}

export function duplicatesView(root, leaving) {
  const [top, body] = [h("div"), h("div")];
  const search = resultJob("duplicates", body);
  // How many files each opened card lists, by its first path.
  const opened = new Map();
  let shownSection;
  let counts;

  async function cardOf(group, review) {
    const [first] = group.paths;
    const count = opened.get(first) ?? FILES_AT_FIRST;
    const part = async (paging) => (await review({ group: first, ...paging })).groups[0];
    if (group.also_kept?.length === ALSO_KEPT_LISTED) group.also_kept = await allOf("also_kept", part);

    async function withFiles(wanted) {
      if (group.files.length >= Math.min(wanted, group.count)) return group;
      return { ...(await firstOf("files", wanted, part)), also_kept: group.also_kept };
    }

    return groupCard(await withFiles(count), count, withFiles, () => {
      opened.set(first, count + MORE_FILES);
      return showAgain();
    });
  }

  async function showSection(section, folder, count, signal) {
    const request = { folders: folder ? [folder] : [], versions: section === "versions" };
    const job = await search.finished(request, WORDS[section] ?? WORDS.spare, signal);
    if (!job) return;
    const review = (more) => post(`duplicates/${job.id}/review`, { section, ...choices(), ...more }, signal);
    const page = await firstOf("groups", count, review);
    const cards = await Promise.all(page.groups.map((group) => cardOf(group, review)));
    counts = { ...page, folder };
    patch(top, head(section, folder, counts));
    patch(
      body,
      search.notices(job, request, page),
      page.total
        ? [summary(page, section, job), h(".duplicates", { "data-key": "cards" }, cards)]
        : nothingFound(page, section),
      cards.length < page.total && moreButton(count),
    );
  }

  showChoicesOfOtherTabs(leaving);
  fill(root, h(".review", top, body));
  return async (params, signal) => {
    const section = Object.hasOwn(SECTIONS, params.section) ? params.section : "spare";
    const count = countShown(params, PAGE);
    patch(top, head(section, params.in, counts?.folder === params.in ? counts : null));
    if (shownSection !== (shownSection = section)) fill(body);
    if (section === "dismissed") patch(body, await dismissed(count, moreButton(count), signal));
    else if (library.status.images) await showSection(section, params.in, count, signal);
    else patch(body, blank("duplicates", "There are no pictures to compare yet"));
  };
}
