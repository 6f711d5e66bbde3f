// A list of completions above a text field, for the mouse and the arrow keys.
import { make } from "./dom.js";

/** @typedef {{text: string, note?: string, choose: () => void}} Completion */

const pauseMillis = 120;

/**
 * @param {HTMLInputElement} field
 * @param {HTMLElement} list
 * @param {(typed: string) => Promise<Completion[]>} complete
 */
export function offerCompletions(field, list, complete) {
  /** @type {Completion[]} */
  let offered = [];
  let active = -1;
  let timer = 0;

  /** @param {number} index */
  function activate(index) {
    active = index;
    [...list.children].forEach((item, i) => (item.ariaSelected = String(i === index)));
    list.children[index]?.scrollIntoView({ block: "nearest" });
    field.setAttribute("aria-activedescendant", list.children[index]?.id ?? "");
  }

  /** @param {Completion[]} completions */
  function show(completions) {
    offered = completions;
    list.replaceChildren(...completions.map(itemOf));
    list.hidden = completions.length === 0;
    field.ariaExpanded = String(!list.hidden);
    activate(-1);
  }

  /** @param {Completion} completion @param {number} index */
  function itemOf(completion, index) {
    const item = make("li", "", completion.text, make("small", "", completion.note ?? ""));
    item.id = `completion-${index}`;
    item.role = "option";
    item.addEventListener("click", () => take(completion));
    return item;
  }

  function forget() {
    clearTimeout(timer);
    timer = 0;
  }

  function close() {
    forget();
    show([]);
  }

  /** @param {Completion} completion */
  function take(completion) {
    close();
    completion.choose();
  }

  field.addEventListener("input", () => {
    clearTimeout(timer);
    activate(-1);
    const own = setTimeout(async () => {
      const completions = await complete(field.value);
      if (timer === own) show(completions);
    }, pauseMillis);
    timer = own;
  });

  field.addEventListener("keydown", (event) => {
    if (event.isComposing || offered.length === 0) return;
    if (event.key === "ArrowDown") activate((active + 1) % offered.length);
    else if (event.key === "ArrowUp") activate((Math.max(active, 0) + offered.length - 1) % offered.length);
    else if (event.key === "Escape") close();
    else if ((event.key === "Enter" || event.key === "Tab") && active >= 0) take(offered[active]);
    else return;
    event.preventDefault();
    // A late list must not replace the one that is being chosen from.
    forget();
  });

  // A click in the list must not take the focus from the field.
  list.addEventListener("mousedown", (event) => event.preventDefault());
  field.addEventListener("blur", close);
  field.form?.addEventListener("submit", close);
}
