// Carries a velocity out against the hull. The twin of inspect/src/movement/slide.rs.

/** @import { Level } from "#map" */
/** @import { Player } from "#movement" */
/** @import { Vector } from "#vector" */
import { ZERO, along, cross, dot, raise, scale, subtract, withZ } from "#vector";
import { trace } from "#world";

export const TICK = 1 / 72;
export const FLOOR = 0.7;
const STEP_HEIGHT = 18;
const MOST_BUMPS = 4;

/** @typedef {(level: Level, player: Player) => Player} Move */

/** @type {Move} */
export const walk = (level, start) => {
  const straight = trace(level, start.origin, along(start.origin, start.velocity, TICK));
  if (straight.fraction === 1) return { ...start, origin: straight.end };
  const low = slide(level, start);
  const high = slide(level, { ...start, origin: trace(level, start.origin, raise(start.origin, STEP_HEIGHT)).end });
  const landing = trace(level, high.origin, raise(high.origin, -STEP_HEIGHT));
  const [stepped, slid] = [landing.end, low.origin].map((origin) => withZ(subtract(origin, start.origin), 0));
  if (landing.normal[2] < FLOOR || dot(stepped, stepped) < dot(slid, slid)) return low;
  return { ...high, origin: landing.end, velocity: withZ(high.velocity, low.velocity[2]) };
};

/** @type {Move} */
export const swim = (level, player) => {
  const goal = along(player.origin, player.velocity, TICK);
  const descent = trace(level, raise(goal, STEP_HEIGHT + 1), goal);
  return descent.stuck ? slide(level, player) : { ...player, origin: descent.end };
};

/** @type {Move} */
export const slide = (level, player) => {
  let { origin, velocity } = player;
  let time = TICK;
  /** @type {Vector[]} */
  let touching = [];
  for (let bump = 0; bump < MOST_BUMPS; bump++) {
    const stop = trace(level, origin, along(origin, velocity, time));
    origin = stop.end;
    if (stop.fraction === 1) break;
    touching = stop.fraction > 0 ? [stop.normal] : [...touching, stop.normal];
    time -= time * stop.fraction;
    velocity = deflected(player.velocity, touching);
    if (stop.stuck || dot(velocity, player.velocity) <= 0) {
      velocity = ZERO;
      break;
    }
  }
  return { ...player, origin, velocity: player.climbingOut ? player.velocity : velocity };
};

/**
 * @param {Vector} velocity
 * @param {Vector[]} normals
 * @returns {Vector}
 */
function deflected(velocity, normals) {
  for (const [index, normal] of normals.entries()) {
    const [x, y, z] = along(velocity, normal, -dot(velocity, normal)).map((part) => (Math.abs(part) < 0.1 ? 0 : part));
    if (normals.every((other, at) => at === index || dot([x, y, z], other) >= 0)) return [x, y, z];
  }
  if (normals.length !== 2) return ZERO;
  const crease = cross(normals[0], normals[1]);
  return scale(crease, dot(crease, velocity));
}
