// The turns of the conversation: each a question, and its answer by analysis or by the model.
import { chipRow } from "./chips.js";
import { failure, find, make } from "./dom.js";
import { keeping } from "./keeping.js";
import { recall, remember } from "./memory.js";
import { call, say } from "./server.js";

/**
 * @typedef {import("./memory.js").Turn} Turn
 * @typedef {import("./memory.js").Step} Step
 * @typedef {{part: number, branchId: string, title: string, chips: import("./chips.js").Chip[]}} Reading
 * @typedef {Answer & {sessionId: string, revision: number, isFollowUp?: boolean, readings: Reading[]}} Analysis
 * @typedef {{tool: string, arguments: string, errorCode?: string, receipts?: {id: string}[]}} ToolCall
 * @typedef {{runId: string, status: string, answer?: string, answerHtml: string, toolCalls?: ToolCall[], error?: Note, withheld?: boolean}} Run
 */

const pollMillis = 700;
const list = find("#turns", HTMLElement);
const turns = recall();
/** @type {WeakMap<Turn, string>} what the model answered */
const replies = new WeakMap();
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

/** @type {(ontology: string, started: Analysis) => Promise<Analysis>} */
const ended = (ontology, started) => untilEnded(started, () => call(ontology, `analyses/${started.sessionId}`));

/**
 * Takes one step from an answer, or from none.
 * @param {string} ontology
 * @param {Step} step
 * @param {{sessionId: string, revision?: number}} [from]
 * @returns {Promise<Analysis>}
 */
function take(ontology, step, from) {
  if ("text" in step) return call(ontology, "analyses", { text: step.text, followUpOf: from?.sessionId ?? "" });
  const [path, change] = "change" in step ? ["", step.change] : ["/adjust", step.adjustment];
  return call(ontology, `analyses/${from?.sessionId}${path}`, { ...change, expectedRevision: from?.revision });
}

/**
 * Takes all the steps again, for an answer whose session has ended.
 * @param {Turn} turn
 */
async function replay({ ontology, steps: [first, ...rest] }) {
  let analysis = await ended(ontology, await take(ontology, first));
  for (const step of rest) analysis = await ended(ontology, await take(ontology, step, analysis));
  return analysis;
}

/** @param {Turn} turn */
const hasLapsed = (turn) => Date.now() - (turn.at ?? 0) > sessionMillis;

/**
 * @param {Turn} turn
 * @param {HTMLElement} place
 * @param {Analysis} started
 */
async function showAnalysis(turn, place, started) {
  turn.id = started.sessionId;
  remember(turns);
  const analysis = await ended(turn.ontology, started);
  const answered = analysis.branches?.filter((branch) => branch.result) ?? [];
  Object.assign(turn, { hasFigures: answered.length > 0, at: Date.now() });
  if (turn.hasFigures && !analysis.isFollowUp) turn.steps = turn.steps.slice(turn.steps.map((step) => "text" in step).lastIndexOf(true));
  remember(turns);

  /** @param {Step} step */
  async function change(step) {
    if (place.inert) return;
    place.inert = true;
    try {
      const changed = await take(turn.ontology, step, hasLapsed(turn) ? await replay(turn) : analysis);
      turn.steps = [...turn.steps, step];
      await showAnalysis(turn, place, changed);
    } catch (error) {
      place.querySelector(":scope > [role=alert]")?.remove();
      place.querySelector(".picker[open]")?.removeAttribute("open");
      place.prepend(failure(error));
    }
    place.inert = false;
  }
  const readings = analysis.readings.map(({ part, chips }) => chipRow(chips, (chip, values) => change({ adjustment: { part, chip: chip.id, values } })));
  analysis.readings = analysis.readings.filter(({ branchId }) => answered.some((branch) => branch.branchId === branchId));
  // The chips narrow a whole reading, where these would narrow one of its figures.
  for (const branch of answered) delete branch.filterOptions;
  const report = make("div", "");
  place.replaceChildren(...readings, report, ...keeping(turn.ontology, analysis));
  Flash.drawReport(report, analysis, (refinement) => change({ change: refinement }), document.documentElement.lang);
}

/**
 * Starts a turn's analysis, which may follow up the last one that had figures.
 * @param {Turn} turn
 */
async function startAnalysis(turn) {
  const last = turns.slice(0, turns.indexOf(turn)).filter((other) => other.ontology === turn.ontology && other.hasFigures).at(-1);
  const step = { text: turn.question };
  turn.steps = [...(last?.steps ?? []), step];
  try {
    if (last && hasLapsed(last)) return await replay(turn);
    return await take(turn.ontology, step, last?.id ? { sessionId: last.id } : undefined);
  } catch (error) {
    // What cannot be followed up is passed over, so that the question can be asked again by itself.
    for (const other of turns) other.hasFigures &&= other.ontology !== turn.ontology;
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
 * @param {Turn} turn
 * @returns {Promise<Run>}
 */
function startRun(turn) {
  const history = turns.slice(0, turns.indexOf(turn)).filter((other) => other.ontology === turn.ontology && replies.has(other))
    .map((other) => `Q: ${other.question}\nA: ${replies.get(other)}`.slice(0, rememberedChars)).slice(-rememberedTurns);
  const text = history.length ? `Earlier in this conversation:\n${history.join("\n")}\n\nNow: ${turn.question}` : turn.question;
  return call(turn.ontology, "tasks", { text });
}

/**
 * @param {Turn} turn
 * @param {HTMLElement} place
 * @param {Run} started
 */
async function showRun(turn, place, started) {
  turn.id = started.runId;
  remember(turns);
  const path = `tasks/${started.runId}`;
  const stop = make("button", "small", say("stop"));
  stop.addEventListener("click", () => call(turn.ontology, `${path}/cancel`, {}).catch((error) => place.append(failure(error))));
  place.firstElementChild?.append(stop);

  const run = await untilEnded(started, () => call(turn.ontology, path));
  if (!run.answer) throw new Error(run.withheld ? say("withheld") : (run.error?.message ?? say("ended")));
  replies.set(turn, run.answer);
  const rendered = make("div", "markdown");
  // The server has escaped all of the model's own text. A link of its making could carry data off, so none is live.
  rendered.innerHTML = run.answerHtml;
  for (const link of rendered.querySelectorAll("a")) link.removeAttribute("href");
  place.replaceChildren(make("div", "card", rendered, make("small", "", say("by_model")), callsOf(run.toolCalls ?? [])));
}

/**
 * Puts a turn's answer in its place.
 * @param {Turn} turn
 * @param {HTMLElement} place
 * @param {() => Promise<any>} start gives its analysis or run, or nothing if the server no longer has it
 */
async function answer(turn, place, start) {
  const article = place.parentElement ?? place;
  delete article.dataset.ended;
  place.replaceChildren(make("div", "actions quiet", say("working")));
  try {
    const started = await start();
    if (started) await (turn.mode === "tasks" ? showRun : showAnalysis)(turn, place, started);
    else place.replaceChildren(lapsed(turn, place));
  } catch (error) {
    place.replaceChildren(failure(error));
  }
  remember(turns);
  article.dataset.ended = "";
}

/** @param {Turn} turn @param {HTMLElement} place */
function lapsed(turn, place) {
  turn.at = 0;
  const again = make("button", "small", say("again"));
  again.addEventListener("click", () => answer(turn, place, () => (turn.mode === "tasks" ? startRun(turn) : replay(turn))));
  return make("div", "actions quiet", say("lapsed"), again);
}

/** @param {Turn} turn */
function placeFor(turn) {
  const place = make("div", "stack");
  list.append(make("article", "turn", make("p", "question", turn.label, turn.question), place));
  return place;
}

/**
 * @param {string} ontology
 * @param {string} mode analyses or tasks
 * @param {string} question
 * @param {string} label what to show before the question
 */
export async function addTurn(ontology, mode, question, label) {
  /** @type {Turn} */
  const turn = { ontology, mode, question, label, steps: [{ text: question }] };
  turns.push(turn);
  remember(turns);
  const place = placeFor(turn);
  place.parentElement?.scrollIntoView();
  await answer(turn, place, () => (mode === "tasks" ? startRun(turn) : startAnalysis(turn)));
  place.parentElement?.scrollIntoView();
}

/** Shows the turns that this tab has had, and returns the last. */
export function restoreTurns() {
  const shown = turns.map((turn) => answer(turn, placeFor(turn), async () => turn.id && call(turn.ontology, `${turn.mode}/${turn.id}`).catch(() => undefined)));
  Promise.all(shown).then(() => list.lastElementChild?.scrollIntoView());
  return turns.at(-1);
}

export function forgetTurns() {
  turns.length = 0;
  remember(turns);
  list.replaceChildren();
}
