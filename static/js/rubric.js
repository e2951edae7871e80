// The rubric's editor: line numbers, and jumping to a problem.

const text = document.getElementById("text");
const numbers = document.getElementById("line-numbers");
const lines = () => text.value.split("\n");

const showNumbers = () => {
  numbers.textContent = lines().map((_, index) => index + 1).join("\n");
  numbers.scrollTop = text.scrollTop;
};

const goTo = (line) => {
  const start = lines().slice(0, line - 1).reduce((sum, { length }) => sum + length + 1, 0);
  text.focus({ preventScroll: true });
  text.setSelectionRange(start, start + (lines()[line - 1]?.length ?? 0));
  text.scrollTo(0, (line - 6) * parseFloat(getComputedStyle(text).lineHeight));
};

text.addEventListener("scroll", () => (numbers.scrollTop = text.scrollTop));
text.addEventListener("input", showNumbers);

const problems = [...document.querySelectorAll("[data-goes-to-line]")];
for (const problem of problems) {
  problem.addEventListener("click", (event) => {
    event.preventDefault();
    goTo(Number(problem.dataset.goesToLine));
  });
}
showNumbers();
problems[0]?.click();
