// A Quake III map with a row of cards, each of which shows one thing that a shader can do.

import { run, scratch, write } from "./harness.js";
import { box, entity, patch } from "./source.js";

/** The quarters of the image `four`, by rows. The last has no alpha. */
export const FOUR = [[200, 0, 0], [0, 200, 0], [0, 0, 200], [200, 200, 200]];
const [RED, GREEN, BLUE, PALE] = FOUR;
/** The image `grey`, whose alpha is a quarter, and so the wall behind the cards. */
export const GREY = [100, 100, 100];
/** The map's ambient light, as the game shows it. */
export const LIGHT = [128, 64, 32];
const LIT = FOUR.map((colour) => colour.map((part, at) => (part * LIGHT[at]) / 255));

/** @type {(...colour: number[]) => number[][]} */
const all = (...colour) => Array(4).fill(colour.length === 1 ? Array(3).fill(colour[0]) : colour);

/** @type {[string, number[][]][]} Each card's shader, and its quarters after one second. */
export const CARDS = [
  // Turbulence depends on the place, so this one stays first.
  ["{map four; tcMod transform 0 0 0 0 0.75 0.25; tcMod turb 0 -0.5 0.125 0}", all(...BLUE)],
  ["{map $lightmap} {map four; blendFunc filter}", LIT],
  ["surfaceparm nolightmap {map four; rgbGen vertex}", LIT],
  ["{map four; tcMod scroll 0.5 0}", [GREEN, RED, PALE, BLUE]],
  ["{map four; tcMod scale 0.4 1}", [RED, RED, BLUE, BLUE]],
  ["{map four; tcMod rotate 90}", [BLUE, RED, PALE, GREEN]],
  ["{map four; tcMod transform 0 1 1 0 0 0.5}", [BLUE, RED, PALE, GREEN]],
  ["{map four; tcMod stretch square -1 0 0 0}", [PALE, BLUE, GREEN, RED]],
  ["{clampMap four; tcMod transform 1 0 0 1 0.5 0}", [GREEN, GREEN, PALE, PALE]],
  ["{map four; tcGen vector ( 0 0 -0.015625 ) ( 0 0 -0.015625 )}", [RED, RED, PALE, PALE]],
  ["{map four; tcGen environment}", [RED, RED, BLUE, BLUE]],
  ["{animMap 3 four four four grey}", all(100)],
  ["{map $whiteimage; rgbGen const ( 0.2 0.4 1 )}", all(51, 102, 255)],
  ["{map $whiteimage; rgbGen wave sawtooth 0 1 0 0.4}", all(102)],
  ["{map grey; blendFunc add}", all(200)],
  ["{map grey; blendFunc gl_dst_color gl_src_color}", all(78)],
  ["{map grey; rgbGen const ( 0 0 0 ); blendFunc blend}", all(75)],
  ["{map $whiteimage; alphaGen wave triangle 0 0.4 0.25 1; blendFunc blend}", all(162)],
  ["{map $whiteimage; alphaGen portal 139; blendFunc blend}", all(162)],
  ["{map four; alphaFunc LT128}", [GREY, GREY, GREY, PALE]],
  ["{map four; alphaFunc GE128; depthWrite} {map $lightmap; blendFunc filter; depthFunc equal}", [...LIT.slice(0, 3), GREY]],
  ["cull back {map four}", all(100)],
  ["cull none {map four}", FOUR],
  ["sort 2.5 {map grey; blendFunc add}", all(100)],
  ["deformVertexes move -32 0 0 square 0 1 0 0 {map four}", [GREEN, GREY, PALE, GREY]],
  ["deformVertexes wave 100 square 0 -100 0 0 {map four}", all(100)],
  ["deformVertexes bulge 0 100 -1.57 {map four}", all(100)],
  ["deformVertexes move 0 32 0 square 0 1 0 0; sort 2.5; polygonOffset {map four}", FOUR],
];

/** From here, at a yaw of 90, a card more than fills a square window. */
export const eyeBefore = (/** @type {number} */ card) => [128 * card + 32, 192, 96];

/** @type {(name: string, side: number, pixel: (x: number, y: number) => number[]) => void} */
function writeImage(name, side, pixel) {
  const pixels = Array.from({ length: side * side }, (_, at) => pixel(at % side, Math.floor(at / side)));
  const header = [0, 0, 2, ...Array(9).fill(0), side, 0, side, 0, 32, 0x28];
  write(`baseq3/${name}.tga`, Buffer.from([...header, ...pixels.flatMap(([red, green, blue, alpha = 255]) => [blue, green, red, alpha])]));
}

/** A name that would end the page's data, or break a program, if it were not kept as text. */
export const ODD_NAME = "<script>*<!--#error";

const SHADERS = {
  ...Object.fromEntries(CARDS.map(([script], card) => [`card${card}`, `surfaceparm nonsolid; ${script}`])),
  wall: "{map grey}",
  cell: "{map grey} {map four; blendFunc add} {map $lightmap; blendFunc filter}",
  [ODD_NAME]: "{map grey}",
  none: "surfaceparm nodraw; surfaceparm nonsolid; surfaceparm trans",
  sky: "surfaceparm sky; surfaceparm nolightmap; skyParms box 512 - {map grey; blendFunc add}",
  mist: "surfaceparm fog; surfaceparm nonsolid; surfaceparm trans; surfaceparm nolightmap; fogParms ( 1 1 1 ) 256",
  water: "surfaceparm water; surfaceparm nonsolid; surfaceparm trans {map grey; blendFunc add}",
  sprite: "surfaceparm nonsolid; surfaceparm trans; deformVertexes autosprite {map four}",
  beam: "surfaceparm nonsolid; surfaceparm trans; deformVertexes autosprite2 {map four}",
};

/** @type {(min: number[], max: number[], shader: string) => string} A box of which only the side toward -y shows. */
const sheet = (min, max, shader) =>
  box(min, max, "none").split("\n").map((line, at) => (at === 3 ? line.replace("none 0 0 0 1 1", `${shader} 0 0 0 2 4`) : line)).join("\n");

const END = 128 * CARDS.length;
const WORLD = [
  box([-528, -528, -16], [END + 16, 272, 0], ODD_NAME),
  box([-528, -528, 256], [END + 16, 272, 272], "sky"),
  box([-528, -528, 0], [-512, 272, 256], "wall"),
  box([END, -528, 0], [END + 16, 272, 256], "wall"),
  box([-528, -528, 0], [END + 16, -512, 256], "wall"),
  box([-528, 256, 0], [END + 16, 272, 256], "wall"),
  ...CARDS.map((_, card) => patch(`card${card}`, (column, row) => [128 * card + 32 * column, 224, 64 + 32 * row])),
  sheet([-256, 128, 64], [-192, 130, 128], "sprite"),
  sheet([-416, 128, 64], [-384, 130, 128], "beam"),
  box([512, -512, 0], [768, -256, 64], "mist"),
  box([1024, -512, 0], [1280, -256, 128], "water"),
  // A closed cell to the south, with a shader of its own.
  ...[[0, -656, 0, 128, -640, 128], [-16, -640, 0, 0, -528, 128], [128, -640, 0, 144, -528, 128], [0, -640, -16, 128, -528, 0], [0, -640, 128, 128, -528, 144]].map(
    (corners) => box(corners.slice(0, 3), corners.slice(3), "cell"),
  ),
  // A hill to the west of the start.
  patch("wall", (column, row) => [-384 + 128 * column, -256 + 128 * row, column === 1 ? 96 : 0]),
];

/** Makes `arena.bsp`, lit evenly, and its page. */
export function buildArena() {
  writeImage("four", 16, (x, y) => [...FOUR[(x >> 3) + 2 * (y >> 3)], x >= 8 && y >= 8 ? 0 : 255]);
  writeImage("grey", 1, () => [...GREY, 64]);
  for (const [at, side] of ["rt", "bk", "lf", "ft", "up", "dn"].entries()) writeImage(`box_${side}`, 1, () => [10 * (at + 1), 0, 0]);
  const lines = (/** @type {string} */ script) => script.replaceAll(";", "\n").replace(/[{}]/g, "\n$&\n");
  const scripts = Object.entries(SHADERS).map(([name, script]) => `textures/${name}\n{\nqer_editorImage four\n${lines(script)}\n}\n`);
  write("baseq3/scripts/arena.shader", scripts.join(""));
  const entities = [
    entity({ classname: "worldspawn", ambient: 32, _color: "1 0.5 0.25" }, ...WORLD),
    entity({ classname: "info_player_deathmatch", origin: "0 -128 32", angle: 180 }),
    entity({ classname: "info_null", origin: "64 -600 64" }),
    entity({ classname: "func_static" }, box([128, -256, 0], [192, 0, 16], "wall")),
    entity({ classname: "trigger_push", target: "apex" }, box([256, -256, 0], [320, 0, 16], "none")),
    entity({ classname: "target_position", targetname: "apex", origin: "400 -128 180" }),
  ];
  write("arena.map", entities.join(""));
  for (const stage of [["-meta"], ["-vis"], ["-light", "-fast", "-samplesize", "64"]]) {
    run("q3map2", "-game", "quake3", "-fs_basepath", scratch, ...stage, "arena.map");
  }
  run("brushwork", "export", "arena", "--path", "baseq3");
}
