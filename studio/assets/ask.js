// The conversation, on its own page or embedded. Data only ever reaches the page as text nodes.
/* global Flash */
"use strict";

(() => {
  /**
   * @typedef {{id: string, name: string}} Ontology
   * @typedef {Answer & {sessionId: string, resultId: string, revision: number}} Analysis
   * @typedef {{runId: string, status: string, answer?: string, error?: Note, toolCalls: {tool: string, receipts?: {id: string}[]}[]}} Run
   */
  const pollMillis = 700;
  const typingMillis = 150;
  const openSessions = 8;
  const maxSuggestions = 10;

  /** @param {string} id */
  const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
  const form = /** @type {HTMLFormElement} */ (byId("ask"));
  /** @param {string} name */
  const field = (name) => /** @type {HTMLInputElement} */ (form.elements.namedItem(name));
  const input = field("question");
  const say = /** @type {Record<string, string>} */ (form.dataset);
  const pause = () => new Promise((resume) => setTimeout(resume, pollMillis));
  /** @type {Ontology[]} */
  let ontologies = [];
  /** @type {Ontology | undefined} */
  let chosen;
  /** @type {{ontology: string, sessionId: string}[]} */
  const sessions = [];

  /** @param {string} tag @param {string} className @param {(Node | string)[]} children */
  function el(tag, className, ...children) {
    const node = document.createElement(tag);
    node.className = className;
    node.append(...children);
    return node;
  }

  /** @param {string} action @param {Record<string, string>} fields */
  async function call(action, fields) {
    const body = new URLSearchParams({ csrf: field("csrf").value, ...fields });
    const reply = await fetch("/ask/" + action, { method: "POST", body, keepalive: action === "end" }).then((response) => response.json()).catch(() => ({ error: { message: say.offline } }));
    if (reply.error && !reply.status) throw new Error([reply.error.message, reply.error.remediation].filter(Boolean).join(" "));
    return reply;
  }

  /** @param {HTMLElement} into @returns {(error: Error) => void} */
  const showError = (into) => (error) => into.prepend(el("p", "notice bad", error.message));

  /** @param {HTMLElement} into @param {string} ontology @param {Analysis} result */
  async function showAnalysis(into, ontology, result) {
    const { sessionId, resultId } = result;
    while (result.status === "RUNNING") result = await pause().then(() => call("result", { ontology, sessionId, resultId }));
    Flash.drawReport(into, result, (patch) => {
      const change = JSON.stringify({ sessionId, resultId, expectedRevision: result.revision, ...patch });
      call("refine", { ontology, change }).then((next) => showAnalysis(into, ontology, next)).catch(showError(into));
    });
  }

  /** @param {HTMLElement} into @param {string} ontology @param {string} question */
  async function analyse(into, ontology, question) {
    endSessions(openSessions);
    const result = await call("analyse", { ontology, question });
    sessions.push({ ontology, sessionId: result.sessionId });
    await showAnalysis(into, ontology, result);
  }

  // A user has only so many sessions, so the ones that nobody will refine are ended.
  /** @param {number} keep */
  function endSessions(keep) {
    for (const session of sessions.splice(0, sessions.length - keep)) call("end", session).catch(() => {});
  }

  /** @param {HTMLElement} into @param {string} ontology @param {string} question */
  async function delegate(into, ontology, question) {
    /** @type {Run} */
    let run = await call("delegate", { ontology, question });
    while (run.status === "RUNNING") run = await pause().then(() => call("run", { ontology, runId: run.runId }));
    const calls = run.toolCalls.map((c) => el("small", "", [c.tool, ...(c.receipts ?? []).map((r) => r.id)].join(" · ")));
    into.replaceChildren(el("div", "card", el("div", "prose", run.answer ?? run.error?.message ?? run.status), el("p", "notice warn", say.unproven), ...calls));
  }

  /** @param {[string, () => void][]} offers */
  function offer(offers) {
    byId("suggestions").replaceChildren(...offers.map(([label, take]) => {
      const button = el("button", "", label);
      button.setAttribute("type", "button");
      button.addEventListener("click", () => { take(); input.focus(); suggest(); });
      return button;
    }));
  }

  /** @param {Ontology | undefined} ontology */
  function choose(ontology) {
    chosen = ontology;
    byId("chosen").textContent = ontology ? "@" + ontology.name : say.choose;
  }

  async function suggest() {
    const question = input.value;
    const mention = ontologies.length > 1 ? /(?:^|\s)@(\S*)$/.exec(question) : null;
    if (mention || !chosen) {
      const matches = ontologies.filter((o) => o.name.toLowerCase().startsWith(mention?.[1].toLowerCase() ?? ""));
      offer(matches.map((o) => ["@" + o.name, () => { choose(o); input.value = question.slice(0, mention?.index); }]));
      return;
    }
    /** @type {{text: string, search: string}[]} */
    const found = await call("suggest", { ontology: chosen.id, question }).catch(() => []);
    if (input.value === question) offer(found.slice(0, maxSuggestions).map((s) => [s.text, () => { input.value = s.search + " "; }]));
  }

  async function start() {
    const status = await fetch("/uc/status").then((response) => response.json());
    // Signing in changes the cookie, and with it the form's CSRF value.
    if (status.signedIn && say.signedIn !== "true") return location.reload();
    byId("signed-out").hidden = status.signedIn;
    form.hidden = !status.signedIn;
    if (!status.signedIn) return addEventListener("focus", start, { once: true });
    const [path, query] = location.hash.split("?");
    const wanted = say.subject || decodeURIComponent(path.split("/")[3] ?? "") || new URLSearchParams(query ?? location.search).get("ontologyId") || "all";
    /** @type {Ontology[]} */
    const readable = status.ontologies;
    const named = readable.find((o) => o.id === wanted) ?? readable.find((o) => o.name === wanted);
    ontologies = say.subject || wanted === "all" ? readable : readable.filter((o) => o === named);
    form.hidden = !ontologies.length;
    if (form.hidden) return showError(byId("turns"))(new Error(say.unknown));
    choose(named ?? (ontologies.length === 1 ? ontologies[0] : undefined));
    if (say.subject) input.focus();
    await suggest();
  }

  form.addEventListener("submit", (event) => {
    event.preventDefault();
    const mentioned = ontologies.find((o) => (input.value + " ").includes(`@${o.name} `));
    if (mentioned) choose(mentioned);
    const question = (mentioned ? input.value.replace("@" + mentioned.name, "") : input.value).trim();
    if (chosen && question) {
      const asked = el("p", "question", question);
      const working = el("p", "quiet", say.working);
      const answer = el("div", "", working);
      byId("turns").append(asked, answer);
      (field("delegate")?.checked ? delegate : analyse)(answer, chosen.id, question).catch(showError(answer)).finally(() => {
        working.remove();
        asked.scrollIntoView();
      });
    }
    if (chosen) input.value = "";
    suggest();
  });
  let typing = 0;
  input.addEventListener("input", () => {
    clearTimeout(typing);
    typing = setTimeout(suggest, typingMillis);
  });
  addEventListener("hashchange", () => location.hash.startsWith("#/") && location.reload());
  addEventListener("pagehide", () => endSessions(0));
  start();
})();
