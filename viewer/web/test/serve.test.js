// Edits a map on disk, and watches the page that `brushwork serve` keeps in step with it.

/** @import { Page } from "playwright-core" */
import assert from "node:assert/strict";
import { readFileSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, afterEach, test } from "node:test";
import { faultsOf, launch, position, scratch, sees, testmap } from "./harness.js";
import { builds, saveByRenaming, serve } from "./serving.js";
import { box, entity } from "./source.js";

const NORTH = box([-272, 256, -16], [272, 272, 272], "brick");
const WEST = box([-272, -272, -16], [-256, 272, 272]);
const LAMP = entity({ classname: "light", origin: "0 156 128", light: 200 });
const SWITCHED = entity({ classname: "light", origin: "0 216 128", light: 90, targetname: "<i>alarm", spawnflags: 1 });
/** The eye is in the middle of a room, and faces the north wall. A prefab stands behind it. */
const ROOM = [
  entity(
    { classname: "worldspawn", wad: "textures.wad", message: "Room" },
    NORTH,
    WEST,
    box([256, -272, -16], [272, 272, 272]),
    box([-272, -272, -16], [272, -256, 272]),
    box([-272, -272, -16], [272, 272, 0]),
    box([-272, -272, 256], [272, 272, 272]),
  ),
  entity({ classname: "info_player_start", origin: "128 -128 24" }),
  entity({ classname: "misc_external_map", origin: "0 0 0", _external_map: "prefab.map", _external_map_classname: "func_detail" }),
  LAMP,
  SWITCHED,
].join("");
const EYE = [0, 0, 128, 0, 90];
/** @type {(y: number) => string} */
const prefabAt = (y) => entity({ classname: "worldspawn" }, box([-32, y, 0], [32, y + 16, 160], "metal"));
/** @type {(light: string) => string} */
const settings = (light) => `version = 1\nlight = "${light}"\n`;
/** @type {(text: string, part: string) => number} */
const lineOf = (text, part) => text.slice(0, text.indexOf(part)).split("\n").length;

const [MAP, PREFAB, WAD, SETTINGS] = ["room.map", "prefab.map", "textures.wad", "brushwork.toml"].map((name) => join(scratch, name));
writeFileSync(MAP, ROOM);
writeFileSync(PREFAB, prefabAt(-200));
writeFileSync(WAD, readFileSync(testmap("textures.wad")));
writeFileSync(SETTINGS, settings(""));

let server = await serve("room.map");
const browser = await launch();
after(() => Promise.all([browser.close(), server.stop()]));

async function openTab() {
  // Wide enough for the panels to leave the middle free, and of few real pixels.
  const tab = await browser.newPage({ viewport: { width: 960, height: 600 }, deviceScaleFactor: 0.2 });
  const faults = faultsOf(tab, server.address);
  await tab.addInitScript(() => {
    const { getContext } = HTMLCanvasElement.prototype;
    /** @this {HTMLCanvasElement} */
    const keeping = function () {
      return getContext.call(this, "webgl2", { alpha: false, preserveDrawingBuffer: true });
    };
    Object.assign(HTMLCanvasElement.prototype, { getContext: keeping });
  });
  await tab.goto(`${server.address}#${EYE},fly`);
  await sees(tab, "state", "Flying");
  await tab.keyboard.press("KeyP");
  await sees(tab, "phase", "done");
  return { tab, faults };
}
const { tab: page, faults } = await openTab();

// A part that a newer build has replaced, or a server that is down, makes the browser log a failed request.
afterEach(() => assert.deepEqual(faults.splice(0).filter((fault) => !fault.startsWith("Failed to load")), []));

/** The red, green and blue of each pixel of the next frame. */
const pixels = (tab = page) =>
  tab.evaluate(async () => {
    await new Promise(requestAnimationFrame);
    const gl = /** @type {WebGL2RenderingContext} */ (document.querySelector("canvas")?.getContext("webgl2"));
    const bytes = new Uint8Array(gl.drawingBufferWidth * gl.drawingBufferHeight * 4);
    gl.readPixels(0, 0, gl.drawingBufferWidth, gl.drawingBufferHeight, gl.RGBA, gl.UNSIGNED_BYTE, bytes);
    return Array.from({ length: bytes.length / 4 }, (_, at) => `${bytes[at * 4]} ${bytes[at * 4 + 1]} ${bytes[at * 4 + 2]}`).join();
  }).then((text) => text.split(",").map((pixel) => pixel.split(" ").map(Number)));

/** The sum of the whole picture. */
const brightness = async (tab = page) => (await pixels(tab)).flat().reduce((sum, part) => sum + part);
/** @type {(colour: number[]) => Promise<boolean>} */
const shows = async (colour) => (await pixels()).some((pixel) => pixel.every((part, at) => Math.abs(part - 255 * colour[at]) < 30));
/** @type {(text: string, phase?: string) => Promise<void>} */
const save = (text, phase = "ready") => builds(page, () => saveByRenaming(MAP, text), [phase]);
/** @type {(light: string, phase?: string) => Promise<void>} */
const setLight = (light, phase = "ready") => builds(page, () => saveByRenaming(SETTINGS, settings(light)), [phase]);
const clickAhead = () => page.mouse.click(480, 300);

async function goBack() {
  await page.keyboard.press("Escape");
  // The event is sent by hand, since the URL may hold this position already.
  await page.evaluate((eye) => {
    history.replaceState(null, "", `#${eye},fly`);
    dispatchEvent(new HashChangeEvent("hashchange", { newURL: location.href }));
  }, EYE);
  await page.waitForFunction((eye) => document.querySelector("input")?.value === eye, EYE.join(" "));
}

/** @param {number[]} place */
const comesNear = (place) =>
  page.waitForFunction((place) => {
    const [x, y, z, pitch, yaw] = (document.querySelector("input")?.value ?? "").split(" ").map(Number);
    const way = [place[0] - x, place[1] - y, place[2] - z];
    const turn = (Math.atan2(way[1], way[0]) * 180) / Math.PI - yaw;
    return Math.hypot(...way) < 200 && Math.abs(pitch) < 80 && Math.cos((turn * Math.PI) / 180) > 0.99;
  }, place);

const PLAIN = await brightness();
/** It would take many minutes. */
const ENDLESS_BOUNCE = "-bounce 100 -bouncescale 8 -emissivequality high -bouncelightsubdivision 1";
const FAR_LAMP = ROOM.replace("0 156 128", "0 96 128");

test("a moved lamp changes the picture but not the camera, and a key shows what was before", async () => {
  await page.keyboard.press("Digit6");
  await sees(page, "notice", "No save has changed");
  /** @type {string[]} */
  const fetched = [];
  page.on("request", (request) => request.url().includes("/part") && fetched.push(request.url()));
  await save(FAR_LAMP);
  const dimmer = await brightness();
  assert.ok(dimmer < PLAIN * 0.9, `${dimmer} against ${PLAIN}`);
  assert.deepEqual(await position(page), EYE);
  assert.ok(fetched.length <= 3, "only the entities, the lightmap and its coordinates are sent again");

  // Saving the same again must not lose the comparison.
  await save(FAR_LAMP);
  await page.keyboard.press("Digit6");
  await sees(page, "viewing", "Before the last save");
  assert.equal(await brightness(), PLAIN);
  await page.keyboard.press("Digit6");
  await page.locator("#viewing:empty").waitFor({ state: "attached" });
  assert.equal(await brightness(), dimmer);
  await save(ROOM);
  assert.equal(await brightness(), PLAIN);
});

test("a click names the texture, the brush and each light's share, and follows the saves", async () => {
  await clickAhead();
  await sees(page, "spot-surface", "brick at (0 256 128)");
  await sees(page, "spot-surface", `Brush at line ${lineOf(ROOM, NORTH)} of room.map`);
  // A lamp loses one for each unit of distance to a place one unit off the wall, and a lightmap holds half of the rest.
  assert.deepEqual((await page.locator(".amount").allTextContents()).map(Number), [(200 - 99) / 2, (90 - 39) / 2]);
  await sees(page, "spot-lights", new RegExp(`light, line ${lineOf(ROOM, LAMP)}.*light, line ${lineOf(ROOM, SWITCHED)}, style 32`));

  await save(FAR_LAMP);
  await page.locator(".amount", { hasText: String((200 - 159) / 2) }).waitFor();
  await page.locator("#spot-lights button").last().click();
  // The eye is near the lamp already, so it must first be seen to leave.
  await page.waitForFunction((eye) => document.querySelector("input")?.value !== eye, EYE.join(" "));
  await comesNear([0, 96, 128]);
  await goBack();
  await save(ROOM);
});

test("a saved prefab or texture shows", async () => {
  await builds(page, () => saveByRenaming(PREFAB, prefabAt(64)));
  await clickAhead();
  await sees(page, "spot-surface", /metal at \(0 64 128\)\s+Brush at line 3 of prefab\.map/);
  await page.keyboard.press("Escape");
  await builds(page, () => saveByRenaming(PREFAB, prefabAt(-200)));

  const wad = readFileSync(WAD);
  const [NAME_BYTES, PIXELS_FROM, WHITE] = [16, 40, 254];
  const entry = wad.lastIndexOf("brick\0") - NAME_BYTES;
  const start = wad.readUInt32LE(entry);
  const whitened = Buffer.from(wad).fill(WHITE, start + PIXELS_FROM, start + wad.readUInt32LE(entry + 4));
  await builds(page, () => saveByRenaming(WAD, whitened));
  assert.ok(await shows([1, 1, 1]));
  await builds(page, () => saveByRenaming(WAD, wad));
  assert.equal(await brightness(), PLAIN);
});

test("light styles switch, and there are views of the lightmap, the PVS and bounce", async () => {
  await page.getByText("Light styles").click();
  await page.getByRole("button", { name: '32: "<i>alarm" (off)' }).click();
  assert.ok((await brightness()) > PLAIN);
  await page.getByRole("button", { name: '32: "<i>alarm" (on)' }).click();
  assert.equal(await brightness(), PLAIN);

  await page.keyboard.press("Digit2");
  await sees(page, "pvs", /sees [1-9]/);
  assert.notEqual(await brightness(), PLAIN);
  await page.keyboard.press("Digit2");

  await page.keyboard.press("Digit1");
  const direct = await brightness();
  await page.keyboard.press("Digit5");
  await sees(page, "viewing", "no bounced light");
  assert.equal(await brightness(), 0);
  await page.keyboard.press("Digit5");
  await setLight("-bounce");
  await page.keyboard.press("Digit5");
  await sees(page, "viewing", "Bounced light alone");
  const bounce = await brightness();
  await page.keyboard.press("Digit5");
  const both = await brightness();
  assert.ok(bounce > 0 && direct < both && bounce < both, `${direct}, ${bounce} and ${both}`);
  await page.keyboard.press("Digit1");
  await setLight("");
});

test("direct light shows first, and a newer save cancels the bounce", async () => {
  await setLight(ENDLESS_BOUNCE, "refining");
  await save(FAR_LAMP, "refining");
  assert.ok((await brightness()) < PLAIN * 0.9);
  await sees(page, "phase", "bounce follows");
  await setLight("");
  await save(ROOM);
  assert.equal(await brightness(), PLAIN);
});

test("a leak shows its trail, its hole and the brush that changed", async () => {
  await save(ROOM.replace(NORTH, box([-272, 256, -16], [272, 272, 160], "brick")), "leaked");
  await sees(page, "leak", /LEAK: hole at \(0 2\d\d 208\)/);
  await sees(page, "notice-list", `the brush at line ${lineOf(ROOM, NORTH)} has changed`);
  assert.deepEqual(await position(page), EYE);
  for (const [layer, colour] of Object.entries({ trail: [1, 0.9, 0.1], hole: [1, 0.1, 0.1], brush: [1, 0.55, 0.1] })) {
    assert.ok(await shows(colour), layer);
  }
  await save(ROOM);
  assert.equal(await page.textContent("#notice-list"), "");
  assert.equal(await brightness(), PLAIN);
});

test("a half-written map is an error with its line, over the last good map", async () => {
  const half = `${ROOM.slice(0, ROOM.indexOf(WEST))}{\n( <img src=x> `;
  await builds(page, () => writeFileSync(MAP, half), ["failed"]);
  const line = half.split("\n").length;
  await sees(page, "error", new RegExp(`room.map, line ${line}: .*\\s+${line} \\| \\( <img src=x>`));
  await sees(page, "phase", "last good map");
  assert.equal(await brightness(), PLAIN);
  await builds(page, () => writeFileSync(MAP, ROOM));
  assert.equal(await page.textContent("#error"), "");
});

test("a warning takes the camera to its place, and the map's text stays text", async () => {
  const markup = "</script><img/src=x/onerror=alert(1)>";
  const crate = box([192, -224, 96], [208, -208, 112], "<img>");
  const text = ROOM.replace('"Room"', `"${markup}"`).replace(WEST, WEST + crate);
  await save(text);
  await sees(page, "title", markup);
  await page.getByRole("button", { name: new RegExp(`<img>.*line ${lineOf(text, crate) + 1}`) }).click();
  await comesNear([191, -216, 104]);
  assert.equal(await page.locator("img, i").count(), 0);
  await goBack();
  await save(ROOM);
});

test("a second tab, a closed tab and a restart do no harm", async () => {
  const second = await openTab();
  await builds(second.tab, () => save(FAR_LAMP));
  const dimmer = await brightness();
  assert.equal(await brightness(second.tab), dimmer);
  await second.tab.close();
  await save(ROOM);
  assert.equal(await brightness(), PLAIN);

  await server.stop();
  await sees(page, "phase", "does not answer");
  saveByRenaming(MAP, FAR_LAMP);
  server = await serve("room.map", "--port", new URL(server.address).port);
  await sees(page, "phase", "Build 1: done");
  assert.equal(await brightness(), dimmer);
  assert.deepEqual(await position(page), EYE);
  assert.deepEqual(readdirSync(scratch).sort(), [".brushwork", "brushwork.toml", "prefab.map", "room.map", "textures.wad"]);
});
