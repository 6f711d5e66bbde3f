// A dashboard's filters: lists to search and tick, and dates with presets. Their state is the page's address.
import { find, findAll, make } from "./dom.js";

const form = find(".pickers", HTMLFormElement);
const pauseMillis = 200;

/** @param {Record<string, string>} [more] */
function apply(more = {}) {
  const query = new URLSearchParams(more);
  const fields = new FormData(form);
  for (const [name, value] of fields) {
    // A preset moves with the calendar, so its days stay out of the address.
    const isOfPreset = fields.get("period") && (name === "start" || name === "end");
    if (value && !isOfPreset) query.append(name, String(value));
  }
  location.assign(`?${query}`);
}

/** @param {HTMLElement} picker */
const inputsOf = (picker) => [...picker.querySelectorAll("input")];

/**
 * Asks the server for the values that hold a text, and adds those that the list lacks.
 * @param {HTMLElement} picker
 * @param {string} text
 * @returns {Promise<boolean>} whether there are still more
 */
async function fetchValues(picker, text) {
  const field = picker.dataset.field ?? "";
  const response = await fetch(`${form.dataset.values}&${new URLSearchParams({ field, q: text })}`);
  if (!response.ok) throw new Error(response.statusText);
  /** @type {{values: string[], hasMore: boolean}} */
  const { values, hasMore } = await response.json();
  const listed = new Set(inputsOf(picker).filter((box) => box.type === "checkbox").map((box) => box.value));
  for (const value of values.filter((found) => !listed.has(found))) {
    const box = Object.assign(make("input", ""), { type: "checkbox", name: `f.${field}`, value });
    find(".options", HTMLElement, picker).append(make("label", "choice", box, value));
  }
  return hasMore;
}

/**
 * What is ticked stays in sight, since it will apply.
 * @param {HTMLElement} picker
 * @param {string} text
 * @param {string} note the one to show, unless nothing matches
 */
function showMatches(picker, text, note) {
  const boxes = inputsOf(picker).filter((box) => box.type === "checkbox");
  const matches = new Set(boxes.filter((box) => box.value.toLowerCase().includes(text.toLowerCase())));
  for (const box of boxes) box.closest("label")?.toggleAttribute("hidden", !box.checked && !matches.has(box));
  const shown = note || (matches.size ? "" : "none");
  for (const each of findAll("[data-note]", picker)) each.hidden = each.dataset.note !== shown;
}

/** @param {HTMLElement} picker @param {HTMLInputElement} search */
function offerSearch(picker, search) {
  const isLong = "more" in picker.dataset;
  let timer = 0;
  search.addEventListener("input", () => {
    const text = search.value.trim();
    clearTimeout(timer);
    showMatches(picker, text, isLong ? "more" : "");
    if (!isLong || !text) return;
    timer = setTimeout(async () => {
      const note = await fetchValues(picker, text).then((hasMore) => (hasMore ? "more" : ""), () => "failed");
      const now = search.value.trim();
      showMatches(picker, now, now === text ? note : "more");
    }, pauseMillis);
  });
  search.addEventListener("keydown", (event) => {
    const offered = findAll("label:not([hidden]) input:not(:checked)", picker);
    if (event.key === "Enter" && search.value.trim() && offered.length === 1) offered[0].click();
  });
  picker.addEventListener("toggle", () => picker.hasAttribute("open") && search.focus());
}

/** @param {HTMLElement} picker */
function offerPresets(picker) {
  const period = find('[name="period"]', HTMLInputElement, picker);
  for (const button of findAll("[data-preset]", picker)) {
    button.addEventListener("click", () => {
      period.value = button.dataset.preset ?? "";
      apply();
    });
  }
  picker.addEventListener("input", () => {
    period.value = "";
    for (const button of findAll("[data-preset]", picker)) button.ariaPressed = "false";
  });
}

for (const picker of findAll(".picker")) {
  const search = inputsOf(picker).find((input) => input.type === "search");
  if (search) offerSearch(picker, search);
  if (picker.matches(".dates")) offerPresets(picker);
  findAll("[data-clear]", picker)[0]?.addEventListener("click", () => {
    for (const input of inputsOf(picker)) Object.assign(input, input.type === "checkbox" ? { checked: false } : { value: "" });
    apply();
  });
}

for (const button of findAll("[data-add]")) button.addEventListener("click", () => apply({ add: button.dataset.add ?? "" }));

form.addEventListener("submit", (event) => {
  event.preventDefault();
  apply();
});

document.addEventListener("click", (event) => {
  for (const picker of findAll(".picker[open]")) {
    if (!event.composedPath().includes(picker)) picker.removeAttribute("open");
  }
});
