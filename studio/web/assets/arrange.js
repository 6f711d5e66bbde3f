// Moves and sizes the tiles of a form. The form is sent in the order in which they then stand.
import { find, findAll } from "./dom.js";

const board = find(".arranging", HTMLElement);
/** @type {HTMLElement | undefined} */
let dragged;

/** @param {HTMLElement} tile */
function offerMoves(tile) {
  for (const button of findAll("[data-move]", tile)) {
    button.addEventListener("click", () => {
      // The neighbour moves, so that the button keeps the focus.
      const isEarlier = button.dataset.move === "earlier";
      const neighbour = isEarlier ? tile.previousElementSibling : tile.nextElementSibling;
      if (neighbour) tile.insertAdjacentElement(isEarlier ? "afterend" : "beforebegin", neighbour);
      tile.scrollIntoView({ block: "nearest" });
    });
  }
  tile.addEventListener("dragstart", (event) => {
    if (!(event.target instanceof HTMLElement && event.target.matches(".grip"))) return;
    dragged = tile;
    event.dataTransfer?.setDragImage(tile, 24, 24);
  });
  tile.addEventListener("dragover", (event) => {
    if (!dragged) return;
    event.preventDefault();
    mark(tile);
  });
  tile.addEventListener("drop", (event) => {
    if (!dragged) return;
    event.preventDefault();
    const tiles = [...board.children];
    if (dragged !== tile) tile.insertAdjacentElement(tiles.indexOf(dragged) < tiles.indexOf(tile) ? "afterend" : "beforebegin", dragged);
  });
}

/** @param {HTMLElement} [target] the tile whose place the dragged one would take */
function mark(target) {
  for (const tile of board.children) tile.classList.toggle("target", tile === target);
}

/**
 * Shows another chart at once, where the tile has one to draw it in.
 * @param {HTMLElement} tile
 * @param {string} chart
 */
function redraw(tile, chart) {
  const place = findAll("[data-chart]", tile)[0];
  if (!place) return;
  /** @type {TableResult} */
  const result = JSON.parse(find("[data-result]", HTMLElement, tile).dataset.result ?? "");
  const dimensions = result.resultColumnContracts.slice(0, Number(place.dataset.dimensions)).map((column) => column.name);
  Flash.drawResult(place, result, { chart, dimensions, language: document.documentElement.lang });
}

for (const tile of findAll(".tile", board)) {
  offerMoves(tile);
  const width = find('[name^="width."]', HTMLSelectElement, tile);
  const chart = find('[name^="chart."]', HTMLSelectElement, tile);
  width.addEventListener("change", () => (tile.dataset.width = width.value));
  chart.addEventListener("change", () => redraw(tile, chart.value));
}

board.addEventListener("dragend", () => {
  dragged = undefined;
  mark();
});
