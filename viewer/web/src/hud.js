// The words on the screen. All that comes from the map is set as text, never as markup.

/** @import { Level } from "#map" */

const NOTICE_MILLISECONDS = 6000;

/** @type {ReturnType<typeof setTimeout> | undefined} */
let noticeTimer;

/** @param {string} id */
export function element(id) {
  const found = document.getElementById(id);
  if (!found) throw new Error(`the page has no #${id}`);
  return found;
}

/**
 * Leaves equal text alone, so that it can be selected.
 * @param {string} id
 * @param {string} text
 */
export function show(id, text) {
  if (element(id).textContent !== text) element(id).textContent = text;
}

/**
 * Answers something that the visitor did, for a few seconds.
 * @param {string} text
 */
export function notify(text) {
  show("notice", text);
  clearTimeout(noticeTimer);
  noticeTimer = setTimeout(() => show("notice", ""), NOTICE_MILLISECONDS);
}

/** @param {Level} level */
export function showTitle({ entities, name }) {
  const message = entities[0]?.keys.message?.replaceAll("\\n", " ");
  const title = message ? `${message} (${name})` : name;
  if (document.title !== title) document.title = title;
  show("title", title);
}

const positionField = () => /** @type {HTMLInputElement} */ (element("position"));

/** @param {string} position */
export function showPosition(position) {
  if (positionField().value !== position) positionField().value = position;
}

/** @param {string} position */
export async function copyPosition(position) {
  try {
    await navigator.clipboard.writeText(position);
    notify(`Copied ${position}`);
  } catch {
    // A page from plain http, or in a frame, has no clipboard.
    showPosition(position);
    positionField().select();
    notify("The browser refused to copy. The position is selected: copy it yourself");
  }
}

/** Swaps the key list and the hint that brings it back. */
export function toggleKeys() {
  element("help").toggleAttribute("hidden");
  element("hint").toggleAttribute("hidden");
}

/**
 * A line of a list. Without an action it is only text.
 * @param {(Node | string)[]} contents
 * @param {(() => void) | undefined} action
 */
export function button(contents, action) {
  const made = document.createElement("button");
  made.append(...contents);
  made.disabled = !action;
  made.addEventListener("click", () => {
    // With the focus on it, the jump key would press it again.
    made.blur();
    action?.();
  });
  return made;
}
