// The recording: a turn plays on a click or a key, and the transcript follows the audio.

import { momentsOf, showPlayhead, timeAt } from "./waveform.js";

const SPEEDS = [0.5, 0.75, 1, 1.25, 1.5, 1.75, 2, 2.5];
const FOLLOW_AGAIN_MS = 4000;

const find = (selector) => document.querySelector(selector);
const audio = () => find("#player audio");
const offset = () => Number(find("#player").dataset.offset);
const clock = (seconds) => `${Math.floor(seconds / 60)}:${String(Math.floor(seconds % 60)).padStart(2, "0")}`;
const complain = (text) => (find(".player-problem").textContent = text);
const pointedAt = () => find("#transcript .turn.cursor") ?? find("#transcript .turn.cited");

let startedFrom;
// Whether the reader has pointed at a turn or a finding since the audio was last sent somewhere.
let hasPointed = false;
let moments = [];
let scrolledAt = 0;

function seek(seconds) {
  audio().currentTime = Math.max(seconds - offset(), 0);
  [hasPointed, moments] = [false, []];
}

function play(turn) {
  if (turn?.dataset.at) seek(Number(turn.dataset.at));
  [startedFrom, hasPointed] = [turn ?? startedFrom, false];
  // A pause, or the next call, interrupts this promise. The `error` event reports a real failure.
  audio().play().catch(() => {});
}

// A turn that was newly pointed at is played. Otherwise this pauses, or goes on.
function playOrPause() {
  const turn = pointedAt();
  if (hasPointed && turn?.dataset.at) play(turn);
  else if (audio().paused) play(audio().ended ? turn : undefined);
  else audio().pause();
}

function playMoments(wanted) {
  if (!wanted.length) return audio().pause();
  seek(wanted[0][0]);
  moments = wanted;
  play();
}

function playCited() {
  const cursor = find("#transcript .turn.cursor");
  const wanted = momentsOf(cursor ? { turns: cursor.dataset.turn } : (find(".item.current")?.dataset ?? {}));
  complain(wanted.length ? "" : "There is no moment to play: choose a finding or a turn that has a time.");
  playMoments(wanted);
}

// On every frame, since `timeupdate` comes only four times a second.
function keepTime() {
  if (!audio()) return;
  const now = audio().currentTime + offset();
  showPlayhead(now);
  if (moments.length && now >= moments[0][1]) playMoments(moments.splice(0).slice(1));
}

function animate(playing) {
  keepTime();
  if (!playing.paused && playing.isConnected) requestAnimationFrame(() => animate(playing));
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
  keepTime();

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
  if (event.target.closest("[data-plays-moment]")) playCited();
  const link = event.target.closest('.panel a[href^="#turn-"]');
  if (link && find(link.hash)?.dataset.at) play(find(link.hash));
  if (timeAt(event) !== undefined) seek(timeAt(event));
});
document.addEventListener("review:pointed", () => (hasPointed = true));
document.addEventListener("input", ({ target }) => {
  if (target.matches("#player [type=range]")) seek(Number(target.value) + offset());
});
// Keys stay quiet while a field has the focus, and a drag would leave it there.
document.addEventListener("pointerup", ({ target }) => target.matches("#player [type=range]") && target.blur());
document.addEventListener("wheel", () => (scrolledAt = Date.now()), { passive: true });

// Media events do not bubble.
for (const type of ["timeupdate", "durationchange", "play", "pause"]) {
  document.addEventListener(type, ({ target }) => target === audio() && follow(), true);
}
document.addEventListener("play", ({ target }) => target === audio() && animate(target), true);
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
  [startedFrom, hasPointed, moments] = [undefined, true, []];
  if (target.id === "player") htmx.trigger(document.body, "review:recorded");
  const linked = /^#turn-\d+$/.test(location.hash) && find(location.hash);
  if (linked?.dataset?.at) seek(Number(linked.dataset.at));
  setSpeed();
  follow();
  if (audio().error) unplayable();
  if ("autoplay" in audio().dataset) play(pointedAt());
});
