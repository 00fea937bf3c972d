// Finds the face that the player stands on. The hull that holds the player up knows nothing of faces.

/** @import { Face, Level } from "#map" */
/** @import { Vector } from "#vector" */
import { VERTEX_WORDS, polygons } from "#map";
import { ZERO, add, cross, dot, length, subtract } from "#vector";

/** Keeps the edge of the soles off the walls. */
const INSET = 0.1;
/** How far the soles may be sunk in their floor. */
const MOST_SUNK = 1;
/** A patch collides as fewer triangles than are drawn. */
const MOST_SUNK_IN_MESH = 5;
/** A face whose normal has less of an upward part is a wall. */
const LEAST_UPWARD = 0.1;
/** A point this little outside an edge, as an area, is still on the face. */
const ON_EDGE = 0.01;

/**
 * @param {Level} level
 * @param {Vector} origin
 */
export function faceUnderfoot(level, [x, y, z]) {
  const { halfWidth, feet, stepHeight } = level.physics;
  const offsets = [0, INSET - halfWidth, halfWidth - INSET];
  /** Under the middle of the player's box first, then under its sides and corners. */
  const soles = offsets.flatMap((dx) => offsets.map((dy) => [x + dx, y + dy]));
  const floors = [];
  for (const face of level.faces) {
    const { kind, properties } = level.materials[face.material];
    if (kind === "liquid" || (face.triangles && properties.parms.includes("nonsolid"))) continue;
    if (!spans(level, face, 0, x) || !spans(level, face, 1, y)) continue;
    const mostSunk = face.triangles ? MOST_SUNK_IN_MESH : MOST_SUNK;
    for (const outline of polygons(level, face)) {
      for (const [sole, [soleX, soleY]] of soles.entries()) {
        const gap = z - feet - heightOf(outline, soleX, soleY);
        if (gap > -mostSunk && gap < stepHeight) floors.push({ face, sole, gap: Math.round(gap) });
      }
    }
  }
  // On a slope the box rests on one corner; on the level, its middle decides.
  return floors.sort((a, b) => a.gap - b.gap || a.sole - b.sole).at(0)?.face;
}

/**
 * Whether a face and the player's box overlap along one axis.
 * @param {Level} level
 * @param {Face} face
 * @param {number} axis
 * @param {number} middle
 */
function spans({ vertices, physics }, { first, count }, axis, middle) {
  let least = Infinity;
  let most = -Infinity;
  for (let vertex = first; vertex < first + count; vertex++) {
    least = Math.min(least, vertices[vertex * VERTEX_WORDS + axis]);
    most = Math.max(most, vertices[vertex * VERTEX_WORDS + axis]);
  }
  return least <= middle + physics.halfWidth && most >= middle - physics.halfWidth;
}

/**
 * The height of an upward face over a place; not a number if it is elsewhere.
 * @param {Vector[]} outline
 * @param {number} x
 * @param {number} y
 */
function heightOf(outline, x, y) {
  const arms = outline.map((corner) => subtract(corner, [x, y, 0]));
  const fans = arms.map((arm, at) => cross(arms[(at + 1) % arms.length], arm));
  const normal = fans.reduce(add, ZERO);
  const covers = normal[2] > LEAST_UPWARD * length(normal) && fans.every((fan) => fan[2] > -ON_EDGE);
  return covers ? dot(normal, arms[0]) / normal[2] : NaN;
}
