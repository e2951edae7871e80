// The review step: a decision on each of the machine's findings, and any that it missed.

import { Draft } from "./draft.js";
import { Items } from "./items.js";
import { describeTurns } from "./turns.js";

export function reviewStep(root, items, turns) {
  const $ = (selector) => root.querySelector(selector);
  const draft = new Draft(root.dataset.draft, JSON.parse($("#start").textContent));
  const found = items.all;
  const decision = (item) => draft.value.deductions[item.dataset.deduction];
  const undecided = () => found.filter((item) => !decision(item));
  const options = [...$("#add-criterion").options];

  function showAdded({ criterion, turns: cited, reason }, index) {
    const item = $("#added-finding").content.firstElementChild.cloneNode(true);
    const title = options.find((option) => option.value === criterion)?.dataset.title;
    Object.assign(item.dataset, { added: index, criterion, turns: cited.join(" ") });
    item.querySelector(".item-title").textContent = title ?? criterion;
    item.querySelector(".reason").textContent = reason;
    item.querySelector("[data-cites]").textContent = describeTurns(cited) || "the whole call";
    return item;
  }

  function write() {
    // A restored draft may hold decisions on a scorecard that has since been replaced.
    const decided = found.filter(decision).map((item) => [item.dataset.deduction, decision(item)]);
    const { scorecard } = $("#draft").dataset;
    const deductions = Object.fromEntries(decided);
    $("#draft").value = JSON.stringify({ based_on: null, ...draft.value, deductions, scorecard });
  }

  function show({ preview = true } = {}) {
    for (const item of found) Items.showChoice(item, decision(item));
    for (const item of root.querySelectorAll("#findings > [data-added]")) item.remove();
    $("#findings").append(...draft.value.added.map(showAdded));
    $("#finding-count").textContent = items.all.length;
    $("#note").value = draft.value.note;
    write();
    if (preview) htmx.trigger($("#reviewed-score"), "review:changed");
  }

  function choose(choice, item = items.current) {
    if (!item) return;
    const place = items.all.indexOf(item);
    if (item.dataset.deduction) {
      draft.change(place, ({ deductions }) => (deductions[item.dataset.deduction] = choice));
    } else if (choice === "rejected") {
      draft.change(place, ({ added }) => added.splice(item.dataset.added, 1));
    } else return;
    show();
    const later = undecided().find((other) => found.indexOf(other) > found.indexOf(item));
    items.select(later ?? undecided()[0] ?? (item.isConnected ? item : items.all.at(-1)));
  }

  function confirmRest() {
    const rest = undecided();
    if (!rest.length) return;
    draft.change(found.indexOf(rest[0]), ({ deductions }) => {
      for (const item of rest) deductions[item.dataset.deduction] = "confirmed";
    });
    show();
  }

  function whatIsMissing() {
    const rest = undecided();
    if (!rest.length) return "";
    items.select(rest[0]);
    const count = rest.length === 1 ? "One finding needs" : `${rest.length} findings need`;
    return `${count} a decision: confirm, reject or unsure.`;
  }

  $("#note").addEventListener("input", (event) => {
    draft.amend((value) => (value.note = event.target.value));
    write();
  });
  const openAddDialog = addDialog($("#add"), options, turns, (finding) => {
    draft.change(items.all.indexOf(items.current), ({ added }) => added.push(finding));
    show();
    items.select(items.all.at(-1));
  });
  $('[data-does="add"]').addEventListener("click", openAddDialog);
  $('[data-does="confirm-rest"]')?.addEventListener("click", confirmRest);

  const keys = {
    c: () => choose("confirmed"),
    C: confirmRest,
    r: () => choose("rejected"),
    u: () => choose("unsure"),
    n: () => $("#note").focus(),
  };
  show({ preview: draft.isRestored || Boolean($("#undone")) });
  return { draft, keys, choose, show, whatIsMissing, first: undecided()[0] ?? items.all[0] };
}

// Type a few letters of a criterion, then Enter. Returns the function that opens the dialog.
function addDialog(dialog, options, turns, onAdd) {
  const [search, list, reason, wording] = ["search", "criterion", "reason", "wording"].map((name) =>
    dialog.querySelector(`#add-${name}`),
  );
  const explain = () => (wording.textContent = list.selectedOptions[0]?.dataset.wording ?? "");

  function filter() {
    const words = search.value.toLowerCase().split(/\s+/);
    const matches = (option) => words.every((word) => `${option.text} ${option.value}`.toLowerCase().includes(word));
    list.replaceChildren(...options.filter(matches));
    list.selectedIndex = 0;
    explain();
  }

  search.addEventListener("input", filter);
  list.addEventListener("change", explain);
  search.addEventListener("keydown", (event) => {
    const by = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!by) return;
    event.preventDefault();
    list.selectedIndex = Math.min(Math.max(list.selectedIndex + by, 0), list.length - 1);
    explain();
  });
  dialog.addEventListener("submit", (event) => {
    event.preventDefault();
    dialog.close();
    const finding = { criterion: list.value, turns: turns.chosen(), reason: reason.value };
    turns.clearChosen();
    reason.value = "";
    onAdd(finding);
  });

  return () => {
    search.value = "";
    filter();
    dialog.querySelector("[data-cites]").textContent =
      describeTurns(turns.chosen()) || "On the whole call. To cite turns, choose them first with ↓ and x.";
    dialog.showModal();
  };
}
