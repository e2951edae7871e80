// The likely next call is fetched while the reviewer reads this one, so that a save can show it at
// once. The save still decides what comes next: if it is that call, unchanged, the answer is only
// the bar.

import { localise } from "../locale.js";

const HEADER = "Screen-Ahead";

let ahead;
let fetching;

export function parse(html) {
  const template = Object.assign(document.createElement("template"), { innerHTML: html });
  const root = document.adoptNode(template.content.firstElementChild);
  localise(root);
  return root;
}

export async function fetchAhead(root) {
  ahead = undefined;
  fetching?.abort();
  if (!root.dataset.ahead || root.dataset.step !== "review") return;
  fetching = new AbortController();
  try {
    const response = await fetch(root.dataset.ahead, { signal: fetching.signal, priority: "low" });
    const name = response.headers.get(HEADER);
    if (name) ahead = { name, root: parse(await response.text()) };
  } catch {
    // The save then brings the whole screen.
  }
}

export function takeAhead() {
  const taken = ahead;
  ahead = undefined;
  return taken;
}

// Resolves once the next frame is on screen, or as soon as the reviewer acts. A hidden tab paints none.
export function painted() {
  return new Promise((resolve) => {
    const waiting = new AbortController();
    const go = () => resolve(waiting.abort());
    for (const type of ["keydown", "pointerdown"]) addEventListener(type, go, { capture: true, signal: waiting.signal });
    requestAnimationFrame(() => setTimeout(go));
    setTimeout(go, 100);
  });
}

// Never rejects. A `status` of 0 says that the server could not be reached.
export async function saveBehind(form, submitter, name) {
  const body = new URLSearchParams(new FormData(form, submitter));
  body.set("in_queue", 1);
  await painted();
  const headers = { ...JSON.parse(document.body.getAttribute("hx-headers")), "HX-Request": "true", [HEADER]: name };
  try {
    const response = await fetch(form.getAttribute("hx-post"), { method: "POST", body, headers });
    const isSaved = response.headers.get("HX-Trigger")?.includes("review:saved");
    // A login that has ended is answered with a page, and not with an error.
    const status = response.ok && !isSaved ? 403 : response.status;
    return { isSaved, status, isOnlyBar: response.headers.has(HEADER), responseText: await response.text() };
  } catch {
    return { status: 0 };
  }
}
