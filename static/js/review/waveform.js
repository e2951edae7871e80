// The lanes above the conversation. The findings are marked from the panel, so a blind call has none.

const MARGIN_S = 1.5;
const HEARD_IN = { talks_over: ".overlap", ignored_interruption: ".overlap", slow_turn: ".silence", dead_air: ".silence" };

const svg = () => document.querySelector("#waveform svg");
const extent = ({ x, width }) => [x.baseVal.value, x.baseVal.value + width.baseVal.value];

function cited(selector, numbers = "") {
  const isCited = (mark) => mark.dataset.numbers.split(" ").every((number) => numbers.split(" ").includes(number));
  return [...(svg()?.querySelectorAll(selector) ?? [])].filter(isCited).map(extent);
}

// The stretches of the call that show a finding, in order, as [from, to] in seconds.
export function momentsOf({ criterion, turns, toolCalls }, margin = MARGIN_S) {
  const heard = Object.hasOwn(HEARD_IN, criterion) ? cited(HEARD_IN[criterion], turns) : [];
  const moments = heard.length ? heard : [...cited(".spoken", turns), ...cited(".tool", toolCalls)];
  const by = heard.length ? margin : margin / 10;
  const joined = [];
  for (const [from, to] of moments.sort(([one], [other]) => one - other)) {
    const last = joined.at(-1);
    if (last && from - by <= last[1] + margin) last[1] = Math.max(last[1], to + by);
    else joined.push([from - by, to + by]);
  }
  return joined;
}

export function showPlayhead(seconds) {
  const line = svg()?.querySelector(".playhead");
  for (const [name, value] of Object.entries({ x1: seconds, x2: seconds, visibility: "visible" })) line?.setAttribute(name, value);
}

// The time under the pointer, if it is over the lanes.
export function timeAt({ target, clientX }) {
  if (!svg()?.contains(target)) return undefined;
  const { left, width } = svg().getBoundingClientRect();
  return ((clientX - left) / width) * svg().viewBox.baseVal.width;
}

function markFindings() {
  if (!svg()) return;
  const create = (name) => document.createElementNS(svg().namespaceURI, name);
  const marks = [...document.querySelectorAll("#findings .finding")].flatMap((finding) =>
    momentsOf(finding.dataset, 0).map(([from, to]) => {
      const mark = create("rect");
      for (const [name, value] of Object.entries({ x: from, y: 53, width: to - from, height: 5 })) mark.setAttribute(name, value);
      mark.classList.toggle("current", finding.matches(".current"));
      mark.appendChild(create("title")).textContent = finding.querySelector(".item-title").textContent;
      mark.addEventListener("click", () => finding.click());
      return mark;
    }),
  );
  svg().querySelector(".found").replaceChildren(...marks.sort((one) => (one.matches(".current") ? 1 : -1)));
  document.querySelector(".waveform-key .found").hidden = !marks.length;
}

document.addEventListener("review:pointed", markFindings);
document.addEventListener("htmx:load", ({ target }) => target === svg() && markFindings());
// With or without audio, a click leads to the words that were spoken there.
document.addEventListener("click", (event) => {
  const seconds = timeAt(event);
  if (seconds === undefined || event.target.closest(".found")) return;
  const turn = [...svg().querySelectorAll(".spoken")].findLast((mark) => extent(mark)[0] <= seconds);
  document.getElementById(`turn-${turn?.dataset.numbers ?? 1}`)?.scrollIntoView({ block: "center" });
});
