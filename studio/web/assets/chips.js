// The reading of a question as chips, each of which can be changed or cleared.
import { findAll, make } from "./dom.js";
import { say } from "./server.js";

/**
 * @typedef {{value: string, label: string, chosen?: boolean}} ChipOption
 * @typedef {{id: string, kind: string, label: string, options: ChipOption[], takesSeveral?: boolean, typed?: string, canBeCleared?: boolean}} Chip
 * @typedef {(chip: Chip, values: string[]) => void} Adjust no values clear the chip
 */

/** A list of more options than this has a field to search it. */
const shortList = 7;

/** @param {string} label @param {() => void} act */
function button(label, act) {
  const node = make("button", "", label);
  node.type = "button";
  node.addEventListener("click", act);
  return node;
}

/** @param {Chip} chip @param {ChipOption} option @param {Adjust} adjust */
function optionOf(chip, option, adjust) {
  if (chip.takesSeveral) {
    const box = Object.assign(make("input", ""), { type: "checkbox", value: option.value, checked: Boolean(option.chosen) });
    return make("label", "choice", box, option.label);
  }
  const node = button(option.label, () => adjust(chip, [option.value]));
  node.ariaPressed = String(Boolean(option.chosen));
  return node;
}

/**
 * The form that changes a chip. Its one field both searches the options and takes a value that they lack.
 * @param {Chip} chip
 * @param {Adjust} adjust
 */
function formOf(chip, adjust) {
  const options = make("div", chip.typed === "period" ? "options presets" : "options", ...chip.options.map((option) => optionOf(chip, option, adjust)));
  const field = make("input", "");
  field.placeholder = field.ariaLabel = say(chip.typed ? `type_${chip.typed}` : "search");
  field.hidden = !chip.typed && (!chip.takesSeveral || chip.options.length <= shortList);
  const form = make("form", "stack", ...(chip.takesSeveral ? [field, options] : [options, field]));
  if (chip.takesSeveral || chip.typed) form.append(make("div", "actions", make("button", "primary small", say("apply"))));
  const typed = () => field.value.trim();
  const ticked = () => [...options.querySelectorAll("input")].filter((box) => box.checked).map((box) => box.value);
  let tickedBeforeTyping = "";
  field.addEventListener("input", () => {
    tickedBeforeTyping = String(ticked());
    for (const option of findAll("label", options)) {
      option.hidden = !option.querySelector(":checked") && !option.textContent?.toLowerCase().includes(typed().toLowerCase());
    }
  });
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    event.stopPropagation();
    // A text that was followed by a tick only served to search.
    const isValue = typed() && chip.typed && (!chip.takesSeveral || tickedBeforeTyping === String(ticked()));
    const values = [...ticked(), ...(isValue ? [typed()] : [])];
    if (values.length || (chip.takesSeveral && chip.canBeCleared)) adjust(chip, values);
  });
  return form;
}

/** @param {string} className @param {string} label @param {HTMLElement} content */
function picker(className, label, content) {
  const node = make("details", `menu picker ${className}`, make("summary", "", label), make("div", "", content));
  node.setAttribute("name", "picker");
  return node;
}

/** @param {Chip} chip @param {Adjust} adjust */
function chipOf(chip, adjust) {
  const canChange = chip.options.length > 0 || chip.typed;
  const node = make("div", "chip", canChange ? picker("", chip.label, formOf(chip, adjust)) : make("span", "fixed", chip.label));
  node.dataset.kind = chip.kind;
  if (chip.canBeCleared) {
    const clear = button("×", () => adjust(chip, []));
    clear.className = "clear";
    clear.title = clear.ariaLabel = `${say("clear")} ${chip.label}`;
    node.append(clear);
  }
  return node;
}

/**
 * Asks first for the field, and then for its values.
 * @param {Chip[]} chips
 * @param {Adjust} adjust
 */
function filterAdder(chips, adjust) {
  const fields = make("div", "options", ...chips.map((chip) => button(chip.label, () => {
    step.replaceChildren(make("strong", "", chip.label), formOf(chip, adjust));
  })));
  const step = make("div", "stack", fields);
  const node = picker("adding", say("add_filter"), step);
  node.addEventListener("toggle", () => node.open || step.replaceChildren(fields));
  return node;
}

/** @param {Chip[]} chips @param {Adjust} adjust */
export function chipRow(chips, adjust) {
  const filters = chips.filter((chip) => chip.kind === "add_filter");
  return make("div", "pickers reading",
    ...chips.filter((chip) => !chip.kind.startsWith("add_")).map((chip) => chipOf(chip, adjust)),
    filters.length ? filterAdder(filters, adjust) : "",
    ...chips.filter((chip) => chip.kind === "add_group").map((chip) => picker("adding", say("add_group"), formOf(chip, adjust))));
}

document.addEventListener("click", (event) => {
  for (const open of findAll(".picker[open]")) {
    if (!event.composedPath().includes(open)) open.removeAttribute("open");
  }
});
