// Uses the page on a phone: with fingers alone.

/** @import { Page } from "playwright-core" */
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { launch, open, position, run, sees, testmap } from "./harness.js";

// A leak makes the status panel as long as it gets.
run("qbsp", testmap("demo_leak.map"), "leak.bsp");
run("brushwork", "export", "leak");
const browser = await launch();
after(() => browser.close());

/** Few real pixels, for the sake of software rendering. */
const PHONE = { viewport: { width: 390, height: 720 }, deviceScaleFactor: 0.5, hasTouch: true, isMobile: true };
const [Y, Z, YAW] = [1, 2, 4];

/** @type {(page: Page, selector: string) => Promise<{ x: number, y: number }>} */
async function middleOf(page, selector) {
  const box = await page.locator(selector).boundingBox();
  assert.ok(box, `${selector} is not shown`);
  return { x: box.x + box.width / 2, y: box.y + box.height / 2 };
}

/** @type {(page: Page, part: number, least: number, most: number) => Promise<unknown>} */
const reaches = (page, part, least, most) =>
  page.waitForFunction(
    ([part, least, most]) => {
      const value = Number(document.querySelector("input")?.value.split(" ")[part]);
      return value > least && value < most;
    },
    [part, least, most],
  );

/**
 * The panels and controls that cover each other or the screen's edge.
 * @param {Page} page
 */
const clashes = (page) =>
  page.evaluate(() => {
    const shown = [...document.querySelectorAll("main > *")].filter((part) => part.checkVisibility());
    const found = [];
    for (const [index, part] of shown.entries()) {
      const a = part.getBoundingClientRect();
      if (a.left < 0 || a.top < 0 || a.right > innerWidth || a.bottom > innerHeight) found.push(part.id);
      for (const other of shown.slice(0, index)) {
        const b = other.getBoundingClientRect();
        if (a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom) {
          found.push(`${part.id} on ${other.id}`);
        }
      }
    }
    return shown.length < 2 ? ["no panels"] : found;
  });

test("fingers move, look, jump and work every key", async () => {
  const { page, faults } = await open(browser, "leak.html", "#0,-400,46,0,90", PHONE);
  const session = await page.context().newCDPSession(page);
  /** @type {(type: "touchStart" | "touchMove" | "touchEnd", ...fingers: { x: number, y: number }[]) => Promise<unknown>} */
  const touch = (type, ...fingers) =>
    session.send("Input.dispatchTouchEvent", { type, touchPoints: fingers.map((finger, id) => ({ ...finger, id })) });
  /** @param {string} name */
  const tap = (name) => page.getByRole("button", { name }).tap();

  await sees(page, "state", "On the ground");
  // The jump may be over by the time that the tap returns.
  await Promise.all([reaches(page, Z, 50, 95), tap("Jump")]);

  // One thumb walks ahead while the other turns to the right.
  const stick = await middleOf(page, "#stick");
  const pushed = { x: stick.x, y: stick.y - 50 };
  await touch("touchStart", stick);
  await touch("touchMove", pushed);
  await reaches(page, Y, -350, Infinity);
  await touch("touchStart", pushed, { x: 200, y: 360 });
  await touch("touchMove", pushed, { x: 300, y: 360 });
  await reaches(page, YAW, 54, 56);
  await touch("touchEnd");

  await tap("Next leak");
  await sees(page, "leak", "hole 1 of");
  await sees(page, "state", "Flying");
  const hovering = await position(page);
  await touch("touchStart", await middleOf(page, "[data-hold=KeyQ]"));
  await reaches(page, Z, -Infinity, hovering[Z] - 1);
  await touch("touchEnd");
  assert.equal((await position(page))[Y], hovering[Y], "the stick is let go");

  const answers = { "Next start": "Start", Brightness: "Brightness", "Copy position": /Copied|copy it/ };
  for (const [name, answer] of Object.entries(answers)) {
    await tap(name);
    await sees(page, "notice", answer);
  }
  for (const name of ["Fly", "Lightmap", "PVS", "Collision hull", "Entities"]) {
    await tap(name);
    await page.getByRole("button", { name, pressed: true }).waitFor();
  }
  assert.deepEqual(await clashes(page), []);
  await page.setViewportSize({ width: 720, height: 390 });
  assert.deepEqual(await clashes(page), []);
  await tap("Hide keys");
  await tap("Show keys");
  await page.locator("#help").waitFor();
  assert.deepEqual(faults, []);
  await page.close();
});

test("no panel covers another in a narrow window with a mouse", async () => {
  const { page } = await open(browser, "leak.html", "", { deviceScaleFactor: 0.5 });
  for (const [width, height] of [[320, 240], [390, 720], [680, 400]]) {
    await page.setViewportSize({ width, height });
    assert.deepEqual(await clashes(page), [], `${width} x ${height}`);
  }
  await page.close();
});
