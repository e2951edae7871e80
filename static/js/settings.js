document.querySelector("[data-copies]")?.addEventListener("click", async ({ target }) => {
  const field = document.getElementById(target.dataset.copies);
  field.select();
  // The clipboard is only there on https and localhost. Elsewhere, the text is left selected.
  if (!navigator.clipboard) return;
  await navigator.clipboard.writeText(field.value);
  target.textContent = "Copied";
});
