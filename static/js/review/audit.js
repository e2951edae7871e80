// The blind step: mark the criteria that the call fails. The rest pass.

import { Draft } from "./draft.js";
import { Items } from "./items.js";
import { describeTurns } from "./turns.js";

export function auditStep(root, items, turns) {
  const draft = new Draft(root.dataset.draft, { marks: {} });

  function show() {
    const answers = {};
    for (const item of items.all) {
      const answer = draft.value.marks[item.dataset.criterion] ?? { label: "pass", turns: [] };
      answers[item.dataset.criterion] = answer;
      item.dataset.turns = answer.turns.join(" ");
      item.querySelector("[data-cites]").textContent = describeTurns(answer.turns);
      Items.showChoice(item, answer.label);
    }
    const count = (label) => Object.values(answers).filter((mark) => mark.label === label).length;
    const parts = [[count("fail"), "failed"], [count("unsure"), "unsure"]].filter(([n]) => n);
    const summary = parts.map((part) => part.join(" ")).join(", ") || "nothing wrong";
    root.querySelector("#audit-summary").textContent = `Submit: ${summary}`;
    root.querySelector("#draft").value = JSON.stringify(answers);
  }

  function choose(label, item = items.current) {
    if (!item) return;
    draft.change(items.all.indexOf(item), ({ marks }) => {
      const name = item.dataset.criterion;
      const chosen = turns.chosen();
      if (marks[name]?.label === label && !chosen.length) delete marks[name];
      else marks[name] = { label, turns: chosen.length ? chosen : (marks[name]?.turns ?? []) };
    });
    turns.clearChosen();
    show();
    items.select(item);
  }

  const keys = { f: () => choose("fail"), u: () => choose("unsure") };
  for (const key of root.querySelectorAll("[data-digit]")) {
    keys[key.dataset.digit] = () => choose("fail", key.closest(".item"));
  }
  show();
  return { draft, keys, choose, show, first: items.all[0] };
}
