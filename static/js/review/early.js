// A call can be read before the screen's modules have arrived. Keys pressed meanwhile are held here
// and pressed again in order. A classic script, so that it runs before the page is shown.

{
  const held = [];

  const hold = (event) => {
    const isOurs = event.key.length === 1 || /^(Enter|Escape|Backspace|Arrow(Up|Down))$/.test(event.key);
    const isBrowsers = event.ctrlKey || event.metaKey || event.altKey;
    if (!isOurs || isBrowsers || event.target.closest("a, input, select, textarea")) return;
    event.preventDefault();
    event.stopImmediatePropagation();
    if (!event.repeat) held.push(event.key);
  };

  // The browser acts only on real keys, so what it would have done in a field is done by hand.
  const press = (key) => {
    const target = document.activeElement;
    if (!target.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true, cancelable: true }))) return;
    if (key === "Escape") return target.closest("dialog")?.close();
    if (!target.matches("textarea, input[type=text]") || key.startsWith("Arrow")) return;
    if (key === "Enter" && target.form) return target.form.requestSubmit();
    target.value = key === "Backspace" ? target.value.slice(0, -1) : target.value + (key === "Enter" ? "\n" : key);
    target.dispatchEvent(new Event("input", { bubbles: true }));
  };

  addEventListener("keydown", hold, { capture: true });
  addEventListener(
    "review:ready",
    () => {
      removeEventListener("keydown", hold, { capture: true });
      held.forEach(press);
    },
    { once: true },
  );
}
