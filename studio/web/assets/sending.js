// Sends a form once, and only when it can succeed, so that a lapsed session or a stopped server loses nothing typed.
import { find, findAll } from "./dom.js";
import { hold, renew } from "./session.js";

const held = find("#held", HTMLDialogElement);
/** @type {HTMLFormElement | undefined} the form that has just been checked */
let cleared;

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
    hold(obstacle);
  } else {
    cleared = form;
    form.requestSubmit(submitter);
    cleared = undefined;
  }
});
addEventListener("pageshow", () => findAll("form[aria-busy]").forEach((form) => (form.ariaBusy = null)));

// Going back to the answer to a form, or reloading it, must neither fail nor send the form again.
if (held.dataset.address) history.replaceState(null, "", held.dataset.address);
