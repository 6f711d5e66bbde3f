// Starts the conversation: who is signed in, which ontology it is about, and the field to ask in.
import { offerCompletions } from "./completions.js";
import { find, make } from "./dom.js";
import { call, say } from "./server.js";
import { addTurn, forgetTurns, restoreTurns } from "./turns.js";

/**
 * @typedef {{id: string, name: string, description: string}} Ontology
 * @typedef {{text: string, search: string, table?: string, column?: string}} Suggestion
 */

const field = find("#question", HTMLInputElement);
const composer = find("#composer", HTMLFormElement);
const welcome = find("#welcome", HTMLElement);
const hint = find("#hint", HTMLElement);
const examples = find("#examples", HTMLElement);
const chosen = find("#chosen", HTMLElement);
const mode = find("#mode", HTMLSelectElement);

/** @type {Ontology | undefined} */
let ontology;
/** @type {Ontology[]} those that "@" offers; none unless the address says "all" */
let choices = [];

/** The ontology's id or name, or "all": from the page, or else from #/embed/ontology-agent/ONTOLOGY or its ?ontologyId=. */
function wanted() {
  const [path, query] = location.hash.split("?");
  const inPath = /^#\/embed\/ontology-agent\/([^/]+)/.exec(path)?.[1];
  const inQuery = new URLSearchParams(query ?? location.search).get("ontologyId");
  return find("#conversation", HTMLElement).dataset.subject ?? (inPath ? decodeURIComponent(inPath) : (inQuery ?? "all"));
}

/** @returns {Promise<{signedIn?: boolean, ontologies: Ontology[]}>} */
async function status() {
  return (await fetch("/uc/status")).json();
}

/**
 * Suggestions are a help, so one that fails is passed over: the question itself will tell why.
 * @param {string} text
 * @returns {Promise<Suggestion[]>}
 */
async function suggest(text) {
  return ontology ? call(ontology.id, "suggest", { text }).catch(() => []) : [];
}

/** @param {string} label @param {() => void} act */
function example(label, act) {
  const button = make("button", "", label);
  button.addEventListener("click", act);
  return button;
}

/** @param {Ontology} picked */
async function choose(picked) {
  ontology = picked;
  chosen.textContent = `@${picked.name}`;
  chosen.hidden = choices.length === 0;
  hint.textContent = say("hint");
  examples.replaceChildren();
  /** @type {string[]} */
  const starters = await call(picked.id, "starters").catch(() => []);
  if (ontology === picked) examples.replaceChildren(...starters.map((text) => example(text, () => ask(text))));
}

/** @param {string} question */
function ask(question) {
  if (!ontology) {
    field.setCustomValidity(say("choose"));
    field.reportValidity();
    return;
  }
  field.value = "";
  welcome.hidden = true;
  addTurn(ontology.id, mode.value, question, choices.length ? `@${ontology.name} ` : "");
}

/**
 * @param {string} typed
 * @returns {Promise<import("./completions.js").Completion[]>}
 */
async function complete(typed) {
  const mention = choices.length ? /(^|\s)@([^@\s]*)$/.exec(typed) : null;
  if (mention) {
    return choices.filter(({ name }) => name.toLowerCase().includes(mention[2].toLowerCase())).map((choice) => ({
      text: choice.name,
      note: choice.description,
      choose() {
        field.value = typed.slice(0, mention.index);
        choose(choice);
      },
    }));
  }
  if (!typed.trim() || mode.value === "tasks") return [];
  return (await suggest(typed)).map(({ text, search, table, column }) => ({
    text,
    note: column === text ? table : column,
    choose: () => (field.value = `${search} `),
  }));
}

async function start() {
  const { signedIn, ontologies } = await status();
  if (!signedIn) {
    find("#signed-out", HTMLElement).hidden = false;
    // Signing in happens in another tab, and changes the token that this page carries.
    const reloadIfSignedIn = async () => (await status()).signedIn && location.reload();
    addEventListener("focus", reloadIfSignedIn);
    document.addEventListener("visibilitychange", reloadIfSignedIn);
    return;
  }
  const name = wanted().toLowerCase();
  choices = name === "all" ? ontologies : [];
  const named = ontologies.find((o) => o.id === name) ?? ontologies.find((o) => o.name.toLowerCase() === name);
  const last = restoreTurns();
  const only = choices.length === 1 ? choices[0] : (named ?? choices.find((o) => o.id === last?.ontology));
  welcome.hidden = Boolean(last);
  composer.hidden = !only && choices.length === 0;
  hint.textContent = say(composer.hidden ? "no_ontology" : "choose");
  examples.replaceChildren(...choices.map((choice) => example(`@${choice.name}`, () => choose(choice))));
  if (window === top) field.focus();
  if (only) await choose(only);
}

offerCompletions(field, find("#completions", HTMLElement), complete);
field.addEventListener("input", () => field.setCustomValidity(""));
composer.addEventListener("submit", (event) => {
  event.preventDefault();
  const mentioned = choices.find(({ name }) => `${field.value} `.toLowerCase().startsWith(`@${name.toLowerCase()} `));
  if (mentioned) {
    field.value = field.value.slice(mentioned.name.length + 2);
    choose(mentioned);
  }
  if (field.value.trim()) ask(field.value.trim());
});
find("#restart", HTMLElement).addEventListener("click", () => {
  forgetTurns();
  welcome.hidden = false;
  field.focus();
});
addEventListener("hashchange", () => location.hash.startsWith("#/") && location.reload());
start();
