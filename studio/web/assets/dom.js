// Finding and making elements. Text only ever goes in as text nodes.

/**
 * Finds an element that the page's template is known to hold.
 * @template {Element} T
 * @param {string} selector
 * @param {new () => T} type
 * @param {ParentNode} within
 * @returns {T}
 */
export function find(selector, type, within = document) {
  const found = within.querySelector(selector);
  if (!(found instanceof type)) throw new Error(`The page lacks ${selector}.`);
  return found;
}

/**
 * @param {string} selector
 * @param {ParentNode} within
 */
export function findAll(selector, within = document) {
  return [...within.querySelectorAll(selector)].filter((node) => node instanceof HTMLElement);
}

/**
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {string} className
 * @param {(Node | string)[]} children
 */
export function make(tag, className, ...children) {
  const node = document.createElement(tag);
  node.className = className;
  node.append(...children);
  return node;
}

/**
 * Copies the element in a template.
 * @param {string} selector
 */
export function stamp(selector) {
  return find("*", HTMLElement, document.importNode(find(selector, HTMLTemplateElement).content, true));
}

/** @param {unknown} error */
export function failure(error) {
  const notice = make("p", "notice bad", error instanceof Error ? error.message : String(error));
  notice.role = "alert";
  return notice;
}
