// Sorts a .flash-table by a header's button, and swaps its cells with their exact values, which stand in their titles.
"use strict";

(() => {
  const words = new Intl.Collator(undefined, { numeric: true });

  /** Compares two numbers' texts. A Number cannot tell long ones apart, so their digits settle a tie. @param {string} a @param {string} b */
  function byNumber(a, b) {
    const longer = a.length - b.length || Number(a > b) - Number(a < b);
    return Number(a) - Number(b) || (a.startsWith("-") ? -longer : longer);
  }

  /** @param {Element} holder @param {HTMLTableCellElement} header */
  function sort(holder, header) {
    const isNumeric = header.hasAttribute("data-numeric");
    // Numbers start with the largest.
    const descending = header.ariaSort ? header.ariaSort === "ascending" : isNumeric;
    for (const other of holder.querySelectorAll("th")) other.ariaSort = null;
    header.ariaSort = descending ? "descending" : "ascending";
    const showsExact = holder.querySelector('[data-exact][aria-pressed="true"]');
    const compare = isNumeric ? byNumber : words.compare;
    const rows = [...holder.querySelectorAll("tr")].slice(1).map((row) => {
      const cell = row.cells[header.cellIndex];
      return { row, isNull: cell.hasAttribute("data-null"), exact: (!showsExact && cell.title) || (cell.textContent ?? "") };
    });
    rows.sort((a, b) => (a.isNull || b.isNull ? Number(a.isNull) - Number(b.isNull) : compare(a.exact, b.exact) * (descending ? -1 : 1)));
    holder.querySelector("tbody")?.replaceChildren(...rows.map(({ row }) => row));
    holder.querySelector("[data-when-sorted]")?.removeAttribute("hidden");
  }

  /** @param {Element} holder @param {Element} button */
  function swapExact(holder, button) {
    button.ariaPressed = String(button.ariaPressed !== "true");
    for (const cell of holder.querySelectorAll("td")) {
      if (cell.title) [cell.textContent, cell.title] = [cell.title, cell.textContent ?? ""];
    }
  }

  document.addEventListener("click", ({ target }) => {
    const button = target instanceof Element ? target.closest("button") : null;
    const holder = button?.closest(".flash-table");
    if (!button || !holder) return;
    const header = button.closest("th");
    if (header) sort(holder, header);
    else if (button.hasAttribute("data-exact")) swapExact(holder, button);
  });
})();
