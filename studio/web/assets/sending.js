// Sends a form once, and only when it can succeed, so that a lapsed session or a stopped server loses nothing typed.
import { find, findAll } from "./dom.js";

const held = find("#held", HTMLDialogElement);
/** @type {HTMLFormElement | undefined} the form that has just been checked */
let cleared;

/**
 * Takes up the token of the current session, which a sign-in in another tab changes.
 * @returns {Promise<"" | "signed-out" | "offline">} what stands in the way
 */
async function renew() {
  try {
    const response = await fetch("/session");
    if (response.status === 401) return "signed-out";
    const { user, csrf } = await response.json();
    if (!response.ok) return "offline";
    if (user !== held.dataset.user) return "signed-out";
    for (const field of findAll('[name="csrf"]')) field.setAttribute("value", csrf);
    return "";
  } catch {
    return "offline";
  }
}

document.addEventListener("submit", async (event) => {
  const { target: form, submitter } = event;
  if (!(form instanceof HTMLFormElement) || form.method !== "post" || form === cleared) return;
  event.preventDefault();
  if (form.ariaBusy === "true") return;
  form.ariaBusy = "true";
  const obstacle = await renew();
  // A download leaves the page as it is.
  if (obstacle || submitter?.hasAttribute("data-download")) form.ariaBusy = null;
  if (obstacle === "signed-out" && form.id === "signout") {
    location.reload();
  } else if (obstacle) {
    for (const part of findAll("[data-obstacle]", held)) part.hidden = part.dataset.obstacle !== obstacle;
    held.showModal();
  } else {
    cleared = form;
    form.requestSubmit(submitter);
    cleared = undefined;
  }
});
addEventListener("pageshow", () => findAll("form[aria-busy]").forEach((form) => (form.ariaBusy = null)));

// Going back to the answer to a form, or reloading it, must neither fail nor send the form again.
if (held.dataset.address) history.replaceState(null, "", held.dataset.address);
