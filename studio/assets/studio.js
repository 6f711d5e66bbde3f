// Draws the pages' charts, shows an upload's progress, and withdraws a review once its draft is edited.
/* global Flash */
"use strict";

(() => {
  /** @param {string} selector @returns {HTMLElement[]} */
  const all = (selector) => Array.from(document.querySelectorAll(selector));

  for (const into of all("[data-result]")) {
    /** @type {TableResult} */
    const result = { evidenceRows: [], ...JSON.parse(into.dataset.result ?? "") };
    const names = result.resultColumnContracts.map((column) => column.name);
    // Where the page does not say, a first column is a dimension even if it holds numbers, such as years.
    const allNumbers = result.resultColumnContracts.every((column) => /INT|DECIMAL|DOUBLE|FLOAT/.test(column.sqlDataType));
    const count = into.dataset.dimensions ?? (allNumbers ? "1" : undefined);
    Flash.drawResult(into, result, {
      chart: into.dataset.chart ?? "table", title: into.dataset.title, language: document.documentElement.lang,
      dimensions: count === undefined ? undefined : names.slice(0, Number(count)),
    });
  }
  for (const into of all("[data-report]")) Flash.drawReport(into, JSON.parse(into.dataset.report ?? ""));

  for (const editor of all("[data-editor]")) editor.addEventListener("input", () => all("[data-review]").forEach((review) => review.remove()));
  for (const field of all("[data-submits]")) {
    field.addEventListener("keydown", (event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && field.closest("form")?.requestSubmit());
  }

  // The form stays as it is, so that a file that was misread can be sent again with a correction.
  /** @param {HTMLFormElement} form */
  function upload(form) {
    const progress = /** @type {HTMLProgressElement} */ (form.querySelector("progress"));
    const button = /** @type {HTMLButtonElement} */ (form.querySelector("button"));
    const [outcome] = all("#outcome");
    const request = new XMLHttpRequest();
    request.upload.addEventListener("progress", (event) => { progress.value = event.loaded / event.total; });
    request.upload.addEventListener("load", () => progress.removeAttribute("value"));
    request.addEventListener("loadend", () => {
      const parts = request.responseXML?.querySelectorAll("#failure > *, #outcome > *, main > .narrow");
      outcome.replaceChildren(...(parts?.length ? parts : [form.dataset.upload ?? ""]));
      outcome.scrollIntoView({ block: "nearest" });
      progress.hidden = true;
      button.disabled = false;
    });
    request.open("POST", form.action);
    request.responseType = "document";
    request.send(new FormData(form));
    outcome.replaceChildren();
    progress.hidden = false;
    button.disabled = true;
  }
  for (const form of all("[data-upload]")) {
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      upload(/** @type {HTMLFormElement} */ (form));
    });
  }
})();
