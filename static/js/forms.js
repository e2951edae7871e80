// What every form does: Enter presses the nearest button, and nothing typed is lost unasked.

const SENT = "callqa:sent";
const DISCARD = "Discard what you have typed?";

const submitButtons = (form) => [...form.elements].filter(({ type }) => type === "submit");
// Not `form.action`, which a field named "action" would hide.
const address = (form) =>
  new URL(form.getAttribute("action") ?? form.getAttribute("hx-post") ?? "", location).pathname;

const guarded = (root = document) =>
  [...root.querySelectorAll('form[method="post"], form[hx-post]'), root.closest?.("form")].filter(
    (form) => form && !form.matches('[data-discardable], dialog:not([open]) *'),
  );

const isTick = ({ type }) => type === "checkbox" || type === "radio";

function isEdited(field) {
  if (field.matches("[hx-get], [data-autosubmit], [type=file], [type=hidden], :autofill")) return false;
  if (isTick(field)) return field.checked !== field.defaultChecked;
  // Comparing with a reset copy allows for how the browser tidies dates and picks a first option.
  const copy = field.cloneNode(true);
  const holder = document.createElement("form");
  holder.append(copy);
  holder.reset();
  return String(valueOf(copy)) !== String(valueOf(field));
}

function valueOf(field) {
  if (field.type === "select-multiple") return [...field.selectedOptions].map(({ value }) => value);
  return isTick(field) ? field.checked : field.value;
}

const fieldsOf = (form) => [...form.elements].filter((field) => field.matches("input, select, textarea"));
const isUnsaved = (form) => "unsaved" in form.dataset || fieldsOf(form).some(isEdited);

// Enter

function nearestButton(field) {
  // A button in a table row, list item or card of its own serves only the fields there.
  const buttons = submitButtons(field.form).filter(
    (button) => button.checkVisibility() && button.closest("tr, li, .card, form")?.contains(field),
  );
  for (let group = field; group; group = group.parentElement) {
    const near = buttons.filter((button) => group.contains(button));
    if (near.length) return near.find((button) => !button.matches(".danger")) ?? near[0];
  }
}

document.addEventListener("keydown", (event) => {
  const { key, target, defaultPrevented, isComposing } = event;
  if (key !== "Enter" || defaultPrevented || isComposing || !target.form) return;
  if (!target.matches("input:not([type=submit], [type=button], [type=file])")) return;
  const button = nearestButton(target);
  if (!button) return;
  event.preventDefault();
  button.click();
});

// Refusals by the browser, which says nothing about a field that it cannot show

document.addEventListener(
  "invalid",
  (event) => {
    const { target } = event;
    for (let part = target; (part = part.parentElement?.closest("details")); ) part.open = true;
    if (target.checkVisibility()) return;
    event.preventDefault();
    const label = target.labels[0]?.textContent ?? target.ariaLabel ?? target.name;
    const notice = document.getElementById("field-refused");
    notice.lastElementChild.textContent = `${label}: ${target.validationMessage}`;
    notice.hidden = false;
  },
  { capture: true },
);
document.addEventListener("input", () => (document.getElementById("field-refused").hidden = true));

// Leaving

let sending;

document.addEventListener("click", (event) => {
  const question = event.target.closest("[data-confirms]")?.dataset.confirms;
  if (question && !confirm(question)) event.preventDefault();
});

function send(form) {
  sending = form;
  if (form.matches("[data-discardable]")) return;
  const typed = fieldsOf(form)
    .map((field, place) => ({ field, place }))
    .filter(({ field }) => !["password", "file", "hidden"].includes(field.type))
    .filter(({ field }) => "unsaved" in form.dataset || isEdited(field))
    .map(({ field, place }) => ({ place, name: field.name, value: valueOf(field) }));
  if (typed.length || "unsaved" in form.dataset) {
    try {
      sessionStorage.setItem(SENT, JSON.stringify({ address: address(form), typed }));
    } catch {
      // Storage may be full or switched off, which must not stop the form from being sent.
    }
  }
}

window.addEventListener("submit", ({ target, defaultPrevented }) => {
  if (!defaultPrevented && target.getAttribute("method") === "post") send(target);
});
document.addEventListener("htmx:beforeRequest", ({ detail: { elt } }) => {
  if (elt.matches("form[hx-post]")) send(elt);
});
document.addEventListener("htmx:afterRequest", ({ detail: { elt, xhr } }) => {
  if (elt !== sending || xhr.getResponseHeader("HX-Redirect")) return;
  sending = undefined;
  sessionStorage.removeItem(SENT);
});

window.addEventListener("beforeunload", (event) => {
  if (guarded().some((form) => form !== sending && isUnsaved(form))) event.preventDefault();
  sending = undefined;
});

document.addEventListener("htmx:beforeSwap", ({ detail }) => {
  const { elt, triggeringEvent } = detail.requestConfig;
  const isLost = guarded(detail.target).some((form) => !form.contains(elt) && isUnsaved(form));
  // A part that refreshes itself waits until the typing in it is saved.
  if (detail.shouldSwap && isLost) detail.shouldSwap = Boolean(triggeringEvent) && confirm(DISCARD);
});

// Coming back unsaved

function putBack(form, typed) {
  const fields = fieldsOf(form);
  for (const { place, name, value } of typed) {
    const field = fields[place];
    if (field?.name !== name) continue;
    if (isTick(field)) field.checked = value;
    else if (Array.isArray(value)) for (const it of field.options) it.selected = value.includes(it.value);
    else field.value = value;
  }
  if (fields.some(isEdited)) form.closest("dialog")?.showModal();
}

// A form that the server has emptied was saved. One that shows or carries the typing was not.
const wasEmptied = (form, typed) =>
  typed.length > 0 &&
  typed.every(({ place, name, value }) => {
    const field = fieldsOf(form)[place];
    return field?.name === name && String(valueOf(field)) !== String(value);
  });

function pickUp(sent) {
  if (document.querySelector("[data-logs-in]")) {
    return sessionStorage.setItem(SENT, JSON.stringify({ ...sent, wasLoggedOut: true }));
  }
  sessionStorage.removeItem(SENT);
  const forms = [...document.querySelectorAll('form[method="post"], form[hx-post]')].filter(
    (form) => address(form) === sent.address,
  );
  if ("posted" in document.documentElement.dataset) {
    for (const form of forms) if (!wasEmptied(form, sent.typed)) form.dataset.unsaved = "";
  } else if (sent.wasLoggedOut || document.querySelector("[data-refusal]")) {
    for (const form of forms) putBack(form, sent.typed);
  }
}

const sent = JSON.parse(sessionStorage.getItem(SENT));
if (sent) pickUp(sent);
