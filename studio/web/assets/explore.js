// Follows Explore's links and forms without loading the page anew. Without this script they work as they are.
import { find, findAll } from "./dom.js";
import { drawTrend } from "./trend.js";

const main = find("main", HTMLElement);
let latest = new AbortController();
let shown = location.search;

function draw() {
  for (const canvas of findAll("[data-plot]", main)) drawTrend(canvas, narrow);
}

/**
 * Shows the page at an address. Anything but that page, such as the sign-in, is left to the browser.
 * @param {string} address
 * @param {boolean} isNew whether it is a new entry of the history
 */
async function show(address, isNew) {
  latest.abort();
  const { signal } = (latest = new AbortController());
  main.ariaBusy = "true";
  let fresh;
  try {
    const response = await fetch(address, { signal });
    if (!response.redirected) fresh = new DOMParser().parseFromString(await response.text(), "text/html");
  } catch {
    // It is dealt with below.
  }
  if (signal.aborted) return;
  if (!fresh) {
    location.assign(address);
    return;
  }
  if (isNew) history.pushState(null, "", address);
  shown = location.search;
  replace(fresh);
  main.ariaBusy = null;
}

/** @param {Document} fresh */
function replace(fresh) {
  const focused = document.activeElement?.id;
  for (const menu of findAll("[data-stays-open][open]", main)) fresh.getElementById(menu.id)?.setAttribute("open", "");
  const scrolled = main.querySelector(".menu[open] > div")?.scrollTop ?? 0;
  main.replaceChildren(...find("main", HTMLElement, fresh).childNodes);
  // The links to another language or theme lead back to the address.
  document.querySelector("aside .preferences")?.replaceWith(fresh.querySelector("aside .preferences") ?? "");
  main.querySelector(".menu[open] > div")?.scrollTo(0, scrolled);
  if (focused) document.getElementById(focused)?.focus({ preventScroll: true });
  draw();
}

/** @param {string} first @param {string} last */
function narrow(first, last) {
  const query = new URLSearchParams(location.search);
  query.delete("period");
  query.delete("grain");
  query.set("start", first);
  query.set("end", last);
  show(`?${query}`, true);
}

document.addEventListener("click", (event) => {
  if (!(event.target instanceof Element)) return;
  for (const menu of findAll(".menu[open]", main)) {
    if (!menu.contains(event.target)) menu.removeAttribute("open");
  }
  const link = event.target.closest('main a[href^="?"]');
  if (!(link instanceof HTMLAnchorElement) || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
  event.preventDefault();
  show(link.href, true);
});

main.addEventListener("submit", (event) => {
  const form = event.target;
  if (!(form instanceof HTMLFormElement) || form.method !== "get") return;
  event.preventDefault();
  show(`?${new URLSearchParams([...new FormData(form)].map(([name, value]) => [name, String(value)]))}`, true);
});

addEventListener("popstate", () => location.search === shown && !main.ariaBusy || show(location.href, false));
addEventListener("pageshow", () => (main.ariaBusy = null));
draw();
