// Ties the review screen together, again each time that htmx swaps in another call.

import { isShortcut } from "../app.js";
import { fetchAhead, painted, parse, saveBehind, takeAhead } from "./ahead.js";
import { auditStep } from "./audit.js";
import { reviewStep } from "./findings.js";
import { Items } from "./items.js";
import { Turns } from "./turns.js";

const HOLD_EVERY_MS = 120_000;
const STEPS = { audit: auditStep, review: reviewStep };
const LOST = "Keys pressed while this call was loading were not used.";
const FAILURES = {
  0: "the server could not be reached",
  403: "you are not allowed to, or your login has changed: reload the page",
  404: "this call was removed, or you may no longer see it",
};

let screen;
// Whether a key was pressed between one screen and the next, and so landed on neither.
let lostKey = false;
// The save of the call before this one, while it is on its way. It resolves to whether it worked.
let behind;

function open(root) {
  // A link to a turn or a finding keeps its fragment; a newly swapped call has none.
  const fragment = screen ? "" : location.hash;
  const sought = screen ? undefined : (root.querySelector("#sought")?.dataset ?? soughtInAddress());
  if (screen || location.pathname === "/review/") history.replaceState(null, "", root.dataset.address);
  // A message that came with the page was about the call that it opened on.
  if (screen) for (const message of document.querySelectorAll("#main > .notice")) message.remove();
  screen = { root, keys: {}, heldAt: Date.now() };
  if (!behind) fetchAhead(root);
  const undoSave = () => afterSave(() => screen.root.querySelector("#undo-save")?.click(), { isUndo: true });
  screen.keys.z = undoSave;
  if (!root.querySelector("#transcript")) return;

  const turns = new Turns(root.querySelector("#transcript"));
  const items = new Items(root, turns);
  const step = STEPS[root.dataset.step]?.(root, items, turns);
  screen.step = step;
  screen.keys = {
    j: () => items.move(1),
    k: () => items.move(-1),
    w: () => items.current?.querySelector(".definition")?.toggleAttribute("open"),
    ArrowDown: () => turns.move(1),
    ArrowUp: () => turns.move(-1),
    x: () => turns.toggleChosen(),
    d: () => turns.toggleToolCalls(),
    z: () => {
      // Once work on this call has begun, one press too many must not reach the call before.
      if (!step?.draft.isTouched) return undoSave();
      const undone = step.draft.undo();
      if (!undone) return showProblem("There is nothing more to undo on this call.");
      step.show();
      items.select(items.all[undone.item]);
    },
    ...step?.keys,
  };
  root.querySelector(".panel-body").addEventListener("click", (event) => {
    const item = event.target.closest(".item");
    const choice = event.target.closest("[data-choice]")?.dataset.choice;
    if (choice) step.choose(choice, item);
    else if (item && !event.target.closest("a, summary")) items.select(item);
  });
  const isLinked = ({ id, dataset }) => `#${id}` === fragment || (sought && dataset.criterion === sought.criterion);
  const linked = items.all.find(isLinked);
  // A fault that this scorecard lacks has no item, and no other may stand in for it.
  const first = sought ? linked : (linked ?? step?.first ?? items.all[0]);
  items.select(first, { scroll: !fragment || Boolean(linked) });
  if (sought?.turns) turns.lightUp(sought, { scroll: !fragment });
  root.querySelector(".panel-body").scrollTop = linked && !sought ? root.querySelector(".panel-body").scrollTop : 0;
}

// A link may name a criterion that has no gold label. An audit's own items are not meant.
function soughtInAddress() {
  const criterion = new URLSearchParams(location.search).get("criterion");
  return criterion && document.getElementById("review").dataset.step !== "audit" ? { criterion } : undefined;
}

// A colleague saved first. Nothing is replaced, or dropped, until the reviewer says which.
function offerChoice({ based_on }, submitter) {
  const { root, step } = screen;
  root.querySelector("#overtaken").hidden = false;
  root.querySelector('[data-does="replace"]').onclick = () => {
    step.draft.amend((value) => (value.based_on = based_on));
    step.show({ preview: false });
    submitter.click();
  };
  root.querySelector('[data-does="drop-draft"]').onclick = () => {
    step.draft.discard();
    location.reload();
  };
}

// Nothing else is sent until the last save is answered, nor at all if that brings another screen.
// An undo is about the call that was saved, so it holds whichever screen follows.
async function afterSave(act, { isUndo = false } = {}) {
  if (!behind) return act();
  const waiting = screen;
  if (waiting.isWaiting) return;
  waiting.isWaiting = true;
  const isSaved = await behind;
  waiting.isWaiting = false;
  if (isUndo ? isSaved : screen === waiting) act();
}

function show(root) {
  screen.root.replaceWith(root);
  // These two may be needed before the first frame. The rest can wait for it.
  for (const early of root.querySelectorAll("#reviewed-score, #undo-save")) htmx.process(early);
  htmx.trigger(root, "htmx:load");
  painted().then(() => htmx.process(root));
}

// The screen that is left is kept whole, with its draft and its place, until the save has worked.
function saveAndGoOn(submitter, ahead) {
  const left = screen;
  const scrolls = [...left.root.querySelectorAll(".conversation, .panel-body")].map((pane) => [pane, pane.scrollTop]);
  behind = saveBehind(left.root.querySelector("#decide"), submitter, ahead.name).then((answer) => {
    behind = undefined;
    if (answer.isSaved) {
      left.step.draft.discard();
      goOn(answer);
      return true;
    }
    screen.root.replaceWith(left.root);
    [screen, lostKey] = [left, false];
    history.replaceState(null, "", left.root.dataset.address);
    for (const [pane, top] of scrolls) pane.scrollTop = top;
    showFailure(answer, submitter);
    return false;
  });
  const bar = left.root.querySelector(".review-bar").cloneNode(true);
  for (const stale of bar.querySelectorAll(".saved, #undo-save")) stale.remove();
  bar.lastElementChild.prepend(Object.assign(document.createElement("span"), { className: "muted", textContent: "Saving…" }));
  ahead.root.querySelector(".review-bar").replaceWith(bar);
  show(ahead.root);
}

function goOn({ isOnlyBar, responseText }) {
  const answered = parse(responseText);
  if (!isOnlyBar) {
    // The queue has changed. Any keys pressed meanwhile stay in the draft of the call that they met.
    lostKey ||= Boolean(screen.step?.draft.isTouched);
    return show(answered);
  }
  screen.root.querySelector(".review-bar").replaceWith(answered);
  htmx.process(answered);
  fetchAhead(screen.root);
}

function showFailure({ status, responseText }, submitter) {
  if (status === 409) {
    const conflict = JSON.parse(responseText);
    showProblem(`Not saved: since you began, ${conflict.cause} Your draft is kept.`);
    return offerChoice(conflict, submitter);
  }
  const cause = status === 422 ? responseText : `${FAILURES[status] ?? "the server failed"}.`;
  showProblem(`Not saved: ${cause} Your draft is kept.`);
}

function showProblem(text) {
  const problem = screen.root.querySelector("#problem");
  if (problem) Object.assign(problem, { textContent: text, hidden: !text });
}

// The claim lasts only while its reviewer is at work, so that an abandoned tab frees the call.
function hold() {
  const { root, heldAt } = screen;
  if (!root.dataset.hold || Date.now() - heldAt < HOLD_EVERY_MS) return;
  screen.heldAt = Date.now();
  fetch(root.dataset.hold, { method: "POST", headers: JSON.parse(document.body.getAttribute("hx-headers")) });
}

window.addEventListener(
  "keydown",
  (event) => {
    if (event.target.id === "note") {
      const saves = event.key === "Enter" && (event.ctrlKey || event.metaKey);
      if (saves || event.key === "Escape") event.target.blur();
      if (saves) screen.root.querySelector("#decide .primary").click();
    }
    if (!isShortcut(event) || document.querySelector("dialog[open]")) return;
    // While a save is on its way, a key would land on a call that is already decided.
    const isBetween = screen.isWaiting || document.querySelector("#review :is(#decide, .btn).htmx-request");
    if (isBetween && event.key.length === 1 && !event.repeat) lostKey = true;
    if (!Object.hasOwn(screen.keys, event.key)) return;
    event.preventDefault();
    const moves = ["j", "k", "ArrowDown", "ArrowUp"].includes(event.key);
    if ((event.repeat && !moves) || isBetween) return;
    showProblem("");
    screen.keys[event.key]();
  },
  { capture: true },
);
for (const type of ["keydown", "pointerdown", "wheel"]) addEventListener(type, hold, { passive: true });

document.addEventListener("htmx:confirm", (event) => {
  const { issueRequest, triggeringEvent, verb } = event.detail;
  const waitForSave = () => {
    event.preventDefault();
    afterSave(issueRequest);
  };
  if (event.target.id !== "decide") {
    if (behind && verb === "post" && event.target.closest("#decide, :is(.call-title, .panel-body) .btn")) waitForSave();
    return;
  }
  // The keys that were lost may have been this call's marks, so it is not passed without a pause.
  const isUnmarked = screen.hasLostKeys && !screen.step.draft.isTouched;
  screen.hasLostKeys = false;
  const missing = screen.step.whatIsMissing?.() || (isUnmarked ? `${LOST} Press again to go on without them.` : "");
  showProblem(missing);
  if (missing) return event.preventDefault();
  if (behind) return waitForSave();
  const submitter = triggeringEvent?.submitter;
  const ahead = submitter?.name !== "scenario" && takeAhead();
  if (!ahead) return;
  event.preventDefault();
  saveAndGoOn(submitter, ahead);
});
addEventListener("beforeunload", (event) => behind && event.preventDefault());
document.addEventListener("htmx:afterRequest", ({ detail: { elt, successful, xhr, requestConfig } }) => {
  if (elt.id !== "decide" || successful) return;
  lostKey = false;
  showFailure(xhr, requestConfig.triggeringEvent.submitter);
});
// htmx fires two events on every element that it removes, and these hundreds need none.
document.addEventListener("htmx:beforeSwap", ({ detail: { shouldSwap, target } }) => {
  if (shouldSwap && target === screen.root) target.querySelector("#transcript")?.replaceChildren();
});
document.addEventListener("review:saved", () => screen.step.draft.discard());
document.addEventListener("htmx:load", () => {
  const root = document.getElementById("review");
  if (root === screen?.root) return;
  open(root);
  if (lostKey) showProblem(LOST);
  [screen.hasLostKeys, lostKey] = [lostKey, false];
  dispatchEvent(new Event("review:ready"));
});
