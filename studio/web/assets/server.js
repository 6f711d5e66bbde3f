// What the conversation gets from the server: its phrases, and answers to its calls.
import { find } from "./dom.js";
import { renew } from "./session.js";

/** @param {string} key */
export function say(key) {
  return find(`[data-phrase="${key}"]`, HTMLElement).textContent ?? "";
}

/**
 * Posts a body, or without one gets, under an ontology's conversation.
 * @param {string} ontology
 * @param {string} path
 * @param {object} [body]
 * @returns {Promise<any>}
 */
export async function call(ontology, path, body) {
  const send = () => {
    const headers = { "Flash-CSRF": find("#conversation", HTMLElement).dataset.csrf ?? "", "Content-Type": "application/json" };
    return fetch(`/o/${ontology}/ask/${path}`, body && { method: "POST", headers, body: JSON.stringify(body) });
  };
  let response, answer;
  try {
    response = await send();
    if (response.status === 403 && !(await renew())) response = await send();
    answer = await response.json();
  } catch (cause) {
    throw new Error(say("offline"), { cause });
  }
  if (!response.ok) throw new Error(answer.message);
  return answer;
}
