// A reviewer's unsaved work on one call. It survives a reload, and each change can be undone.

const PREFIX = "callqa:draft:";

export class Draft {
  #key;
  #history = [];

  constructor(name, start) {
    this.#key = PREFIX + name;
    const stored = JSON.parse(localStorage.getItem(this.#key));
    this.isRestored = stored !== null;
    this.value = stored ?? start;
  }

  change(edit) {
    this.#history.push(structuredClone(this.value));
    this.amend(edit);
  }

  // A change that is no step of its own for undo, such as a letter typed.
  amend(edit) {
    edit(this.value);
    localStorage.setItem(this.#key, JSON.stringify(this.value));
  }

  undo() {
    const earlier = this.#history.pop();
    if (earlier) this.amend(() => (this.value = { ...earlier, note: this.value.note }));
    return earlier !== undefined;
  }

  discard() {
    localStorage.removeItem(this.#key);
  }
}
