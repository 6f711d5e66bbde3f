// Draws a measure over time against the earlier period.
import { make } from "./dom.js";

/** @typedef {{label: string, first: string, last: string, value: Cell, earlier: Cell, isPartial: boolean, told: string}} Point */

const earlierColour = "#98a1ae";
const mostDots = 40;

/** @param {HTMLElement} canvas @param {Style} style @param {Point[]} points */
function optionOf(canvas, style, points) {
  const { color: ink, borderTopColor: rule } = getComputedStyle(canvas);
  const paper = getComputedStyle(canvas.parentElement ?? canvas).backgroundColor;
  const [colour] = Figures.colours(1);
  /** @param {Cell} cell */
  const place = (cell) => (cell === null ? "-" : Number(cell));
  /** A point between two gaps has no line, and would not be seen without a dot. @param {"value" | "earlier"} key @param {number} i */
  const isAlone = (key, i) => (points[i - 1]?.[key] ?? null) === null && (points[i + 1]?.[key] ?? null) === null;
  /** @param {number} i */
  const nearsPartial = (i) => [i - 1, i, i + 1].some((at) => points[at]?.isPartial);
  /** @param {string} color @param {object} lineStyle @param {unknown[]} data */
  const line = (color, lineStyle, data) => ({ type: "line", color, lineStyle, data, symbol: "circle", showAllSymbol: true, emphasis: { disabled: true } });
  return {
    animation: false,
    grid: { left: 4, right: 12, top: 10, bottom: 22 },
    xAxis: { type: "category", data: points.map((p) => p.label), boundaryGap: points.length < 3, axisLine: { lineStyle: { color: rule } }, axisLabel: { color: ink, hideOverlap: true } },
    yAxis: { type: "value", splitNumber: 3, axisLabel: { color: ink, formatter: Figures.axisLabel(style, document.documentElement.lang) }, splitLine: { lineStyle: { color: rule } } },
    tooltip: { trigger: "axis", renderMode: "richText", confine: true, formatter: (/** @type {{dataIndex: number}[]} */ [at]) => points[at.dataIndex].told.replaceAll("{", "｛") },
    series: [
      line(earlierColour, { width: 1.25 }, points.map((p, i) => ({ value: place(p.earlier), symbolSize: isAlone("earlier", i) ? 4 : 0 }))),
      // The line to a partial period is dashed, so that its lower value is not taken for a fall.
      line(colour, { width: 2, type: "dashed" }, points.map((p, i) => ({
        value: nearsPartial(i) ? place(p.value) : "-", symbolSize: p.isPartial ? 7 : 0, itemStyle: { color: paper, borderColor: colour, borderWidth: 1.5 },
      }))),
      line(colour, { width: 2 }, points.map((p, i) => ({
        value: p.isPartial ? "-" : place(p.value), symbolSize: points.length <= mostDots || isAlone("value", i) ? 5 : 0,
      }))),
    ],
  };
}

/**
 * @param {HTMLElement} canvas
 * @param {(first: string, last: string) => void} narrow is told the days that were clicked, or dragged over
 */
export function drawTrend(canvas, narrow) {
  /** @type {{style: Style, points: Point[]}} */
  const { style, points } = JSON.parse(canvas.dataset.plot ?? "");
  const chart = Flash.keepPainted(canvas, () => optionOf(canvas, style, points));
  const band = make("div", "band");
  /** @type {number | undefined} */
  let from;
  /** @param {PointerEvent} event */
  const across = (event) => event.clientX - canvas.getBoundingClientRect().left;
  /** @param {number} x */
  const pointAt = (x) => points[Math.max(0, Math.min(points.length - 1, Math.round(chart.convertFromPixel({ xAxisIndex: 0 }, x))))];

  canvas.addEventListener("pointerdown", (event) => {
    // A finger has no other way to see a tooltip.
    if (event.button !== 0 || event.pointerType === "touch") return;
    from = across(event);
    canvas.setPointerCapture(event.pointerId);
  });
  canvas.addEventListener("pointermove", (event) => {
    if (from === undefined) return;
    band.style.left = `${Math.min(from, across(event))}px`;
    band.style.width = `${Math.abs(from - across(event))}px`;
    canvas.append(band);
  });
  canvas.addEventListener("pointerup", (event) => {
    if (from !== undefined) narrow(pointAt(Math.min(from, across(event))).first, pointAt(Math.max(from, across(event))).last);
  });
  canvas.addEventListener("lostpointercapture", () => {
    from = undefined;
    band.remove();
  });
}
