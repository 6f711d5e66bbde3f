// The ways to keep an answer: saved, published, pinned to a dashboard, or as a report.
import { failure, find, findAll, make, stamp } from "./dom.js";
import { call, say } from "./server.js";

/** No other page of the Studio can be framed. */
const isFramed = window !== top;

/**
 * Points a form at its route, and fills in its fields.
 * @param {HTMLFormElement} form
 * @param {string} ontology
 * @param {Record<string, string>} values
 */
function prepare(form, ontology, values) {
  const csrf = find("#conversation", HTMLElement).dataset.csrf ?? "";
  if (form.dataset.route) form.action = `/o/${ontology}/${form.dataset.route}`;
  if (isFramed) form.target = "_blank";
  for (const field of form.querySelectorAll("input")) field.value = { csrf, ...values }[field.name] ?? "";
}

/** @param {HTMLElement} outcome @param {string} next */
function goOn(outcome, next) {
  const link = Object.assign(make("a", "", say("open")), { href: next, target: "_blank", rel: "noopener" });
  if (isFramed) outcome.replaceChildren(make("p", "notice good", link));
  else location.assign(next);
}

/**
 * Saves without leaving the page, so that a name that is taken can be asked about.
 * @param {HTMLFormElement} form
 * @param {HTMLElement} outcome
 * @param {(request: object) => Promise<{next?: string, taken?: string}>} keep
 */
function saveInPlace(form, outcome, keep) {
  const name = find('[name="name"]', HTMLInputElement, form);
  /** @param {boolean} publish @param {boolean} replace */
  async function save(publish, replace) {
    if (form.ariaBusy === "true") return;
    form.ariaBusy = "true";
    outcome.replaceChildren();
    try {
      const { next, taken } = await keep({ name: name.value, publish, replace });
      if (next) return goOn(outcome, next);
      const replacing = make("button", "small", say("replace"));
      replacing.addEventListener("click", () => save(publish, true));
      outcome.replaceChildren(make("div", "notice warn actions", make("span", "", `${taken} ${say("or_rename")}`), replacing));
      name.select();
    } catch (error) {
      outcome.replaceChildren(failure(error));
    } finally {
      form.ariaBusy = null;
      outcome.scrollIntoView({ block: "nearest" });
    }
  }
  name.addEventListener("input", () => outcome.replaceChildren());
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    event.stopPropagation();
    save(event.submitter?.hasAttribute("data-publish") ?? false, false);
  });
}

/**
 * @param {string} ontology
 * @param {import("./turns.js").Analysis} analysis
 */
export function keeping(ontology, analysis) {
  const session = analysis.sessionId;
  const rows = analysis.readings.map(({ branchId: branch, title }) => {
    const row = stamp("#keeping");
    for (const form of row.querySelectorAll("form")) prepare(form, ontology, { session, branch, name: title });
    saveInPlace(find("[data-answer]", HTMLFormElement, row), find("[data-outcome]", HTMLElement, row), (request) => call(ontology, `analyses/${session}/keep`, { ...request, branch }));
    return row;
  });
  const hasPassages = Boolean(analysis.documentEvidence?.passages.length);
  const report = stamp("#reporting").querySelector("form");
  if (report && (rows.length || hasPassages) && analysis.status !== "NEEDS_CLARIFICATION") {
    // What was changed or followed up is named by what it counts, and not by its last words.
    const isAsAsked = rows.length === 0 || (analysis.revision === 1 && !analysis.isFollowUp);
    const titles = analysis.readings.map(({ branchId }) => analysis.branches?.find((branch) => branch.branchId === branchId)?.title);
    prepare(report, ontology, { session, goal: isAsAsked ? (analysis.question ?? "") : titles.join("; ") });
    if (rows.length) findAll(".actions", rows[rows.length - 1])[0].append(report);
    else rows.push(report);
  }
  return rows;
}
