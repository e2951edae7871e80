// Comments sit under their turns. Writing one, or assigning the call, happens in the dialog #ask.

const ask = () => document.getElementById("ask");

function place() {
  const arrived = document.getElementById("comments");
  if (!arrived || "placed" in arrived.dataset) return;
  arrived.dataset.placed = "";
  for (const old of document.querySelectorAll("#transcript .comment")) old.remove();
  for (const comment of [...arrived.children].reverse()) {
    const turns = document.querySelectorAll("#transcript .turn");
    (turns[comment.dataset.on - 1] ?? turns[turns.length - 1])?.after(comment);
  }
  if (location.hash.startsWith("#comment-")) document.getElementById(location.hash.slice(1))?.scrollIntoView({ block: "center" });
}

const pointedTurn = () => document.querySelector("#transcript .turn.cursor") ?? document.querySelector("#transcript .turn.cited");

document.addEventListener("htmx:load", place);
document.addEventListener("htmx:configRequest", ({ detail }) => {
  if (detail.elt.id === "comment") detail.parameters.turn = pointedTurn()?.dataset.turn ?? 1;
});
document.addEventListener("htmx:afterSwap", ({ target }) => target === ask() && !target.open && target.showModal());
document.addEventListener("htmx:afterRequest", ({ detail: { elt, successful, xhr } }) => {
  if (!elt.matches("#ask > form")) return;
  if (successful) {
    ask().close();
    // Or Enter would open the dialog again, where the reviewer means to save.
    return document.activeElement.blur();
  }
  const cause = xhr.status === 422 ? xhr.responseText : "The server failed, or could not be reached.";
  Object.assign(elt.querySelector("[role=alert]"), { textContent: `Not saved. ${cause}`, hidden: false });
});

// Without a keyboard, the button at the top of a long call would be out of reach.
document.addEventListener("review:pointed", () => {
  const button = document.getElementById("comment-here");
  const turn = document.querySelector("#transcript .turn.cursor");
  if (button && turn && button.parentElement !== turn) turn.append(button);
});
document.addEventListener(
  "click",
  (event) => {
    if (event.target.id === "comment-here") {
      event.stopPropagation(); // A click on a turn plays it.
      document.getElementById("comment").click();
    } else if (event.target.matches("[data-mentions]")) {
      const { text } = event.target.form.elements;
      const gap = /\S$/.test(text.value.slice(0, text.selectionStart)) ? " " : "";
      text.setRangeText(`${gap}${event.target.textContent} `, text.selectionStart, text.selectionEnd, "end");
      text.focus();
    }
  },
  { capture: true },
);
document.addEventListener("keydown", ({ key, ctrlKey, metaKey, target }) => {
  if (key === "Enter" && (ctrlKey || metaKey) && target.matches("#ask textarea")) target.form.requestSubmit();
});
