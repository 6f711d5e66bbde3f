// One turn of the conversation: a question, and its answer by analysis or by the model.
import { failure, find, findAll, make, stamp } from "./dom.js";
import { call, say } from "./server.js";

/**
 * @typedef {Answer & {sessionId: string, revision: number, isFollowUp?: boolean}} Analysis
 * @typedef {{tool: string, arguments: string, errorCode?: string, receipts?: {id: string}[]}} ToolCall
 * @typedef {{runId: string, status: string, answer?: string, toolCalls?: ToolCall[], error?: Note, withheld?: boolean}} Run
 */

const pollMillis = 700;
const turns = find("#turns", HTMLElement);
/** @type {Map<string, string[]>} what was said to the model and by it, for each ontology */
const histories = new Map();
/** @type {Map<string, {id: string, at: number}>} the session that the next question may follow up, for each ontology */
const lastSessions = new Map();
/** A little less than the time that the server keeps an idle session. */
const sessionMillis = 29 * 60 * 1000;
const rememberedTurns = 4;
const rememberedChars = 2000;

/**
 * @template {{status: string}} T
 * @param {T} state
 * @param {() => Promise<T>} read
 */
async function untilEnded(state, read) {
  while (state.status === "RUNNING" || state.status === "CANCEL_REQUESTED") {
    await new Promise((resume) => setTimeout(resume, pollMillis));
    state = await read();
  }
  return state;
}

/**
 * The forms that keep an answer. One that was refined or followed up is named by its title, and not by its last words.
 * @param {Analysis} analysis
 */
function keeping(analysis) {
  const forms = stamp("#keeping");
  const answered = analysis.branches?.filter((branch) => branch.result) ?? [];
  const isAsAsked = answered.length === 0 || (analysis.revision === 1 && !analysis.isFollowUp);
  /** @type {Record<string, string | undefined>} */
  const values = { goal: isAsAsked ? analysis.question : answered[0]?.title, session: analysis.sessionId, branch: answered[0]?.branchId };
  for (const field of forms.querySelectorAll("input")) field.value = values[field.name] ?? field.value;
  for (const form of findAll("form", forms)) {
    form.hidden = "answer" in form.dataset && answered[0]?.status !== "COMPLETED";
  }
  forms.hidden = answered.length === 0 && analysis.status !== "COMPLETED";
  return forms;
}

/**
 * @param {string} ontology
 * @param {HTMLElement} place
 * @param {Analysis} started
 */
async function showAnalysis(ontology, place, started) {
  const path = `analyses/${started.sessionId}`;
  /** @type {Analysis} */
  const analysis = await untilEnded(started, () => call(ontology, path));
  if (analysis.branches?.some((branch) => branch.result)) lastSessions.set(ontology, { id: analysis.sessionId, at: Date.now() });
  const report = make("div", "");
  place.replaceChildren(report, keeping(analysis));
  /** @param {object} change */
  const refine = async (change) => {
    try {
      await showAnalysis(ontology, place, await call(ontology, path, { ...change, expectedRevision: analysis.revision }));
    } catch (error) {
      place.prepend(failure(error));
    }
  };
  Flash.drawReport(report, analysis, refine, document.documentElement.lang);
}

/**
 * A session that has ended is forgotten, so that the question can be asked again by itself.
 * @param {string} ontology
 * @param {string} text
 * @returns {Promise<Analysis>}
 */
async function startAnalysis(ontology, text) {
  const last = lastSessions.get(ontology);
  const followUpOf = last && Date.now() - last.at < sessionMillis ? last.id : "";
  try {
    return await call(ontology, "analyses", { text, followUpOf });
  } catch (error) {
    lastSessions.delete(ontology);
    throw error;
  }
}

/** @param {ToolCall[]} calls */
function callsOf(calls) {
  const items = calls.map((made) => {
    const outcome = made.errorCode ?? made.receipts?.map((receipt) => receipt.id).join(" ") ?? "";
    return make("pre", "", `${made.tool} ${made.arguments}\n${outcome}`.trim());
  });
  return make("details", "proof", make("summary", "", `${say("calls")} (${calls.length})`), ...items);
}

/**
 * @param {string} ontology
 * @param {HTMLElement} place
 * @param {string} question
 */
async function delegate(ontology, place, question) {
  const history = histories.get(ontology) ?? [];
  const text = history.length ? `Earlier in this conversation:\n${history.join("\n")}\n\nNow: ${question}` : question;
  /** @type {Run} */
  const started = await call(ontology, "tasks", { text });
  const path = `tasks/${started.runId}`;
  const stop = make("button", "small", say("stop"));
  stop.addEventListener("click", () => call(ontology, `${path}/cancel`, {}).catch((error) => place.append(failure(error))));
  place.firstElementChild?.append(stop);

  const run = await untilEnded(started, () => call(ontology, path));
  if (!run.answer) throw new Error(run.withheld ? say("withheld") : (run.error?.message ?? say("ended")));
  histories.set(ontology, [...history, `Q: ${question}\nA: ${run.answer}`.slice(0, rememberedChars)].slice(-rememberedTurns));
  place.replaceChildren(make("div", "card", make("div", "prose", run.answer), make("small", "", say("by_model")), callsOf(run.toolCalls ?? [])));
}

/**
 * @param {string} ontology
 * @param {string} mode analyses or tasks
 * @param {string} question
 * @param {string} label what to show before the question
 */
export async function addTurn(ontology, mode, question, label) {
  const place = make("div", "stack", make("div", "actions quiet", say("working")));
  const turn = make("article", "turn", make("p", "question", label, question), place);
  turns.append(turn);
  turn.scrollIntoView();
  try {
    if (mode === "tasks") await delegate(ontology, place, question);
    else await showAnalysis(ontology, place, await startAnalysis(ontology, question));
  } catch (error) {
    place.replaceChildren(failure(error));
  }
  turn.dataset.ended = "";
  turn.scrollIntoView();
}
