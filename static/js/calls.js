// Moving through the call list. Focus marks the line, so Enter opens it as it would any link.

const links = [...document.querySelectorAll("[data-line]")];
const STEPS = { j: 1, k: -1 };

document.addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || document.querySelector("dialog[open]")) return;
  if (event.target.closest("input, select")) {
    if (event.key === "Escape") event.target.blur();
    return;
  }
  if (event.key === "/") {
    event.preventDefault();
    document.getElementById("search")?.select();
  } else if (event.key in STEPS) {
    const next = links.indexOf(document.activeElement) + STEPS[event.key];
    links[Math.min(Math.max(next, 0), links.length - 1)]?.focus();
  }
});

document.querySelector("table.calls tbody")?.addEventListener("click", (event) => {
  // Someone who has just selected a number to copy it does not want to leave the page.
  if (event.target.closest("a") || getSelection().toString()) return;
  event.target.closest("tr").querySelector("[data-line]").click();
});
