// The words on the screen. All that comes from the map is set as text, never as markup.

/** @import { Entity, Face, Level, View } from "#map" */
/** @import { Player } from "#movement" */
/** @import { Vector } from "#vector" */
import { VERTEX_WORDS, corners, isLiquid } from "#map";
import { FEET, swims } from "#movement";
import { ZERO, add, cross, direction, dot, length, subtract } from "#vector";
import { trace } from "#world";

/** Under the middle of the player's box, then under its corners and sides. */
const SOLES = [0, -15.9, 15.9].flatMap((x) => [0, -15.9, 15.9].map((y) => [x, y]));

/** @param {string} id */
export function element(id) {
  const found = document.getElementById(id);
  if (!found) throw new Error(`the page has no #${id}`);
  return found;
}

/**
 * Leaves equal text alone, so that it can be selected.
 * @param {string} id
 * @param {string} text
 */
export function show(id, text) {
  if (element(id).textContent !== text) element(id).textContent = text;
}

/**
 * @param {Level} level
 * @param {Player} player
 */
export function describeMotion(level, player) {
  if (trace(level, player.origin, player.origin).stuck) return "Stuck in solid: F flies, R restarts";
  if (swims(player)) return "Swimming";
  return player.onGround ? "On the ground" : "In the air";
}

/**
 * The texture and surface properties of what the player stands on.
 * @param {Level} level
 * @param {Vector} origin
 */
export function describeFloor(level, [x, y, z]) {
  const solid = level.faces.filter((face) => spans(level, face, x, y) && !isLiquid(level.textures[face.texture]));
  const floors = solid.flatMap((face) => {
    const outline = corners(level, face);
    return SOLES.map(([dx, dy], sole) => ({ face, sole, gap: z - FEET - heightOf(outline, x + dx, y + dy) }));
  });
  // On a slope the box rests on one corner; on the level, its middle decides.
  const near = floors.filter(({ gap }) => gap > -1 && gap < 18);
  const [floor] = near.sort((a, b) => Math.round(a.gap) - Math.round(b.gap) || a.sole - b.sole);
  if (!floor) return "Underfoot: no face (a clip brush)";
  const { name, properties } = level.textures[floor.face.texture];
  const [surface, content] = [properties.surface_flags, properties.content_flags].map((bits) => bits.toString(16));
  const parms = `\n${properties.parms.join(" ")} (surface 0x${surface}, contents 0x${content})`;
  return `Underfoot: ${name}${properties.parms.length > 0 ? parms : ""}`;
}

/**
 * Whether a face's box, seen from above, meets the player's.
 * @type {(level: Level, face: Face, x: number, y: number) => boolean}
 */
const spans = ({ vertices }, { first, count }, x, y) => {
  let beyond = 15;
  for (let at = first * VERTEX_WORDS; at < (first + count) * VERTEX_WORDS; at += VERTEX_WORDS) {
    const dx = vertices[at] - x;
    const dy = vertices[at + 1] - y;
    beyond &= Number(dx > 16) | (Number(dx < -16) << 1) | (Number(dy > 16) << 2) | (Number(dy < -16) << 3);
  }
  return beyond === 0;
};

/**
 * The height of an upward face over a place; not a number if it is elsewhere.
 * @type {(outline: Vector[], x: number, y: number) => number}
 */
const heightOf = (outline, x, y) => {
  const arms = outline.map((corner) => subtract(corner, [x, y, 0]));
  const fans = arms.map((arm, at) => cross(arms[(at + 1) % arms.length], arm));
  const normal = fans.reduce(add, ZERO);
  const covers = normal[2] > 0.1 * length(normal) && fans.every((fan) => fan[2] > -0.01);
  return covers ? dot(normal, arms[0]) / normal[2] : NaN;
};

/**
 * The keys of the nearest entity under the crosshair.
 * @param {Entity[]} entities
 * @param {View} view
 */
export function describeEntity(entities, { eye, pitch, yaw }) {
  const way = direction(yaw, -pitch);
  const hits = entities.flatMap(({ keys, bounds }) => {
    if (!bounds) return [];
    const slabs = way.map((part, axis) => bounds.map((corner) => (corner[axis] - eye[axis]) / (part || 1e-9)));
    const entry = Math.max(...slabs.map((slab) => Math.min(...slab)));
    return entry > 0 && entry < Math.min(...slabs.map((slab) => Math.max(...slab))) ? [{ keys, entry }] : [];
  });
  const { classname = "", ...keys } = hits.sort((a, b) => a.entry - b.entry)[0]?.keys ?? {};
  return [classname, ...Object.entries(keys).map(([key, value]) => `${key}: ${value}`)].join("\n");
}
