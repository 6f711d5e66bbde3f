// Hands the page's results and reports to the renderer that the MCP App uses too.
import { find, findAll } from "./dom.js";

for (const place of findAll("[data-chart]")) {
  const figure = place.parentElement ?? document;
  /** @type {TableResult} */
  const result = JSON.parse(find("[data-result]", HTMLElement, figure).dataset.result ?? "");
  Flash.drawResult(place, result, {
    chart: place.dataset.chart ?? "table",
    title: figure.querySelector("figcaption")?.textContent ?? undefined,
    dimensions: result.resultColumnContracts.slice(0, Number(place.dataset.dimensions)).map((column) => column.name),
    language: document.documentElement.lang,
  });
}

for (const place of findAll("[data-report]")) {
  Flash.drawReport(place, JSON.parse(place.dataset.report ?? ""), undefined, document.documentElement.lang);
}
