// What the panel says about the latest build: how far it is, its error, and its warnings.

/** @import { LiveState, Notice } from "#feed" */
import { button, element, show } from "#hud";

/** @type {string | undefined} The notices that are listed, as JSON. */
let listed;

/**
 * @param {LiveState} state
 * @param {boolean} hasMap Whether there is a map on the screen.
 * @param {(notice: Notice) => void} visit
 */
export function showReport({ phase, build, seconds, error, notices }, hasMap, visit) {
  const time = `${seconds.toFixed(2)} s`;
  const words = {
    building: "compiling",
    refining: `direct light in ${time}; bounce follows`,
    ready: `done in ${time}`,
    leaked: "the map leaks",
    failed: hasMap ? "failed. This is the last good map" : "failed",
  };
  showPhase(phase, `Build ${build}: ${words[phase]}`);
  show("error", error ?? "");

  // An equal list stays, and with it how far it was scrolled.
  if (listed === JSON.stringify(notices)) return;
  listed = JSON.stringify(notices);
  element("notices").hidden = notices.length === 0;
  show("notice-count", `Messages (${notices.length})`);
  const rows = notices.map((notice) => {
    const row = button([notice.text], notice.place && (() => visit(notice)));
    row.className = notice.kind;
    return row;
  });
  element("notice-list").replaceChildren(...rows);
}

export const showLost = () => showPhase("lost", "brushwork serve does not answer. Waiting for it to start again");

/**
 * @param {string} phase
 * @param {string} text
 */
function showPhase(phase, text) {
  element("phase").dataset.phase = phase;
  show("phase", text);
}
