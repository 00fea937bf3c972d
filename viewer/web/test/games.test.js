// The page with the maps of Hexen II, Half-Life and Quake II, and with Quake's fog and skybox.

import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, test } from "node:test";
import { faultsOf, launch, levelOf, open, position, run, scratch, sees, testmap, write } from "./harness.js";
import { assertNear, colourAt, flyTo, useGammaOne } from "./pixels.js";
import { hold, places, randomCommands, seeded } from "./play.js";
import { playInBoth } from "./replay.js";
import { builds, saveByRenaming, serve } from "./serving.js";
import { box, entity } from "./source.js";

const [SKY, WARP, TRANS33] = [0x4, 0x8, 0x10];
const [WINDOW, WATER, LADDER] = [0x2, 0x20, 0x2000_0001];
const [RED, GREEN, BLUE] = [[200, 0, 0], [0, 200, 0], [0, 0, 200]];

/** @type {(name: string, index: number, flags: number, contents: number) => void} */
function writeWal(name, index, flags, contents) {
  const file = Buffer.alloc(440).fill(index, 100);
  [16, 16, 100, 356, 420, 436].forEach((number, at) => file.writeUInt32LE(number, 32 + 4 * at));
  [flags, contents].forEach((number, at) => file.writeUInt32LE(number, 88 + 4 * at));
  write(`textures/${name}.wal`, file);
}

// Of a PCX picture only the palette is read. Its last three colours would be fullbright in Quake.
write("pics/colormap.pcx", Buffer.from([12, ...Array(252 * 3).fill(0), ...RED, ...GREEN, ...BLUE, 0, 0, 0]));
writeWal("stone", 252, 0, 0);
writeWal("metal", 252, 0, LADDER);
writeWal("brick", 253, TRANS33, WINDOW);
writeWal("water", 254, WARP, WATER);
writeWal("sky1", 0, SKY, 0);
/** Each side is two by two pixels: its red tells the side, and its green and blue the column and the row. */
const SIDES = ["rt", "bk", "lf", "ft", "up", "dn"];
for (const [side, ending] of SIDES.entries()) {
  const header = [0, 0, 2, ...Array(9).fill(0), 2, 0, 2, 0, 24, 0x20];
  const pixels = [0, 200].flatMap((blue) => [0, 200].flatMap((green) => [blue, green, 40 * side]));
  for (const folder of ["env", "gfx/env"]) write(`${folder}/own${ending}.tga`, Buffer.from([...header, ...pixels]));
}

/** @type {(texture: string, ceiling?: string) => string[]} */
const walls = (texture, ceiling = texture) => [
  box([-272, -272, -16], [-256, 272, 528], texture),
  box([256, -272, -16], [272, 272, 528], texture),
  box([-272, -272, -16], [272, -256, 528], texture),
  box([-272, 256, -16], [272, 272, 528], texture),
  box([-272, -272, -16], [272, 272, 0], texture),
  box([-256, -256, 512], [256, 256, 528], ceiling),
];
const WORLD = { classname: "worldspawn", wad: testmap("textures.wad"), sky: "own" };
const RUNGS = box([-16, 124, 0], [16, 128, 200], "metal");
/** The start faces a ladder up to a ledge. To its east is a pane of glass, and to its west a pool. */
const room = (lamp = "0 0 100") =>
  [
    entity(WORLD, ...walls("stone", "sky1"), box([-256, 128, 0], [256, 256, 200]), RUNGS, box([200, -64, 0], [208, 64, 128], "brick")),
    entity({ classname: "func_ladder" }, RUNGS),
    entity({ classname: "func_water" }, box([-256, -256, 0], [-128, 128, 100], "water")),
    entity({ classname: "func_wall" }, box([64, -256, 0], [128, -192, 16])),
    entity({ classname: "info_player_start", origin: "0 0 40", angle: 90 }),
    entity({ classname: "light", origin: lamp }),
  ].join("");

const browser = await launch();
after(() => browser.close());

for (const [flag, hasLadders] of /** @type {const} */ ([["-hexen2", false], ["-hlbsp", true], ["-q2bsp", true]])) {
  test(`with ${flag} the page and Rust agree on every tick`, async () => {
    const random = seeded(1);
    write("room.map", room());
    run("qbsp", flag, "room.map");
    run("brushwork", "export", "room");
    const [climb, swim] = await playInBoth(
      "room",
      [90, 180].map((yaw) => ({ origin: [0, 0, 40], commands: [...hold(150, { forward: 320, yaw }), ...randomCommands(random, 1500)] })),
    );
    assert.equal(climb[149].origin[2] > 200, hasLadders);
    assert.equal(swim[149].waterLevel, 3);

    // The demo level has stairs, ramps and arches.
    run("qbsp", flag, testmap("demo.map"), "demo.bsp");
    run("brushwork", "export", "demo");
    const starts = places(await levelOf("demo.html")).slice(0, 10);
    assert.equal(starts.length, 10);
    await playInBoth("demo", starts.map((origin) => ({ origin, commands: randomCommands(random, 600) })));
  });
}

test("a visitor to a Quake II map climbs a ladder, and sees through glass", async () => {
  write("room.map", room());
  run("qbsp", "-q2bsp", "room.map");
  run("vis", "room");
  run("light", "-bounce", "0", "-light", "0.5", "-maxlight", "0.5", "room");
  run("brushwork", "export", "room");
  const { page, faults } = await open(browser, "room.html");
  await page.keyboard.down("KeyW");
  await page.waitForURL(/#0,239.97,246.03,0,90$/);
  await page.keyboard.up("KeyW");
  await sees(page, "underfoot", "stone");
  await page.keyboard.press("Digit2");
  await sees(page, "pvs", /sees [1-9]\d* of \d+ clusters, [1-9]/);
  await page.keyboard.press("Digit2");

  await useGammaOne(page);
  await flyTo(page, "230 0 64 0 0");
  const [wall] = await colourAt(page);
  assert.ok(wall > 20 && wall < RED[0] - 20, `the wall's red is ${wall}`);
  await flyTo(page, "100 0 64 0 0");
  assertNear(await colourAt(page), [wall * 0.67, GREEN[1] * 0.33, 0]);
  assert.deepEqual(faults, []);
  await page.close();
});

test("the skybox has its sides the right way round, and fog hides half of it", async () => {
  const start = entity({ classname: "info_player_start", origin: "0 0 40" });
  write("fog.map", entity({ ...WORLD, fog: "20 1 1 1" }, ...walls("sky1"), box([-8, -8, 0], [8, 8, 8])) + start);
  run("qbsp", "fog.map");
  run("brushwork", "export", "fog");
  const { page, faults } = await open(browser, "fog.html", "", { viewport: { width: 200, height: 200 } });
  await useGammaOne(page);
  for (const [side, angles] of ["0 0", "0 90", "0 180", "0 270", "-90 0", "90 0"].entries()) {
    await flyTo(page, `0 0 256 ${angles}`);
    assertNear(await colourAt(page, [0.9, 0.1]), [40 * side, 200, 0].map((part) => (part + 255) / 2));
  }
  assertNear(await colourAt(page), [255, 255, 255]);
  assert.deepEqual(faults, []);
  await page.close();
});

test("a served Quake II map follows its saves, with its sky, its bounce and its textures through a leak", async () => {
  const map = join(scratch, "served.map");
  writeFileSync(map, `// Game: Quake 2\n${room()}`);
  const server = await serve("served.map");
  after(server.stop);
  const page = await browser.newPage({ viewport: { width: 320, height: 240 } });
  const faults = faultsOf(page, server.address);
  await page.goto(server.address);
  await builds(page, () => saveByRenaming(map, `${readFileSync(map, "utf8")}\n`));
  await useGammaOne(page);
  await flyTo(page, "0 0 300 -90 0");
  assertNear(await colourAt(page), [160, 100, 100], 4);

  await flyTo(page, "0 -100 100 0 270");
  const [far] = await colourAt(page);
  await builds(page, () => saveByRenaming(map, `// Game: Quake 2\n${room("0 -200 100")}`));
  const [near] = await colourAt(page);
  assert.ok(near > far + 20, `${near} against ${far}`);
  await page.keyboard.press("Digit1");
  const [all] = await colourAt(page);
  await page.keyboard.press("Digit5");
  await sees(page, "viewing", "Bounced light alone");
  const [bounce] = await colourAt(page);
  assert.ok(bounce > 0 && bounce < all / 2, `${bounce} of ${all}`);
  await page.keyboard.press("Digit5");
  await page.keyboard.press("Digit1");

  await builds(page, () => saveByRenaming(map, `// Game: Quake 2\n${room("0 900 100")}`), ["leaked"]);
  await flyTo(page, "100 -100 300 0 270");
  const [red, ...others] = await colourAt(page);
  assert.ok(red > 100 && others.every((part) => part === 0), `${red} ${others}`);
  assert.deepEqual(await position(page), [100, -100, 300, 0, 270]);
  assert.deepEqual(faults, []);
  await page.close();
});
