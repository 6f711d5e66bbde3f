// Writes cells as people read them, as the Studio's own pages do (studio/web/cell.go), and picks colours.
"use strict";

/**
 * @typedef {{unit?: string, format?: string, grain?: string}} Style
 * @typedef {Style & {name: string, sqlDataType: string}} Column
 */

/* exported Figures */
var Figures = (() => {
  const palette = ["#3b76d6", "#e08a2e", "#2f9e77", "#c9506b", "#8a6bd1", "#3aa6b9", "#a3923a", "#7d8694"];
  const goldenAngle = 137.508;
  const keptDigits = 4;
  const plainNumber = /^(-?\d+)(?:\.(\d+))?$/;
  const labelName = /(^|[_ .])(id|no|nr|key|code|year|zip|phone|sku)s?$|[年号码]$/i;
  const months = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];

  /** Puts commas into a number's text, which keeps every digit. @param {string} text */
  const grouped = (text) => (plainNumber.test(text) ? text.replace(/\d+/, (whole) => whole.replace(/\B(?=(\d{3})+$)/g, ",")) : text);
  /** @param {Column} column @param {string} text */
  const namesSomething = (column, text) => labelName.test(column.name) && !text.includes(".");
  /** @param {Style} style */
  const unitAfter = (style) => (style.unit === "%" ? "" : (style.unit ?? ""));

  /**
   * Rounds a number's text. It never passes through a Number, which would lose digits.
   * @param {string} exact @param {Style} style
   */
  function rounded(exact, style) {
    const parts = plainNumber.exec(exact);
    if (!parts) return { text: exact, isRounded: false };
    const isFraction = style.format === "percent";
    const fraction = (parts[2] ?? "").slice(isFraction ? 2 : 0);
    const isSmall = Math.abs(Number(exact)) < (isFraction ? 0.01 : 1);
    const leadingZeros = isSmall ? Math.max(fraction.search(/[1-9]/), 0) : 0;
    const most = style.format === "integer" ? 0 : Math.min(({ percent: 1, currency: 2 }[style.format ?? ""] ?? keptDigits) + leadingZeros, 100);
    const least = style.format === "currency" ? 2 : Math.min(fraction.length, most);
    const writer = new Intl.NumberFormat("en", { style: isFraction ? "percent" : "decimal", minimumFractionDigits: least, maximumFractionDigits: most });
    const text = writer.format(/** @type {Intl.StringNumericLiteral} */ (exact)) + (style.unit === "%" && !isFraction ? "%" : "");
    return { text, isRounded: /[1-9]/.test(fraction.slice(most)) };
  }

  /** Writes a figure that stands alone: with its unit, and saying if it was rounded. @param {Cell} cell @param {Column} style */
  function headline(cell, style) {
    if (cell === null) return "—";
    if (namesSomething(style, String(cell))) return String(cell);
    const { text, isRounded } = rounded(String(cell), style);
    return `${isRounded ? "≈\u00a0" : ""}${text} ${unitAfter(style)}`.trim();
  }

  /** Names the period that a date starts. @param {string} date @param {string} [grain] @param {string} [language] */
  function period(date, grain, language) {
    const parts = /^(\d{4})-(\d\d)-(\d\d)(?: (\d\d:\d\d))?/.exec(date);
    if (!parts || !grain) return date;
    const [year, month, day, time] = [parts[1], Number(parts[2]), Number(parts[3]), parts[4] ?? "00:00"];
    const quarter = Math.ceil(month / 3);
    const isChinese = language?.startsWith("zh");
    const whole = isChinese ? `${year}年${month}月${day}日` : `${months[month - 1]} ${day}, ${year}`;
    /** @type {Record<string, string>} */
    const names = isChinese
      ? { year: `${year}年`, quarter: `${year}年第${quarter}季度`, month: `${year}年${month}月`, week: `${whole}起一周` }
      : { year, quarter: `Q${quarter} ${year}`, month: `${months[month - 1]} ${year}`, week: `Week of ${whole}` };
    return names[grain] ?? (grain === "hour" ? `${whole} ${time}` : whole);
  }

  /** Tells the grain of an axis whose query states none, as in SQL. A few firsts of a month may be chance. @param {string[]} dates */
  function grainOf(dates) {
    if (!dates.every((date) => /^\d{4}-\d\d-\d\d( 00:00:00)?$/.test(date))) return undefined;
    if (dates.length < 3 || !dates.every((date) => date.slice(8, 10) === "01")) return "day";
    return dates.every((date) => date.slice(5, 7) === "01") ? "year" : "month";
  }

  /** Writes a table's cell. A whole number may be an id or a year, so only a measure's is grouped. @param {Cell} value @param {Column} column @param {boolean} isMeasure @param {string} [language] */
  function cell(value, column, isMeasure, language) {
    const text = String(value ?? "—");
    if (!/INT|DECIMAL|DOUBLE|FLOAT/.test(column.sqlDataType)) return period(text, column.grain, language);
    if (namesSomething(column, text)) return text;
    if (isMeasure) return rounded(text, column).text;
    return text.includes(".") ? grouped(text) : text;
  }

  /** Returns what writes the marks of an axis. @param {Style} style @param {string} [language] */
  function axisLabel(style, language) {
    const writer = new Intl.NumberFormat(language?.startsWith("zh") ? "zh" : "en", { notation: "compact", maximumSignificantDigits: 6, style: style.format === "percent" ? "percent" : "decimal" });
    return (/** @type {number} */ value) => writer.format(value) + (style.unit === "%" && style.format !== "percent" ? "%" : "");
  }

  /** Gives each of so many series a colour of its own. @param {number} count */
  const colours = (count) => Array.from({ length: count }, (_, i) => palette[i] ?? `hsl(${((i * goldenAngle) % 360).toFixed(2)}, ${[75, 55][i % 2]}%, ${[38, 68, 52][i % 3]}%)`);

  return { axisLabel, cell, colours, grainOf, grouped, headline, period, unitAfter };
})();
