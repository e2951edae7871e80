// The rubric's forms: adding a row, and confirming by ticking or correcting.

const tickOf = (row) => row?.querySelector('input[name$="-confirmed"]');

function addRow(section) {
  const total = section.querySelector('input[name$="-TOTAL_FORMS"]');
  const rows = section.querySelector(".entries");
  const blank = section.querySelector("template").innerHTML;
  rows.insertAdjacentHTML("beforeend", blank.replaceAll("__prefix__", total.value++));
  rows.lastElementChild.querySelector("input, textarea").focus();
}

document.addEventListener("click", ({ target }) => {
  const section = target.closest("section");
  if (target.closest("[data-adds-row]")) addRow(section);
  if (!target.closest("[data-ticks-all]")) return;
  for (const row of section.querySelectorAll("[data-confirmable]")) {
    if (tickOf(row) && row.querySelector("select").value) tickOf(row).checked = true;
  }
});

// Correcting a row confirms it.
document.addEventListener("input", ({ target }) => {
  const row = target.closest("[data-confirmable]");
  const tick = tickOf(row);
  if (tick && target !== tick) tick.checked = !target.matches("select") || Boolean(target.value);
});

document.querySelector('[aria-invalid="true"]')?.focus();
