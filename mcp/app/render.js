// Draws table results and reports. Data only ever reaches the page as text nodes.
"use strict";

/**
 * @typedef {string | boolean | null} Cell
 * @typedef {{receiptId: string, issuedAt: string, querySha256: string, tables: {id: string, version: string, rowFiltered: boolean}[]}} Receipt
 * @typedef {{resultColumnContracts: {name: string, sqlDataType: string}[], evidenceRows: Cell[][], truncated: boolean, evidenceRowsSha256: string, executionReceipt: Receipt}} TableResult
 * @typedef {{chart: string, title?: string, dimensions?: string[], measures?: string[], language?: string}} Spec
 * @typedef {{code?: string, message: string, remediation?: string}} Note
 * @typedef {{fieldRef: string, field: string, values: {valueRef: string, value: string}[]}} Offer
 * @typedef {{word: string, question?: string, candidates: {id: string, kind: string, label?: string}[]}} Ambiguity
 * @typedef {{branchId: string, title: string, readAs?: string, status: string, result?: TableResult, error?: Note, limitations?: Note[], filterOptions?: Offer[], reading: {terms: {word: string, meaning: string}[], ambiguities?: Ambiguity[]}}} Branch
 * @typedef {{evidenceId: string, content: string, contentSha256: string, source: {documentName: string, heading?: string}}} Passage
 * @typedef {{question: string, language: string, dictionary: string, summary: {text: string, factIds: string[]}[], branches: Branch[], suggestions?: string[], limitations: Note[], visualizations: (Spec & {branchId: string})[], factLedger: {factId: string, receiptId?: string, evidenceId?: string}[], documentEvidence: {status: string, passages: Passage[], error?: Note}}} Findings
 * @typedef {Partial<Findings> & {status: string, title?: string, error?: Note, report?: Findings}} Answer
 * @typedef {(change: object) => void} Refine
 */

/* exported Flash */
var Flash = (() => {
  const phrases = {
    en: { summary: "Summary", tables: "Tables", sources: "Sources", receipts: "Receipts", receipt: "Receipt", source: "Source", cut: "These are not all the rows.", read: "Read as", means: "has several readings:", which: "Which do you mean?", instead: "These questions work:", colon: ": ", none: "No passage was found.",
      filtered: "Of the rows that you may see", repeats: "Several rows would share one mark, so they are shown as a table. To chart them, group by:", unshared: "A pie needs all the rows, one measure and no negative number, so these are bars." },
    zh: { summary: "摘要", tables: "数据表", sources: "引用", receipts: "回执", receipt: "回执", source: "出处", cut: "结果已截断，并非全部行。", read: "理解为", means: "有多种理解：", which: "你指的是哪一个？", instead: "可以试试这些问题：", colon: "：", none: "未找到相关段落。",
      filtered: "仅含你有权查看的行", repeats: "多行数据会落在同一位置，因此以表格显示。如需图表，请按以下列分组：", unshared: "饼图需要完整的数据、单个度量且没有负数，因此改用柱状图。" },
  };
  /** The engine's statuses, and the kinds of thing that a word can mean. @type {Record<string, [english: string, chinese: string]>} */
  const labels = {
    RUNNING: ["Running", "运行中"],
    COMPLETED: ["Complete", "已完成"],
    PARTIAL: ["Partial", "部分完成"],
    NEEDS_CLARIFICATION: ["Ambiguous", "需要澄清"],
    FAILED: ["Failed", "失败"],
    CANCEL_REQUESTED: ["Stopping", "正在停止"],
    CANCELLED: ["Cancelled", "已取消"],
    column: ["the column", "列"],
    value: ["a value of", "取值，所在列为"],
    table: ["the table", "表"],
    keyword: ["the keyword", "关键词"],
    number: ["the number", "数字"],
    month: ["the month", "月份"],
    period: ["the period", "时间段"],
    text: ["the text", "文本"],
  };
  const palette = ["#3b76d6", "#e08a2e", "#2f9e77", "#c9506b", "#8a6bd1", "#3aa6b9", "#a3923a", "#7d8694"];
  const mostPeriods = 4000;
  const labelPixels = 16;
  const darkScheme = matchMedia("(prefers-color-scheme: dark)");

  /** @param {string} [language] */
  const phrasesOf = (language) => (language?.startsWith("zh") ? phrases.zh : phrases.en);
  /** @param {string} name @param {string} [language] */
  const labelOf = (name, language) => labels[name]?.[language?.startsWith("zh") ? 1 : 0] ?? name;
  /** @param {string} type */
  const isNumeric = (type) => /INT|DECIMAL|DOUBLE|FLOAT/.test(type);
  /** @param {Cell | undefined} cell */
  const textOf = (cell) => String(cell ?? "—");

  /** @type {<K extends keyof HTMLElementTagNameMap>(tag: K, className: string, ...children: (Node | string)[]) => HTMLElementTagNameMap[K]} */
  const el = (tag, className, ...children) => {
    const node = document.createElement(tag);
    node.className = className;
    node.append(...children);
    return node;
  };

  /** @param {TableResult} result @param {string} [language] */
  function table(result, language) {
    const columns = result.resultColumnContracts;
    const align = columns.map((c) => (isNumeric(c.sqlDataType) ? "flash-number" : ""));
    const head = el("thead", "", el("tr", "", ...columns.map((c, i) => el("th", align[i], c.name))));
    const body = el("tbody", "", ...result.evidenceRows.map((row) => el("tr", "", ...row.map((cell, i) => el("td", align[i], textOf(cell))))));
    return el("div", "", el("div", "flash-scroll", el("table", "", head, body)), result.truncated ? el("p", "flash-note", phrasesOf(language).cut) : "");
  }

  /**
   * Adds the periods that sorted dates skip, so that equal distances are equal times.
   * @param {string[]} days
   */
  function everyPeriod(days) {
    const dates = days.filter((day) => /^\d{4}-\d\d-\d\d( 00:00:00)?$/.test(day)).map((day) => new Date(day.slice(0, 10)));
    const undated = days.filter((day) => day === textOf(null));
    if (!dates.length || dates.length + undated.length < days.length) return days;
    const months = [12, 3, 1].find((n) => dates.every((date) => date.getUTCDate() === 1 && date.getUTCMonth() % n === 0));
    const step = dates.every((date) => date.getUTCDay() === dates[0].getUTCDay()) ? 7 : 1;
    const all = [];
    for (const at = new Date(dates[0]); at <= dates[dates.length - 1]; months ? at.setUTCMonth(at.getUTCMonth() + months) : at.setUTCDate(at.getUTCDate() + step)) {
      if (all.push(at.toISOString().slice(0, 10) + days[0].slice(10)) > mostPeriods) return days;
    }
    return [...all, ...undated];
  }

  /**
   * Lists the places along the axis. A line runs forward, whatever the order of the rows.
   * @param {TableResult} result @param {number} x @param {boolean} isLine
   */
  function categoriesOf(result, x, isLine) {
    const type = result.resultColumnContracts[x].sqlDataType;
    const names = [...new Set(result.evidenceRows.map((row) => textOf(row[x])))];
    if (!isLine) return type.startsWith("DATE") ? names.sort() : names;
    if (isNumeric(type)) return names.sort((a, b) => Number(a.replace(textOf(null), "Infinity")) - Number(b.replace(textOf(null), "Infinity")));
    return names.every((name) => /^\d{4}-\d\d/.test(name) || name === textOf(null)) ? everyPeriod(names.sort()) : names;
  }

  /** @param {TableResult} result @param {string} chart @param {number[]} dimensions @param {number[]} measures @param {HTMLElement} canvas */
  function chartOption(result, chart, dimensions, measures, canvas) {
    const { color: ink, borderTopColor: rule } = getComputedStyle(canvas);
    const [x, split] = dimensions;
    const rows = result.evidenceRows;
    const categories = categoriesOf(result, x, chart === "line" || chart === "area");
    const crowded = categories.length * labelPixels > canvas.clientWidth;
    const groups = split === undefined ? [""] : [...new Set(rows.map((row) => textOf(row[split])))];
    const series = measures.flatMap((m) => groups.map((group) => {
      const cells = new Map(rows.filter((row) => split === undefined || textOf(row[split]) === group).map((row) => [textOf(row[x]), row[m]]));
      // A Number only places the mark; what is shown is the exact text.
      const data = categories.map((name) => ({ name, value: cells.get(name) == null ? "-" : Number(cells.get(name)), exact: textOf(cells.get(name)) }));
      const name = [measures.length > 1 || !group ? result.resultColumnContracts[m].name : "", group].filter(Boolean).join(" ");
      return { name, data, type: chart === "area" ? "line" : chart, barMaxWidth: 44, showAllSymbol: true, symbolSize: crowded ? 3 : 6, areaStyle: chart === "area" ? { opacity: 0.2 } : undefined, radius: ["38%", "66%"], label: { color: ink } };
    }));
    /** @param {{seriesName: string, data: {name: string, exact: string}}} p */
    const formatter = (p) => `${p.seriesName}\n${p.data.name}: ${p.data.exact}`.replaceAll("{", "｛");
    const common = { animation: false, color: palette, series, tooltip: { renderMode: "richText", confine: true, formatter } };
    return chart === "pie" ? common : {
      ...common,
      legend: { show: series.length > 1, top: 0, type: "scroll", textStyle: { color: ink } },
      grid: { left: 4, right: 12, top: series.length > 1 ? 36 : 12, bottom: 4 },
      xAxis: { type: "category", data: categories, axisLine: { lineStyle: { color: rule } }, axisLabel: { color: ink, width: 90, overflow: "truncate", ...(chart === "bar" && { interval: crowded ? "auto" : 0, rotate: categories.length > 4 ? 35 : 0 }) } },
      yAxis: { type: "value", axisLabel: { color: ink }, splitLine: { lineStyle: { color: rule } } },
    };
  }

  /**
   * Draws one table result into an element, as kpi, bar, line, area, pie or table. By default the numeric columns are
   * the measures and the others the dimensions. What does not fit the chart is drawn as a table.
   * @param {HTMLElement} into @param {TableResult} result @param {Spec} spec
   */
  function drawResult(into, result, spec) {
    const columns = result.resultColumnContracts;
    const all = columns.map((_, i) => i);
    /** @param {string} name */
    const place = (name) => columns.findIndex((c) => c.name === name);
    const dimensions = spec.dimensions?.map(place) ?? all.filter((i) => !isNumeric(columns[i].sqlDataType));
    const measures = spec.measures?.map(place) ?? all.filter((i) => !dimensions.includes(i));
    if (spec.chart === "kpi" && result.evidenceRows.length === 1) {
      into.replaceChildren(...measures.map((m) => el("p", "flash-kpi", textOf(result.evidenceRows[0][m]))));
      return;
    }
    if (!["bar", "line", "area", "pie"].includes(spec.chart) || !measures.length || !measures.every((m) => isNumeric(columns[m].sqlDataType)) || !dimensions.length || dimensions.length > (spec.chart === "pie" ? 1 : 2)) {
      into.replaceChildren(table(result, spec.language));
      return;
    }
    const say = phrasesOf(spec.language);
    const rows = result.evidenceRows;
    if (new Set(rows.map((row) => JSON.stringify(dimensions.map((d) => textOf(row[d]))))).size < rows.length) {
      into.replaceChildren(el("p", "flash-note", `${say.repeats} ${dimensions.map((d) => columns[d].name).join(", ")}`), table(result, spec.language));
      return;
    }
    const unshared = spec.chart === "pie" && (result.truncated || measures.length > 1 || rows.some((row) => Number(row[measures[0]]) < 0));
    const canvas = el("div", "flash-chart");
    canvas.role = "img";
    canvas.ariaLabel = spec.title ?? columns.map((c) => c.name).join(", ");
    into.replaceChildren(canvas, unshared ? el("p", "flash-note", say.unshared) : "", result.truncated ? el("p", "flash-note", say.cut) : "");
    const chart = echarts.init(canvas, null, { renderer: "svg", width: 300, height: 260 });
    const sizes = new ResizeObserver(() => requestAnimationFrame(paint));
    const themes = new MutationObserver(paint);
    function paint() {
      if (!canvas.isConnected) {
        sizes.disconnect();
        themes.disconnect();
        darkScheme.removeEventListener("change", paint);
        chart.dispose();
        return;
      }
      chart.resize({ width: canvas.clientWidth, height: canvas.clientHeight });
      chart.setOption(chartOption(result, unshared ? "bar" : spec.chart, dimensions, measures, canvas));
    }
    sizes.observe(canvas);
    themes.observe(document.documentElement, { attributeFilter: ["data-theme"] });
    darkScheme.addEventListener("change", paint);
    chart.on("click", () => into.dispatchEvent(new Event("flash-figure")));
  }

  /** @param {Note} note */
  const noteOf = (note) => el("p", "flash-note", [note.message, note.remediation].filter(Boolean).join(" "));
  /** @param {string} status @param {string} [language] */
  const badge = (status, language) => el("span", status === "COMPLETED" ? "flash-badge" : "flash-badge flash-warn", labelOf(status, language));

  /** @param {string} label @param {() => void} act */
  function button(label, act) {
    const node = el("button", "flash-link", label);
    node.type = "button";
    node.addEventListener("click", act);
    return node;
  }

  /** @param {Branch} branch @param {TableResult} result @param {string} [language] */
  function receipt(branch, { executionReceipt: r, evidenceRowsSha256 }, language) {
    const say = phrasesOf(language);
    // The meanings of the words, and the names of a receipt's fields, are in English.
    const isChinese = say === phrases.zh;
    const terms = isChinese ? "" : branch.reading.terms.map((t) => `${t.word} → ${t.meaning}`).join("; ");
    const names = isChinese ? ["回执编号", "签发时间", "数据表", "查询哈希", "数据哈希"] : ["receiptId", "issuedAt", "tables", "querySha256", "evidenceRowsSha256"];
    const values = [r.receiptId, r.issuedAt, r.tables.map((t) => `${t.id} v${t.version}`).join(", "), r.querySha256, evidenceRowsSha256];
    const facts = [[say.read, terms || (branch.readAs ?? "")], ...names.map((name, i) => [name, values[i]])];
    return el("details", "flash-receipt", el("summary", "", branch.title), el("dl", "", ...facts.flatMap(([name, value]) => [el("dt", "", name), el("dd", "", value)])));
  }

  /** @param {Branch} branch @param {Refine} refine */
  function filters(branch, refine) {
    return el("p", "flash-filters", ...(branch.filterOptions ?? []).map((offer) => {
      const select = el("select", "", new Option(offer.field, ""), ...offer.values.map((v) => new Option(v.value, v.valueRef)));
      select.ariaLabel = offer.field;
      select.addEventListener("change", () => refine({ filter_patch: { branchId: branch.branchId, fieldRef: offer.fieldRef, valueRef: select.value, operator: "EQ" } }));
      return select;
    }));
  }

  /**
   * Draws what dfc_report_status or an analysis tool returned. With refine, it offers filters and choices.
   * Its labels are in the page's language, if one is given, and else in the question's.
   * @param {HTMLElement} into @param {Answer} report @param {Refine} [refine] @param {string} [pageLanguage]
   */
  function drawReport(into, report, refine, pageLanguage) {
    const found = report.report ?? (report.branches && /** @type {Findings} */ (report));
    const language = pageLanguage ?? found?.dictionary;
    into.classList.add("flash-report");
    into.replaceChildren(el("h1", "", report.title ?? report.question ?? "", " ", badge(report.status, language)), report.error ? noteOf(report.error) : "");
    if (!found) return;
    const say = phrasesOf(language);
    /** @type {Map<string | undefined, HTMLElement>} */
    const proofs = new Map();
    /** @param {string | undefined} id */
    const reveal = (id) => () => {
      const proof = proofs.get(id);
      proof?.setAttribute("open", "");
      proof?.scrollIntoView({ block: "center" });
    };
    /** @param {string} heading @param {string} className @param {HTMLElement[]} children */
    const section = (heading, className, children) => children.length && into.append(heading && el("h2", "", heading), el("div", className, ...children));

    const notes = [...found.limitations, ...found.branches.flatMap((b) => [...(b.limitations ?? []), ...(b.error ? [b.error] : [])])];
    into.append(found.question === (report.title ?? found.question) ? "" : el("p", "flash-muted", found.question), ...[...new Map(notes.map((n) => [n.message, n])).values()].map(noteOf));
    for (const open of found.branches.flatMap((b) => b.reading.ambiguities ?? [])) {
      const readings = open.candidates.map(({ id, kind, label: inWords }) => {
        const label = inWords ?? `${labelOf(kind, language)} ${id.slice(id.indexOf(":") + 1)}`;
        return refine ? button(label, () => refine({ choices: [{ word: open.word, id }] })) : ` ${label}`;
      });
      into.append(el("p", "flash-note", open.question && !refine ? open.question : el("span", "", open.question ? say.which : `“${open.word}” ${say.means}`, ...readings)));
    }
    const offered = (found.suggestions ?? []).map((question) => (refine ? button(question, () => refine({ question })) : ` “${question}”`));
    if (offered.length) into.append(el("p", "flash-note", say.instead, ...offered));
    /** @param {(chart: string) => boolean} wanted */
    const cards = (wanted) => found.visualizations.filter((v) => wanted(v.chart)).flatMap((spec) => {
      const branch = found.branches.find((b) => b.branchId === spec.branchId);
      if (!branch?.result) return [];
      const body = el("div", "");
      const show = reveal(branch.result.executionReceipt.receiptId);
      drawResult(body, branch.result, { ...spec, language });
      body.addEventListener("flash-figure", show);
      const caption = el("figcaption", "", el("span", "", spec.title ?? "", " ", branch.status === "COMPLETED" ? "" : badge(branch.status, language)), button(say.receipt, show));
      const isFirst = found.visualizations.find((v) => v.branchId === spec.branchId) === spec;
      const readAs = isFirst && branch.readAs ? el("p", "flash-muted", `${say.read}${say.colon}${branch.readAs}`) : "";
      const filtered = branch.result.executionReceipt.tables.some((t) => t.rowFiltered) ? el("p", "flash-muted", say.filtered) : "";
      return [el("figure", "flash-card", caption, readAs, filtered, body, refine && ["table", "kpi"].includes(spec.chart) ? filters(branch, refine) : "")];
    });
    section("", "flash-grid", cards((chart) => chart === "kpi"));
    section(say.summary, "flash-card", found.summary.map((s) => el("p", "flash-statement", s.text, ...found.factLedger.filter((f) => s.factIds.includes(f.factId))
      .map((f) => button(f.receiptId ? say.receipt : say.source, reveal(f.receiptId ?? f.evidenceId))))));
    section("", "flash-grid", cards((chart) => chart !== "kpi" && chart !== "table"));
    section(say.tables, "flash-grid", cards((chart) => chart === "table"));
    const evidence = found.documentEvidence;
    section(say.sources, "", [...evidence.passages.map((p) => {
      const quote = el("figure", "flash-card", el("figcaption", "", [p.source.documentName, p.source.heading].filter(Boolean).join(": ")), el("blockquote", "", p.content.trim()), el("p", "flash-muted", `sha256 ${p.contentSha256}`));
      proofs.set(p.evidenceId, quote);
      return quote;
    }), ...(evidence.error || evidence.status === "NOT_FOUND" ? [noteOf(evidence.error ?? { message: say.none })] : [])]);
    section(say.receipts, "flash-card", found.branches.flatMap((b) => {
      if (!b.result) return [];
      const node = receipt(b, b.result, language);
      proofs.set(b.result.executionReceipt.receiptId, node);
      return [node];
    }));
  }

  return { drawResult, drawReport };
})();
