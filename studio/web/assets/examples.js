// Gives the box for a report an example from the user's own data. Finding one reads tables, so the page does not wait.
import { findAll } from "./dom.js";

for (const field of findAll("[data-examples]")) {
  const response = await fetch(field.dataset.examples ?? "");
  if (response.ok) field.setAttribute("placeholder", (await response.json())[0] ?? "");
}
