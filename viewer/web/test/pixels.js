// Looking at a page's pixels.

/** @import { Page } from "playwright-core" */
import assert from "node:assert/strict";
import { sees } from "./harness.js";

/**
 * The colours at some places in the window, given in shares of its size from the top left.
 * @type {(page: Page, places: number[][]) => Promise<number[][]>}
 */
export const coloursAt = (page, places) =>
  page.evaluate(async (places) => {
    await new Promise(requestAnimationFrame).then(() => new Promise(requestAnimationFrame));
    const gl = /** @type {WebGL2RenderingContext} */ (document.querySelector("canvas")?.getContext("webgl2"));
    return places.map(([x, y]) => {
      const pixel = new Uint8Array(4);
      gl.readPixels(innerWidth * x, innerHeight * (1 - y), 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, pixel);
      return [...pixel.subarray(0, 3)];
    });
  }, places);

/** @type {(page: Page, place?: number[]) => Promise<number[]>} */
export const colourAt = async (page, place = [0.5, 0.5]) => (await coloursAt(page, [place]))[0];

/** @type {(page: Page, view: string) => Promise<void>} */
export async function flyTo(page, view) {
  await page.evaluate((hash) => (location.hash = hash), `#${view.replaceAll(" ", ",")},fly`);
  await page.waitForFunction((text) => document.querySelector("input")?.value === text, view, { timeout: 20_000 });
}

/** @param {Page} page */
export async function useGammaOne(page) {
  await page.keyboard.press("KeyB");
  await page.keyboard.press("KeyB");
  await sees(page, "notice", "(gamma 1)");
}

/** @type {(colour: number[], expected: number[], slack?: number) => void} */
export const assertNear = (colour, expected, slack = 2) =>
  assert.ok(colour.every((part, at) => Math.abs(part - expected[at]) <= slack), `${colour} is not ${expected}`);
