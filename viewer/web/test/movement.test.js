// The page's movement, run without a browser: it never sticks, and it takes the path that Rust's does.

/** @import { Command } from "#movement" */
/** @import { Vector } from "#vector" */
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { playerAt } from "#movement";
import { Viewer } from "#viewer";
import { levelOf, run, scratch, testmap } from "./harness.js";
import { follow, hold, mishap, places, randomCommands, seeded } from "./play.js";

run("qbsp", testmap("demo.map"), "demo.bsp");
run("brushwork", "export", "demo");
const level = await levelOf("demo.html");
const random = seeded(1);

/** @type {(ticks: number, keys: Partial<Command>) => Command[]} */
const ahead = (ticks, keys) => hold(ticks, { forward: 320, ...keys });

/** @type {{ origin: Vector, commands: Command[] }[]} */
const recordings = [
  // Up the stairs and along the hall; out of a pool; through the teleporter; and then from everywhere.
  { origin: [0, -400, 25], commands: [...ahead(330, { yaw: 90 }), ...hold(20, { jump: true })] },
  { origin: [200, -230, -30], commands: [...hold(50, {}), ...ahead(150, { yaw: 180, jump: true })] },
  { origin: [-620, 640, 130], commands: ahead(60, { yaw: 180 }) },
  ...places(level).map((origin) => ({ origin, commands: randomCommands(random, 2000) })),
];

test("random play never sticks or falls through", () => {
  assert.ok(recordings.length > 20);
  for (const { origin, commands } of recordings) assert.equal(mishap(level, origin, commands), undefined);
});

test("the page and Rust agree on every tick", () => {
  writeFileSync(join(scratch, "recordings.json"), JSON.stringify(recordings));
  /** @type {Vector[][]} */
  const expected = JSON.parse(run("examples/replay", "demo.bsp", "recordings.json"));
  const paths = recordings.map(({ origin, commands }) => follow(level, playerAt(origin), commands));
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

test("a visitor who walks off the edge of an open map is brought back", async () => {
  const slab = [
    "( -64 0 0 ) ( -64 1 0 ) ( -64 0 1 )",
    "( 64 0 0 ) ( 64 0 1 ) ( 64 1 0 )",
    "( 0 -64 0 ) ( 0 -64 1 ) ( 1 -64 0 )",
    "( 0 64 0 ) ( 1 64 0 ) ( 0 64 1 )",
    "( 0 0 -16 ) ( 1 0 -16 ) ( 0 1 -16 )",
    "( 0 0 0 ) ( 0 1 0 ) ( 1 0 0 )",
  ].map((plane) => `${plane} stone 0 0 0 1 1\n`);
  writeFileSync(join(scratch, "slab.map"), `{\n"classname" "worldspawn"\n{\n${slab.join("")}}\n}\n`);
  run("qbsp", "slab.map");
  run("brushwork", "export", "slab");
  /** @type {string[]} */
  const notices = [];
  const viewer = new Viewer(await levelOf("slab.html"), (text) => notices.push(text));
  viewer.follow("#0,0,46,0,0");
  assert.ok(!viewer.flying);
  const keys = { forward: 320, side: 0, up: 0, jump: false };
  viewer.advance(0.5, keys);
  viewer.advance(2, { ...keys, forward: 0 });
  assert.match(notices.join(), /fell out of the map/);
  assert.match(viewer.fragment, /^#7\d[.\d]*,0,46(\.03)?,0,0,fly$/);
});
