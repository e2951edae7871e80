// Behaviour that every page shares.

// Keys stay quiet while someone types, and leave the browser's own shortcuts alone.
export const isShortcut = (event) =>
  !(event.ctrlKey || event.metaKey || event.altKey || event.defaultPrevented) &&
  !event.target.closest("textarea, select, input:not([type=checkbox], [type=radio])");

// A key presses the visible control that names it in `data-key`.
document.addEventListener("keydown", (event) => {
  if (!isShortcut(event)) return;
  const activates = event.key === "Enter" || event.key === " ";
  if (activates && event.target.closest("a, button, summary")) return;
  const scope = document.querySelector("dialog[open]") ?? document;
  const control = [...scope.querySelectorAll(`[data-key~="${CSS.escape(event.key)}"]`)].find(
    (candidate) => !candidate.disabled && candidate.checkVisibility(),
  );
  if (!control) return;
  event.preventDefault();
  // A held key must not save one call after another.
  if (!event.repeat) control.click();
});

document.addEventListener("change", (event) => {
  if (event.target.matches("[data-autosubmit]")) event.target.form.requestSubmit();
});

document.addEventListener("click", (event) => {
  const opener = event.target.closest("[data-opens]");
  if (opener) document.getElementById(opener.dataset.opens).showModal();
  event.target.closest("[data-closes]")?.closest("dialog").close();

  if (event.target.closest("[data-toggles-theme]")) {
    const root = document.documentElement;
    const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
    root.dataset.theme = (root.dataset.theme || system) === "dark" ? "light" : "dark";
    document.cookie = `theme=${root.dataset.theme}; path=/; max-age=31536000; samesite=lax`;
  }
});

// htmx leaves the page as it was when a request fails, which must never look like success.
const failure = () => document.getElementById("request-failed");
document.addEventListener("htmx:afterRequest", ({ detail }) => {
  failure().hidden = Boolean(detail.successful) || "ownErrors" in detail.elt.dataset;
});
