// Sends files one at a time, showing first the transfer and then the server's progress.
import { failure, find, findAll, stamp } from "./dom.js";
import { hold, renew } from "./session.js";

/**
 * @typedef {{step: string, done: number, total: number}} Progress
 * @typedef {{progress?: Progress, html?: string, failed?: boolean, message?: string}} Line
 */

const form = find("#upload", HTMLFormElement);
const picker = find("#files", HTMLInputElement);
const options = find("#options", HTMLDetailsElement);
let queue = Promise.resolve();
/** How many files wait or are being sent. */
let unfinished = 0;

/**
 * Sets reading options, and clears those that are not given.
 * @param {HTMLElement} within
 * @param {URLSearchParams} given
 */
function setOptions(within, given) {
  for (const field of findAll("input, select", within)) {
    const value = given.get(field.getAttribute("name") ?? "");
    if (field instanceof HTMLInputElement && field.type === "checkbox") field.checked = value !== null;
    else if ("value" in field) field.value = value ?? "";
  }
}

/** @param {HTMLFormElement} from */
function valuesOf(from) {
  return new URLSearchParams([...new FormData(from)].map(([name, value]) => [name, String(value)]));
}

/**
 * @param {string} response lines of JSON, of which the last may be unfinished
 * @param {boolean} ended
 * @returns {Line}
 */
function lastLine(response, ended) {
  const lines = response.split("\n").slice(0, ended ? undefined : -1);
  try {
    return JSON.parse(lines.findLast(Boolean) ?? "{}");
  } catch {
    return {}; // a proxy's own error page
  }
}

/**
 * @param {File} file
 * @param {URLSearchParams} query
 * @param {(progress: Progress) => void} report
 * @returns {Promise<Line>}
 */
async function send(file, query, report) {
  if (file.size > Number(form.dataset.max)) return { message: form.dataset.large };
  const obstacle = await renew();
  if (obstacle === "signed-out") {
    hold(obstacle);
    return { message: form.dataset.signedOut };
  }
  return new Promise((resolve) => {
    const request = new XMLHttpRequest();
    request.open("POST", `/upload?${query}`);
    request.setRequestHeader("Flash-CSRF", form.dataset.csrf ?? "");
    request.upload.addEventListener("progress", ({ loaded, total }) => {
      report({ step: `${Math.floor((100 * loaded) / total)}%`, done: loaded, total });
    });
    request.addEventListener("progress", () => {
      const { progress } = lastLine(request.responseText, false);
      if (progress) report(progress);
    });
    request.addEventListener("loadend", () => resolve(lastLine(request.responseText, true)));
    request.send(file);
  });
}

/**
 * What an answer about a taken name is good for.
 * @param {URLSearchParams} query
 */
function destination(query) {
  return JSON.stringify(["name", "knowledge_base"].map((field) => query.get(field) ?? ""));
}

/**
 * @param {File} file
 * @param {URLSearchParams} query the choices for it
 * @param {HTMLElement} [earlier] the card of an attempt that failed
 */
function enqueue(file, query, earlier) {
  query.set("file", file.name);
  const card = stamp("#job");
  const step = find("small", HTMLElement, card);
  const bar = find("progress", HTMLProgressElement, card);
  const outcome = find(".stack", HTMLElement, card);
  const retry = find("form", HTMLFormElement, card);
  find("h2", HTMLElement, card).textContent = file.name;
  if (earlier) earlier.replaceWith(card);
  else find("#jobs", HTMLElement).prepend(card);
  card.scrollIntoView({ block: "nearest" });

  unfinished++;
  queue = queue.then(async () => {
    const line = await send(file, query, (progress) => {
      step.textContent = progress.step;
      if (progress.total > 0) bar.value = progress.done / progress.total;
      else bar.removeAttribute("value");
    });
    unfinished--;
    step.hidden = bar.hidden = true;
    // The server's template has escaped this.
    if (line.html) outcome.innerHTML = line.html;
    else outcome.append(failure(line.message ?? form.dataset.offline));
    retry.hidden = Boolean(line.html) && !line.failed;
    if (line.failed) {
      retry.prepend(...findAll(".fields", options).map((fields) => fields.cloneNode(true)));
      retry.querySelectorAll("datalist").forEach((copy) => copy.remove());
      setOptions(retry, query);
    }
    /** @param {string} [taken] what to do if its name is taken */
    const again = (taken) => {
      const askedAbout = destination(query);
      for (const field of findAll("[name]", retry)) query.delete(field.getAttribute("name") ?? "");
      valuesOf(retry).forEach((value, name) => query.set(name, value));
      if (destination(query) !== askedAbout) query.delete("taken");
      else if (taken) query.set("taken", taken);
      enqueue(file, query, card);
    };
    retry.addEventListener("submit", (event) => {
      event.preventDefault();
      again();
    });
    for (const button of findAll("[data-again]", card)) button.addEventListener("click", () => again(button.dataset.again));
    card.dataset.ended = "";
    card.scrollIntoView({ block: "nearest" });
  });
}

form.addEventListener("submit", (event) => event.preventDefault());
addEventListener("beforeunload", (event) => {
  if (unfinished > 0) event.preventDefault();
});
picker.addEventListener("change", () => {
  if (!form.reportValidity()) {
    picker.value = "";
    return;
  }
  for (const file of picker.files ?? []) enqueue(file, valuesOf(form));
  // One file's date order, left in place, would silently decide the next one's.
  setOptions(options, new URLSearchParams());
  options.open = false;
  picker.value = "";
});
