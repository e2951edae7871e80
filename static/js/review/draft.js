// A reviewer's unsaved work on one call. It survives a reload, and each change can be undone.

const PREFIX = "callqa:draft:";

export class Draft {
  #key;
  #history = [];
  isTouched = false;

  constructor(name, start) {
    this.#key = PREFIX + name;
    const stored = JSON.parse(localStorage.getItem(this.#key));
    this.isRestored = stored !== null;
    this.value = stored ?? start;
  }

  // `item` is the place in the panel's list of what was decided, to which an undo returns.
  change(item, edit) {
    this.#history.push({ item, value: structuredClone(this.value) });
    this.amend(edit);
  }

  // A change that is no step of its own for undo, such as a letter typed.
  amend(edit) {
    edit(this.value);
    this.isTouched = true;
    localStorage.setItem(this.#key, JSON.stringify(this.value));
  }

  undo() {
    const earlier = this.#history.pop();
    const { note, based_on } = this.value;
    if (earlier) this.amend(() => (this.value = { ...earlier.value, note, based_on }));
    return earlier;
  }

  discard() {
    localStorage.removeItem(this.#key);
  }
}
