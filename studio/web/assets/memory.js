// Remembers the conversation for this tab, across Back and reload. It holds what was asked, and never an answer:
// those are read again from the server, under the user's present permissions.
import { find } from "./dom.js";

/**
 * @typedef {{text: string} | {change: object} | {adjustment: object}} Step
 * @typedef {object} Turn
 * @property {string} ontology
 * @property {string} mode analyses or tasks
 * @property {string} question
 * @property {string} label what to show before the question
 * @property {string} [id] its session or run, once it has one
 * @property {Step[]} steps all that led to its answer, from the question that it may follow up
 * @property {boolean} [hasFigures]
 * @property {number} [at] when the server last gave its answer
 */

const { user, subject } = find("#conversation", HTMLElement).dataset;
const key = `conversation ${subject ?? location.href}`;
const mostTurns = 50;

/** @returns {Turn[]} */
export function recall() {
  try {
    const kept = JSON.parse(sessionStorage.getItem(key) ?? "{}");
    return kept.user === user ? (kept.turns ?? []) : [];
  } catch {
    return []; // a frame may be denied storage
  }
}

/** @param {Turn[]} turns */
export function remember(turns) {
  try {
    sessionStorage.setItem(key, JSON.stringify({ user, turns: turns.slice(-mostTurns) }));
  } catch {
    // The conversation then ends with its page.
  }
}
