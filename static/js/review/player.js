// The recording: a turn plays on a click or a key, and the transcript follows the audio.

const SPEEDS = [0.5, 0.75, 1, 1.25, 1.5, 1.75, 2, 2.5];
const FOLLOW_AGAIN_MS = 4000;

const find = (selector) => document.querySelector(selector);
const audio = () => find("#player audio");
const offset = () => Number(find("#player").dataset.offset);
const clock = (seconds) => `${Math.floor(seconds / 60)}:${String(Math.floor(seconds % 60)).padStart(2, "0")}`;
const complain = (text) => (find(".player-problem").textContent = text);
const pointedAt = () => find("#transcript .turn.cursor") ?? find("#transcript .turn.cited");

let startedFrom;
let scrolledAt = 0;

function play(turn) {
  if (turn?.dataset.at) audio().currentTime = Math.max(Number(turn.dataset.at) - offset(), 0);
  startedFrom = turn ?? startedFrom;
  // A pause, or the next call, interrupts this promise. The `error` event reports a real failure.
  audio().play().catch(() => {});
}

// A turn that was newly pointed at is played. Otherwise this pauses, or goes on.
function playOrPause() {
  const turn = pointedAt();
  const isNew = turn?.dataset.at && turn !== startedFrom;
  if (isNew && (audio().paused || turn.matches(".cursor"))) play(turn);
  else if (audio().paused) play(audio().ended ? turn : undefined);
  else audio().pause();
}

function setSpeed(step = 0) {
  const saved = SPEEDS.indexOf(Number(localStorage.getItem("speed") ?? 1));
  const speed = SPEEDS[saved + step] ?? SPEEDS[saved] ?? 1;
  localStorage.setItem("speed", speed);
  audio().playbackRate = speed;
  find("#player output").textContent = `${speed}×`;
}

function follow() {
  const { currentTime, duration, paused } = audio();
  const length = Number.isFinite(duration) ? duration : 0;
  Object.assign(find("#player [type=range]"), { max: length, value: currentTime });
  find("[data-elapsed]").textContent = `${clock(currentTime)} / ${clock(length)}`;
  find("[data-plays] span").textContent = paused ? "Play" : "Pause";
  if (paused && !currentTime) return;

  // Times can run backwards, so this is the turn that began last, not the last in the list.
  let speaking;
  for (const turn of document.querySelectorAll("#transcript .turn[data-at]")) {
    const at = Number(turn.dataset.at);
    if (at <= currentTime + offset() + 0.05 && at >= Number(speaking?.dataset.at ?? 0)) speaking = turn;
  }
  const before = find("#transcript .turn.playing");
  if (speaking === before) return;
  before?.classList.remove("playing");
  speaking?.classList.add("playing");
  if (Date.now() - scrolledAt > FOLLOW_AGAIN_MS) speaking?.scrollIntoView({ block: "nearest" });
}

const taggedTurns = () => find("#tagging").dataset.tagged.split(" ");

function showTags() {
  for (const badge of document.querySelectorAll(".mistranscribed")) badge.remove();
  for (const number of taggedTurns()) {
    const badge = Object.assign(document.createElement("span"), {
      className: "badge warn mistranscribed",
      textContent: "Mis-transcribed",
    });
    find(`#transcript [data-turn="${number}"] .turn-notes`)?.append(badge);
  }
}

// What is being heard, unless the reader has pointed at a turn since it began to play.
function turnToTag() {
  const cursor = find("#transcript .turn.cursor");
  return cursor && cursor !== startedFrom ? cursor : (find("#transcript .turn.playing") ?? cursor);
}

document.addEventListener("click", (event) => {
  if (!audio()) return;
  const turn = event.target.closest("#transcript .turn[data-at]");
  const step = event.target.closest("[data-speed]")?.dataset.speed;
  if (turn && !event.shiftKey && getSelection().isCollapsed) play(turn);
  if (step) setSpeed(Number(step));
  if (event.target.closest("[data-plays]")) playOrPause();
});
document.addEventListener("input", ({ target }) => {
  if (target.matches("#player [type=range]")) audio().currentTime = target.value;
});
// Keys stay quiet while a field has the focus, and a drag would leave it there.
document.addEventListener("pointerup", ({ target }) => target.matches("#player [type=range]") && target.blur());
document.addEventListener("wheel", () => (scrolledAt = Date.now()), { passive: true });

// Media events do not bubble.
for (const type of ["timeupdate", "durationchange", "play", "pause"]) {
  document.addEventListener(type, ({ target }) => target === audio() && follow(), true);
}
const unplayable = () => complain("The recording is missing, or this browser cannot play it.");
document.addEventListener("error", ({ target }) => target === audio() && unplayable(), true);

document.addEventListener("htmx:configRequest", (event) => {
  const { elt, parameters } = event.detail;
  const refuse = (text) => {
    complain(text);
    event.preventDefault();
  };
  if (elt.id === "tag") {
    const turn = turnToTag()?.dataset.turn;
    if (!turn) return refuse("Choose a turn first, with a click or the arrow keys.");
    complain("");
    Object.assign(parameters, { turn, tagged: !taggedTurns().includes(turn) });
  }
  const field = elt.matches("#player form") && elt.elements.file;
  if (field && field.files[0]?.size > field.dataset.maxMb * 1e6) {
    refuse(`The recording is over ${field.dataset.maxMb} MB, the limit. Save it as MP3.`);
  }
});

document.addEventListener("htmx:load", ({ target }) => {
  if (target.contains(find("#tagging"))) showTags();
  if (!target.contains(audio())) return;
  startedFrom = undefined;
  setSpeed();
  follow();
  if (audio().error) unplayable();
  if ("autoplay" in audio().dataset) play(pointedAt());
});
