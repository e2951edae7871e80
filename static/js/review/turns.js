// The conversation: a cursor on one turn, the turns chosen for a finding, and those that one cites.

export const describeTurns = (turns) =>
  turns.length ? `turn${turns.length > 1 ? "s" : ""} ${turns.join(", ")}` : "";

export class Turns {
  #root;
  #all;
  #cursor = -1;
  #moved = false;

  constructor(root) {
    this.#root = root;
    this.#all = [...root.querySelectorAll(".turn")];
    root.addEventListener("click", (event) => {
      const turn = event.target.closest(".turn");
      if (!turn) return;
      this.#place(this.#all.indexOf(turn));
      if (event.shiftKey) {
        getSelection().removeAllRanges();
        this.toggleChosen();
      }
    });
  }

  move(by) {
    // The first press picks up where the last finding left the reader.
    const cited = this.#all.findIndex((turn) => turn.matches(".cited"));
    const start = this.#moved ? this.#cursor + by : Math.max(cited, 0);
    this.#place(Math.min(Math.max(start, 0), this.#all.length - 1));
    this.#all[this.#cursor]?.scrollIntoView({ block: "nearest" });
  }

  toggleChosen() {
    if (!this.#moved) this.move(0);
    this.#all[this.#cursor]?.classList.toggle("chosen");
  }

  // The turns picked with `x`, or else the one under the cursor.
  chosen() {
    const picked = this.#all.filter((turn) => turn.matches(".chosen"));
    const turns = picked.length ? picked : this.#all.filter((turn) => turn.matches(".cursor"));
    return turns.map((turn) => Number(turn.dataset.turn));
  }

  clearChosen() {
    for (const turn of this.#all) turn.classList.remove("chosen", "cursor");
  }

  toggleToolCalls() {
    const details = [...this.#root.querySelectorAll("details")];
    const open = details.some((item) => !item.open);
    for (const item of details) item.open = open;
  }

  lightUp({ turns = "", toolCalls = "", quote = "" }, { scroll = true } = {}) {
    const [citedTurns, citedTools] = [turns.split(" "), toolCalls.split(" ")];
    for (const entry of this.#root.querySelectorAll(".turn, .tool-call")) {
      const { turn, toolCall } = entry.dataset;
      entry.classList.toggle("cited", citedTurns.includes(turn) || citedTools.includes(toolCall));
    }
    const cited = [...this.#root.querySelectorAll(".cited")];
    this.#underline(cited, quote);
    this.#announce();
    if (!cited.length || !scroll) return;
    this.#moved = false;
    for (const turn of this.#all) turn.classList.remove("cursor");
    // The last, then the first: when they fit together, both end up in view.
    cited.at(-1).scrollIntoView({ block: "center" });
    cited[0].scrollIntoView({ block: "nearest" });
  }

  #place(index) {
    this.#all[this.#cursor]?.classList.remove("cursor");
    this.#all[index]?.classList.add("cursor");
    [this.#cursor, this.#moved] = [index, true];
    this.#announce();
  }

  #announce() {
    this.#root.dispatchEvent(new Event("review:pointed", { bubbles: true }));
  }

  #underline(cited, quote) {
    const ranges = cited.flatMap((entry) => {
      const text = entry.querySelector(".turn-text")?.firstChild;
      const start = quote ? (text?.data?.indexOf(quote) ?? -1) : -1;
      if (start < 0) return [];
      const range = new Range();
      range.setStart(text, start);
      range.setEnd(text, start + quote.length);
      return [range];
    });
    CSS.highlights?.set("quote", new Highlight(...ranges));
  }
}
