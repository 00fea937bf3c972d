// The words on the screen. All that comes from the map is set as text, never as markup.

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
