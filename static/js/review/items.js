// The list in the panel, of findings or of an audit's criteria. One item is current.

export class Items {
  #root;
  #turns;

  constructor(root, turns) {
    [this.#root, this.#turns] = [root, turns];
  }

  get all() {
    return [...this.#root.querySelectorAll(".item")];
  }

  get current() {
    return this.#root.querySelector(".item.current");
  }

  select(item, { scroll = true } = {}) {
    this.current?.classList.remove("current");
    item?.classList.add("current");
    this.#turns.lightUp(item?.dataset ?? {}, { scroll });
    if (!item) return;
    item.focus({ preventScroll: true });
    if (scroll) item.scrollIntoView({ block: "nearest" });
  }

  move(by) {
    const { all, current } = this;
    this.select(all[all.indexOf(current) + by] ?? current ?? all[0]);
  }

  static showChoice(item, choice) {
    item.dataset.state = choice ?? "";
    for (const button of item.querySelectorAll("[aria-pressed]")) {
      button.setAttribute("aria-pressed", button.dataset.choice === choice);
    }
  }
}
