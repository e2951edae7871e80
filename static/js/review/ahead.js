// The likely next call is fetched while the reviewer reads this one. The save still decides what
// comes next: if it is that call, unchanged, the answer is only the bar, and is joined to it here.

const HEADER = "Screen-Ahead";
const BAR = "<!-- bar -->";

let ahead;
let fetching;

export async function fetchAhead(root) {
  ahead = undefined;
  fetching?.abort();
  if (!root.dataset.ahead || root.dataset.step !== "review") return;
  fetching = new AbortController();
  try {
    const response = await fetch(root.dataset.ahead, { signal: fetching.signal, priority: "low" });
    const name = response.headers.get(HEADER);
    if (name) ahead = { name, html: await response.text() };
  } catch {
    // The save then brings the whole screen.
  }
}

// Kept with its request, since the screen may have moved on by the time that the answer comes.
const offered = new WeakMap();

document.addEventListener("htmx:beforeSend", ({ detail: { xhr, requestConfig } }) => {
  if (!ahead || requestConfig.verb !== "post") return;
  xhr.setRequestHeader(HEADER, ahead.name);
  offered.set(xhr, ahead.html);
});
document.addEventListener("htmx:beforeSwap", ({ detail }) => {
  if (!detail.xhr.getResponseHeader(HEADER)) return;
  const bar = detail.serverResponse;
  detail.serverResponse = offered.get(detail.xhr).replace(BAR, () => bar);
});
