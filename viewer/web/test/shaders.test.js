// The page with a Quake III map: its shaders by their pixels, and its collision against Rust's.

/** @import { Vector } from "#vector" */
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { CARDS, FOUR, GREY, LIGHT, ODD_NAME, buildArena, eyeBefore } from "./arena.js";
import { faultsOf, launch, levelOf, open, scratch, sees, write } from "./harness.js";
import { assertNear, colourAt, coloursAt, flyTo, useGammaOne } from "./pixels.js";
import { hold, randomCommands, seeded } from "./play.js";
import { playInBoth } from "./replay.js";
import { builds, saveByRenaming, serve } from "./serving.js";

buildArena();
const browser = await launch();
after(() => browser.close());
const { page, faults } = await open(browser, "arena.html", "", { viewport: { width: 128, height: 128 } });
await sees(page, "underfoot", ODD_NAME);
await useGammaOne(page);
// Time stops at one second.
await page.evaluate(() => {
  const request = requestAnimationFrame;
  window.requestAnimationFrame = (callback) => request(() => callback(1000));
});

/** @type {(reach: number) => Promise<number[]>} */
const quarters = async (reach) => (await coloursAt(page, [-reach, reach].flatMap((y) => [-reach, reach].map((x) => [0.5 + x, 0.5 + y])))).flat();

for (const [card, [script, expected]] of CARDS.entries()) {
  test(script, async () => {
    await goTo(`${eyeBefore(card).join(" ")} 0 90`);
    assertNear(await quarters(0.3), expected.flat(), 3);
  });
}

/** With time stopped, the panel no longer says when the camera has arrived. */
async function goTo(/** @type {string} */ view) {
  await page.evaluate((hash) => new Promise((arrived) => {
    addEventListener("hashchange", arrived, { once: true });
    location.hash = hash;
  }), `#${view.replaceAll(" ", ",")},fly`);
}

test("sprites turn to face the eye", async () => {
  await goTo("-288 128 96 0 0");
  assertNear(await quarters(0.1), FOUR.flat());
  await goTo("-464 128 96 0 0");
  const beam = await quarters(0.08);
  assert.ok(FOUR.every((colour) => beam.join().includes(colour.join())), `${beam}`);
});

test("the sky has clouds over its box", async () => {
  await goTo("0 0 128 -90 0");
  assertNear(await colourAt(page), [150, 100, 100]);
  await goTo("0 0 250 -30 0");
  assertNear(await colourAt(page), [110, 100, 100]);
});

test("fog thickens with the way through it", async () => {
  // The root of 64 / 256 from above, and of 16 / 256 from inside.
  await goTo("640 -384 200 90 0");
  assertNear(await colourAt(page), [178, 178, 178]);
  await goTo("640 -384 16 90 0");
  assertNear(await colourAt(page), [139, 139, 139]);
});

test("each stage is one draw call, and only for what the PVS holds", async () => {
  /** @param {string} view */
  async function callsFrom(view) {
    await goTo(view);
    return page.evaluate(async () => {
      const gl = /** @type {WebGL2RenderingContext} */ (document.querySelector("canvas")?.getContext("webgl2"));
      await new Promise(requestAnimationFrame);
      let calls = 0;
      gl.drawElements = () => calls++;
      await new Promise(requestAnimationFrame);
      Reflect.deleteProperty(gl, "drawElements");
      return calls;
    });
  }
  const { recipes } = await levelOf("arena.html");
  assert.equal(await callsFrom("0 0 1000 0 0"), recipes.flatMap(({ passes }) => passes).length);
  // The cell's shader has three stages, and the wall that it shares with the hall has one.
  assert.equal(await callsFrom("64 -600 64 0 0"), 4);
});

test("the lightmap is shown alone, and the whole picture is brightened", async () => {
  await goTo(`${eyeBefore(1).join(" ")} 0 90`);
  await page.keyboard.press("Digit1");
  assertNear(await colourAt(page), LIGHT);
  await page.keyboard.press("Digit1");
  await goTo("0 0 128 90 0");
  await page.keyboard.press("KeyB");
  assertNear(await colourAt(page), GREY.map((part) => 255 * (part / 255) ** 0.8));
  assert.deepEqual(faults, []);
  await page.close();
});

test("the page and Rust agree on patches, brush entities, jump pads and water", async () => {
  const random = seeded(1);
  /** @type {[Vector, number][]} */
  const starts = [[[0, -128, 32], 180], [[0, -128, 32], 0], [[1152, -128, 32], 270], [[-256, -128, 100], 90]];
  const [hill, pad, pool] = await playInBoth(
    "arena",
    starts.map(([origin, yaw]) => ({ origin, commands: [...hold(120, { forward: 320, yaw }), ...randomCommands(random, 1000)] })),
  );
  /** @type {(path: typeof hill, holds: (player: typeof hill[0]) => boolean) => boolean} */
  const early = (path, holds) => path.slice(0, 120).some(holds);
  assert.ok(early(hill, ({ origin, onGround }) => onGround && origin[2] > 66), "it walked over the hill");
  assert.ok(early(pad, ({ origin, onGround }) => onGround && origin[2] > 40), "it stepped on the brush entity");
  assert.ok(early(pad, ({ origin }) => origin[2] > 150), "it was thrown");
  assert.ok(early(pool, ({ waterLevel }) => waterLevel === 3), "it swam");
});

test("a served map shows its shaders, and follows its saves", async () => {
  const map = join(scratch, "baseq3/maps/arena.map");
  const source = `// Game: Quake 3\n${readFileSync(join(scratch, "arena.map"), "utf8")}`;
  write("baseq3/maps/arena.map", source);
  const server = await serve(map);
  after(server.stop);
  const page = await browser.newPage({ viewport: { width: 128, height: 128 } });
  const faults = faultsOf(page, server.address);
  await page.goto(server.address);
  await builds(page, () => saveByRenaming(map, `${source}\n`));
  await useGammaOne(page);
  await flyTo(page, `${eyeBefore(1).join(" ")} 0 90`);
  assertNear(await colourAt(page, [0.2, 0.2]), [100, 0, 0]);
  await builds(page, () => saveByRenaming(map, source.replace('"ambient" "32"', '"ambient" "16"')));
  assertNear(await colourAt(page, [0.2, 0.2]), [50, 0, 0]);
  assert.deepEqual(faults, []);
  await page.close();
});
