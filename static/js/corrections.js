// Plays one turn, and stops at its end.

const MARGIN_S = 0.2;
const audio = document.querySelector("audio");
let stopAt = Infinity;

document.addEventListener("click", ({ target }) => {
  const { from, to } = target.closest("[data-from]")?.dataset ?? {};
  if (!from) return;
  audio.currentTime = Math.max(Number(from) - MARGIN_S, 0);
  stopAt = Number(to) + MARGIN_S;
  audio.play().catch(() => {}); // A pause interrupts this promise.
});
audio?.addEventListener("timeupdate", () => audio.currentTime >= stopAt && audio.pause());
audio?.addEventListener("pause", () => (stopAt = Infinity));
