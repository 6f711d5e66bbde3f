// Keeps a page working after a sign-in in another tab, which changes the token that its requests must carry.
import { findAll } from "./dom.js";

/**
 * Gives the page's forms and scripts the token of the current session, if that is still its user's.
 * @returns {Promise<"" | "signed-out" | "offline">} what stands in the way
 */
export async function renew() {
  try {
    const response = await fetch("/session");
    if (response.status === 401) return "signed-out";
    const { user, csrf } = await response.json();
    if (!response.ok) return "offline";
    if (findAll("#held").some((held) => held.dataset.user !== user)) return "signed-out";
    for (const field of findAll('[name="csrf"]')) field.setAttribute("value", csrf);
    for (const holder of findAll("[data-csrf]")) holder.dataset.csrf = csrf;
    return "";
  } catch {
    return "offline";
  }
}

/**
 * Says why nothing was sent.
 * @param {string} obstacle as renew returns it
 */
export function hold(obstacle) {
  for (const part of findAll("#held [data-obstacle]")) part.hidden = part.dataset.obstacle !== obstacle;
  const held = document.querySelector("#held");
  if (held instanceof HTMLDialogElement && !held.open) held.showModal();
}
