document.addEventListener("click", (event) => {
  const question = event.target.closest("[data-confirms]")?.dataset.confirms;
  if (question && !confirm(question)) event.preventDefault();
});
