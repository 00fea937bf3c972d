// Uses the page as a visitor does: by its keys and by what it shows.

/** @import { Page } from "playwright-core" */
import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { buildDemo, launch, open, position, run, scratch, sees, testmap } from "./harness.js";

buildDemo();
const browser = await launch();
after(() => browser.close());

/** @type {(page: Page, start: string) => Promise<unknown>} */
const arrives = (page, start) =>
  page.waitForFunction((text) => document.querySelector("input")?.value.startsWith(text), start);

test("a visitor walks up the stairs, is stopped by a wall and reads the floor", async () => {
  const { page, faults } = await open(browser, "demo.html");
  await sees(page, "underfoot", /flags\s+dust \(surface 0x40000/);
  await page.keyboard.down("KeyW");
  // The hall's floor is at 96 and the face of its far wall at 924; the eye is 46 above the one and 16 short of the other.
  await arrives(page, "0 907.97 142.03");
  await sees(page, "underfoot", "tiles");
  await page.waitForURL(/#0,907.97,142.03,0,90$/);
  assert.deepEqual(await position(page), [0, 907.97, 142.03, 0, 90]);
  assert.deepEqual(faults, []);
  await page.close();
});

test("the URL sets the view, and flying passes walls", async () => {
  const { page, faults } = await open(browser, "demo.html", "#0,900,150,0,90,fly");
  assert.deepEqual(await position(page), [0, 900, 150, 0, 90]);
  await page.keyboard.down("KeyW");
  await page.waitForFunction(() => Number(document.querySelector("input")?.value.split(" ")[1]) > 1000);
  assert.deepEqual(faults, []);
  await page.close();
});

test("each overlay changes the picture, and no texture takes two draw calls", async () => {
  const { page, faults } = await open(browser, "demo.html", "#0,-500,60,0,90,fly");
  // With the clock stopped, only an overlay can change a pixel.
  await page.evaluate(() => {
    const request = requestAnimationFrame;
    window.requestAnimationFrame = (frame) => request(() => frame(0));
  });
  const frame = () =>
    page.evaluate(async () => {
      const next = () => new Promise(requestAnimationFrame);
      const canvas = /** @type {HTMLCanvasElement} */ (document.querySelector("canvas"));
      const gl = /** @type {WebGL2RenderingContext} */ (canvas.getContext("webgl2"));
      await next().then(next);
      /** @type {unknown[]} */
      const bound = [];
      gl.drawElements = (...given) => {
        bound.push(gl.getParameter(gl.TEXTURE_BINDING_2D_ARRAY));
        WebGL2RenderingContext.prototype.drawElements.apply(gl, given);
      };
      await next();
      return { picture: canvas.toDataURL(), calls: bound.length, textures: new Set(bound).size };
    });
  const plain = await frame();
  assert.ok(plain.calls > 5 && plain.calls === plain.textures, `${plain.calls} calls, ${plain.textures} textures`);
  for (const key of ["Digit1", "Digit2", "Digit3", "Digit4"]) {
    await page.keyboard.press(key);
    assert.ok((await frame()).picture !== plain.picture, key);
    await page.keyboard.press(key);
  }
  assert.ok((await frame()).picture === plain.picture);
  assert.deepEqual(faults, []);
  await page.close();
});

test("a key goes to a leak's hole, and the map's text stays text", async () => {
  const message = "</script><img src=x onerror=alert(1)> & é";
  const source = readFileSync(testmap("demo_leak.map"), "utf8").replace(/^"message".*\n/m, "");
  writeFileSync(join(scratch, "leak.map"), source.replace('"worldspawn"', `"worldspawn"\n"message" "${message}"`));
  const said = run("qbsp", "-wadpath", testmap(""), "leak.map");
  const hole = (/hole at \((.*?)\)/.exec(said)?.[1] ?? "").split(" ").map(Number);
  run("brushwork", "export", "leak");
  const { page, faults } = await open(browser, "leak.html");
  assert.equal(await page.textContent("#title"), `${message} (leak)`);
  await page.keyboard.press("KeyN");
  await sees(page, "leak", "hole 1 of");
  await sees(page, "leak", /LEAK: hole.*/.exec(said)?.[0] ?? "no hole");
  const eye = await position(page);
  assert.ok(Math.hypot(...hole.map((at, axis) => at - eye[axis])) < 330, `${eye} is far from ${hole}`);
  await page.keyboard.press("KeyR");
  await page.locator("#leak", { hasNotText: "This is" }).waitFor();
  assert.deepEqual(faults, []);
  await page.close();
});

test("an entity in the void is named and drawn, and views say what the map lacks", async () => {
  const lamp = '{\n"classname" "light"\n"origin" "3000 0 0"\n}\n';
  writeFileSync(join(scratch, "stray.map"), readFileSync(testmap("demo.map"), "utf8") + lamp);
  const said = run("qbsp", "-wadpath", testmap(""), "stray.map");
  run("brushwork", "export", "stray");
  const { page, faults } = await open(browser, "stray.html");
  await page.keyboard.press("KeyN");
  await sees(page, "leak", "entity 1 of 1");
  await sees(page, "leak", /LEAK: light.*is in the void/.exec(said)?.[0] ?? "no stray");
  const markerPixels = await page.evaluate(async () => {
    await new Promise(requestAnimationFrame);
    const gl = /** @type {WebGL2RenderingContext} */ (document.querySelector("canvas")?.getContext("webgl2"));
    const pixels = new Uint8Array(40 * 40 * 4);
    gl.readPixels(innerWidth / 2 - 20, innerHeight / 2 - 20, 40, 40, gl.RGBA, gl.UNSIGNED_BYTE, pixels);
    return pixels.filter((red, at) => at % 4 === 0 && red > 200 && pixels[at + 2] > 200).length;
  });
  assert.ok(markerPixels > 20, `${markerPixels} pixels of the marker are under the crosshair`);

  await page.keyboard.press("Digit1");
  await sees(page, "light", "no light");
  await page.keyboard.press("Digit2");
  await sees(page, "pvs", "no PVS");
  assert.deepEqual(faults, []);
  await page.close();
});

test("each key answers", async () => {
  const { page, faults } = await open(browser, "demo.html");
  const answers = { KeyB: "Brightness 3 of 3", KeyC: /Copied 0 -?\d+|copy it yourself/, KeyN: "No leak", KeyR: "Start" };
  for (const [key, answer] of Object.entries(answers)) {
    await page.keyboard.press(key);
    await sees(page, "notice", answer);
  }
  await page.keyboard.press("Digit2");
  await sees(page, "pvs", /Leaf \d+ sees [1-9]\d* of \d+ leafs, [1-9]/);
  await page.keyboard.press("KeyH");
  await page.locator("#help").waitFor({ state: "hidden" });
  await page.getByText("Show keys").click();
  await page.locator("#help").waitFor();
  assert.deepEqual(faults, []);
  await page.close();
});
