// Pages are written with dates as "14 Jul 2026, 16:05" and numbers as "1,234.5". This puts them
// in the browser's own form. The time zone stays the one that the page chose, and what a person said,
// typed or named (anything under translate="no") stays as it is.

const VERBATIM = "[translate=no], .turn-text, .comment-text, .tool-call, .reason, .example, q, blockquote, pre, code, kbd, textarea, option, script, style";
const MONTHS = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split(" ");
const LEAP_YEAR = 2000;
const DAY = `(?<![\\w.:-])(?:(Mon|Tue|Wed|Thu|Fri|Sat|Sun) )?(?:(\\d\\d?) – )?(\\d\\d?) (${MONTHS.join("|")})\\b(?: (\\d{4})\\b)?`;
const NUMBER = String.raw`(?<=^|[\s(<>≥≤+−-])(?<!\w-)(\d{1,3}(?:,\d{3})+(?:\.\d+)?|\d+\.\d+)(?=$|[\s%;:)]|[.,](?!\w))`;
// "12:30" alone is a place in a call. A time of day has its date or zone, or is one end of a span.
const HOUR = String.raw`(?:[01]\d|2[0-3]):[0-5]\d(?::[0-5]\d)?(?![\d:]| [AP]M)`;
const CLOCK = String.raw`(?<![\w:+-])((?<=\d (?:${MONTHS.join("|")})(?: \d{4})?, |\d\d:\d\d to )${HOUR}|${HOUR}(?= (?:[A-Z]{3,5}\b|[+-]\d\d|to \d\d:\d\d)))`;
const FIGURE = new RegExp(`“[^”]*”|${DAY}|${NUMBER}|${CLOCK}`, "g");

const formats = new Map();
function format(Kind, options) {
  const key = JSON.stringify(options);
  if (!formats.has(key)) formats.set(key, new Kind(navigator.languages, options));
  return formats.get(key);
}

function local(whole, weekday, firstDay, day, month, year, number, clock) {
  if (clock) {
    const parts = clock.split(":");
    const options = { timeZone: "UTC", timeStyle: parts[2] ? "medium" : "short" };
    return format(Intl.DateTimeFormat, options).format(Date.UTC(LEAP_YEAR, 0, 1, ...parts));
  }
  if (!day && !number) return whole; // A quotation.
  if (number) {
    const places = number.split(".")[1]?.length ?? 0;
    if (places > 6) return whole;
    const options = { minimumFractionDigits: places, useGrouping: number.includes(",") };
    return format(Intl.NumberFormat, options).format(number.replaceAll(",", ""));
  }
  // Without a year, the date does not say which weekday it is.
  if (weekday && !year) return whole;
  const on = (date) => Date.UTC(year ?? LEAP_YEAR, MONTHS.indexOf(month), date);
  const options = { timeZone: "UTC", day: "numeric", month: "short", year: year && "numeric" };
  if (weekday) options.weekday = "short";
  const dates = format(Intl.DateTimeFormat, options);
  return firstDay ? dates.formatRange(on(firstDay), on(day)) : dates.format(on(day));
}

const done = new WeakSet();
export function localise(root) {
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) {
    const node = walker.currentNode;
    if (done.has(node) || !/\d/.test(node.data) || node.parentElement.closest(VERBATIM)) continue;
    done.add(node);
    const text = node.data.replace(FIGURE, local);
    if (text !== node.data) node.data = text;
  }
  done.add(root);
}

localise(document.body);
new MutationObserver((changes) => {
  for (const change of changes) change.addedNodes.forEach((node) => done.has(node) || localise(node));
}).observe(document.body, { childList: true, subtree: true });
