// Starts the page and runs its frames. `exported.js` and `served.js` each bring it a map.

/** @import { Controls } from "#controls" */
/** @import { Level } from "#map" */
import { element, show } from "#hud";
import { Page } from "#page";

/** A slower frame than this slows the game, so that a hidden tab does not race to catch up. */
const LONGEST_FRAME_SECONDS = 0.25;
const DESCRIBE_SECONDS = 0.1;
/** Browsers limit how often the URL may change. */
const URL_MILLISECONDS = 500;

/**
 * Follows the position in the URL, and keeps it up to date.
 * @param {Page} page
 */
function keepInUrl(page) {
  page.follow(location.hash);
  // By the time of the event, the timer below may have written the old position over the new one.
  addEventListener("hashchange", ({ newURL }) => page.follow(new URL(newURL).hash));
  let written = page.viewer.fragment;
  setInterval(() => {
    if (written === page.viewer.fragment) return;
    written = page.viewer.fragment;
    history.replaceState(null, "", written);
  }, URL_MILLISECONDS);
}

export const canvas = /** @type {HTMLCanvasElement} */ (element("view"));

/** @param {Level} level */
export function createPage(level) {
  const gl = canvas.getContext("webgl2", { alpha: false });
  if (!gl) throw new Error("this browser has no WebGL 2");
  canvas.addEventListener("webglcontextlost", () => fail("The graphics were reset; reload the page"));
  return new Page(gl, level);
}

/** @param {string} why */
const fail = (why) => show("failure", why);

/** @param {Error} error */
export function giveUp(error) {
  fail(`The map cannot be shown: ${error.message}`);
  throw error;
}

/**
 * @param {Page} page
 * @param {Controls} controls
 */
export function run(page, controls) {
  keepInUrl(page);

  let last = 0;
  let described = -Infinity;
  requestAnimationFrame(function frame(milliseconds) {
    const time = milliseconds / 1000;
    controls.move(Math.min(time - last, LONGEST_FRAME_SECONDS));
    last = time;
    page.draw(time);
    if (time - described > DESCRIBE_SECONDS) {
      described = time;
      page.describe();
    }
    requestAnimationFrame(frame);
  });
}
