// The page's movement and the Rust library's take the same path from the same commands.

/** @import { Command } from "#movement" */
/** @import { Vector } from "#vector" */
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { buildDemo, launch, open, run, scratch } from "./harness.js";

/** @type {(ticks: number, keys: Partial<Command>) => Command[]} */
const hold = (ticks, keys) => Array(ticks).fill({ forward: 320, side: 0, up: 0, jump: false, pitch: 0, yaw: 0, ...keys });

let seed = 1;
const random = () => (seed = (seed * 48271) % 2147483647) / 2147483647;
const wander = () =>
  Array.from({ length: 100 }, () => {
    const [side, up, pitch, yaw] = [400, 400, 160, 1000].map((range) => (random() - 0.5) * range);
    return hold(30, { side, up, pitch, yaw, jump: random() < 0.3 });
  }).flat();

/** @type {{ origin: Vector, commands: Command[] }[]} */
const recordings = [
  // Up the stairs and along the hall; out of a pool; through the teleporter.
  { origin: [0, -400, 25], commands: [...hold(330, { yaw: 90 }), ...wander()] },
  { origin: [200, -230, -30], commands: [...hold(50, { forward: 0 }), ...hold(150, { yaw: 180, jump: true }), ...wander()] },
  { origin: [-620, 640, 130], commands: [...hold(60, { yaw: 180 }), ...wander()] },
];

test("the page and Rust agree on every tick", async (context) => {
  buildDemo();
  writeFileSync(join(scratch, "recordings.json"), JSON.stringify(recordings));
  /** @type {Vector[][]} */
  const expected = JSON.parse(run("examples/replay", "demo.bsp", "recordings.json"));

  const browser = await launch();
  context.after(() => browser.close());
  const { page } = await open(browser, "demo.html");
  const replayed = await page.evaluate(async (text) => {
    const [{ loadMap }, { playerAt, step }] = await Promise.all([import("#map"), import("#movement")]);
    const level = await loadMap();
    const paths = /** @type {typeof recordings} */ (JSON.parse(text)).map(({ origin, commands }) => {
      let player = playerAt(origin);
      return commands.map((command) => (player = step(level, player, command)));
    });
    return JSON.stringify(paths);
  }, JSON.stringify(recordings));
  /** @type {import("#movement").Player[][]} */
  const paths = JSON.parse(replayed);

  for (const [index, path] of paths.entries()) {
    const differs = path.findIndex(({ origin }, tick) =>
      origin.some((at, axis) => !(Math.abs(at - expected[index][tick][axis]) < 1e-6)),
    );
    assert.equal(differs, -1, `recording ${index}: ${path[differs]?.origin} against ${expected[index][differs]}`);
  }
  assert.ok(paths[0].some((player) => player.origin[2] > 150 && !player.onGround), "it jumped upstairs");
  assert.ok(paths[1].some((player) => player.waterLevel === 3), "it dived");
  assert.ok(paths[1].some((player) => player.climbingOut), "it climbed out");
  assert.ok(paths[2].some((player) => player.teleported === 90), "it teleported");
});
