// Ties the review screen together, again each time that htmx swaps in another call.

import { isShortcut } from "../app.js";
import { fetchAhead } from "./ahead.js";
import { auditStep } from "./audit.js";
import { reviewStep } from "./findings.js";
import { Items } from "./items.js";
import { Turns } from "./turns.js";

const HOLD_EVERY_MS = 120_000;
const STEPS = { audit: auditStep, review: reviewStep };
const FAILURES = {
  0: "the server could not be reached",
  403: "you are not allowed to, or your login has changed: reload the page",
};

let screen;

function open(root) {
  // A link to a turn or a finding keeps its fragment; a newly swapped call has none.
  const fragment = screen ? "" : location.hash;
  if (screen || location.pathname === "/review/") history.replaceState(null, "", root.dataset.address);
  screen = { root, keys: {}, heldAt: Date.now() };
  fetchAhead(root);
  const undoSave = () => root.querySelector("#undo-save")?.click();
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
      if (!step?.draft.undo()) return undoSave();
      step.show();
      items.select(step.first?.isConnected ? items.current ?? step.first : items.current);
    },
    ...step?.keys,
  };
  root.querySelector(".panel-body").addEventListener("click", (event) => {
    const item = event.target.closest(".item");
    const choice = event.target.closest("[data-choice]")?.dataset.choice;
    if (choice) step.choose(choice, item);
    else if (item && !event.target.closest("a, summary")) items.select(item);
  });
  const linked = items.all.find((item) => `#${item.id}` === fragment);
  items.select(linked ?? step?.first ?? items.all[0], { scroll: !fragment || Boolean(linked) });
  root.querySelector(".panel-body").scrollTop = linked ? root.querySelector(".panel-body").scrollTop : 0;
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
      if (saves) screen.root.querySelector("#decide").requestSubmit();
    }
    if (!isShortcut(event) || document.querySelector("dialog[open]")) return;
    if (!Object.hasOwn(screen.keys, event.key)) return;
    event.preventDefault();
    const moves = ["j", "k", "ArrowDown", "ArrowUp"].includes(event.key);
    // While a save is on its way, a key would land on a call that is already decided.
    if ((event.repeat && !moves) || screen.root.querySelector("#decide.htmx-request")) return;
    showProblem("");
    screen.keys[event.key]();
  },
  { capture: true },
);
for (const type of ["keydown", "pointerdown", "wheel"]) addEventListener(type, hold, { passive: true });

document.addEventListener("htmx:confirm", (event) => {
  if (event.target.id !== "decide") return;
  const missing = screen.step.whatIsMissing?.() ?? "";
  showProblem(missing);
  if (missing) event.preventDefault();
});
document.addEventListener("htmx:afterRequest", ({ detail: { elt, successful, xhr } }) => {
  if (elt.id !== "decide" || successful) return;
  const cause = xhr.status === 422 ? xhr.responseText : `${FAILURES[xhr.status] ?? "the server failed"}.`;
  showProblem(`Not saved: ${cause} Your draft is kept.`);
});
// htmx fires two events on every element that it removes, and these hundreds need none.
document.addEventListener("htmx:beforeSwap", ({ detail: { shouldSwap, target } }) => {
  if (shouldSwap && target === screen.root) target.querySelector("#transcript")?.replaceChildren();
});
document.addEventListener("review:saved", () => screen.step.draft.discard());
document.addEventListener("htmx:load", () => {
  const root = document.getElementById("review");
  if (root !== screen?.root) open(root);
});
