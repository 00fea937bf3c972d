// QuakeWorld's player movement. The twin of inspect/src/movement/mod.rs, which explains the constants;
// test/replay.test.js holds the two together.

/** @import { Level } from "#map" */
/** @import { Vector } from "#vector" */
import { FLOOR, TICK, slide, swim, walk } from "#slide";
import { ZERO, along, direction, dot, length, raise, scale, touches, withZ } from "#vector";
import { EMPTY, LAVA, SLIME, SOLID, WATER, contentsAt, trace } from "#world";

/** @typedef {{ forward: number, side: number, up: number, jump: boolean, pitch: number, yaw: number }} Command */

/**
 * @typedef {object} Player
 * @property {Vector} origin
 * @property {Vector} velocity
 * @property {boolean} onGround
 * @property {number} waterLevel
 * @property {number} [teleported] The yaw of the destination.
 * @property {boolean} jumpHeld
 * @property {boolean} climbingOut
 */

export const TOP_SPEED = 320;
export const EYE_HEIGHT = 22;
export const FEET = 24;
const ACCELERATION = 10;
const AIR_CONTROL = 30;
const FRICTION = 4;
const STOP_SPEED = 100;
const GRAVITY = 800;
const JUMP_SPEED = 270;
const TAKE_OFF = 180;
const SWIM_SHARE = 0.7;
const SINK_SPEED = 60;
const CLIMB_OUT_SPEED = 310;
const TELEPORT_SPEED = 300;

/** @type {(origin: Vector) => Player} */
export const playerAt = (origin) => ({
  origin,
  velocity: ZERO,
  onGround: false,
  waterLevel: 0,
  jumpHeld: false,
  climbingOut: false,
});

/** @param {Player} player */
export const swims = (player) => player.waterLevel >= 2;

/**
 * The player one tick later.
 * @param {Level} level
 * @param {Player} before
 * @param {Command} command
 */
export function step(level, before, command) {
  /** @type {Player} */
  const start = { ...before, teleported: undefined };
  findFooting(level, start);
  climbOut(level, start, command);
  jump(level, start, command);
  applyFriction(level, start);
  const player = travel(level, start, command);
  const teleporter = level.teleporters.find(({ reach }) => touches(reach, player.origin, player.origin));
  if (teleporter) {
    player.origin = teleporter.destination;
    player.velocity = scale(direction(teleporter.yaw, 0), TELEPORT_SPEED);
    player.teleported = teleporter.yaw;
  }
  findFooting(level, player);
  return player;
}

/** @type {(level: Level, player: Player) => void} */
const findFooting = (level, player) => {
  const below = trace(level, player.origin, raise(player.origin, -1));
  player.onGround = player.velocity[2] <= TAKE_OFF && below.normal[2] >= FLOOR;
  if (player.onGround) [player.origin, player.climbingOut] = [below.end, false];
  const dry = [1 - FEET, 4, EYE_HEIGHT].findIndex(
    (height) => ![WATER, SLIME, LAVA].includes(contentsAt(level, raise(player.origin, height))),
  );
  player.waterLevel = dry < 0 ? 3 : dry;
};

/** @type {(level: Level, player: Player, command: Command) => void} */
const climbOut = (level, player, command) => {
  if (player.waterLevel === 2 && !player.climbingOut && player.velocity[2] >= -TAKE_OFF) {
    const ahead = direction(command.yaw, 0);
    const [low, high] = [8, 32].map((height) => contentsAt(level, raise(along(player.origin, ahead, 24), height)));
    if (low === SOLID && high === EMPTY) {
      player.velocity = withZ(scale(ahead, 50), CLIMB_OUT_SPEED);
      player.climbingOut = player.jumpHeld = true;
    }
  }
  player.climbingOut &&= player.velocity[2] > 0;
};

/** @type {(level: Level, player: Player, command: Command) => void} */
const jump = (level, player, command) => {
  player.jumpHeld &&= command.jump;
  if (!command.jump || player.climbingOut) return;
  if (swims(player)) {
    const liquid = contentsAt(level, raise(player.origin, 1 - FEET));
    player.onGround = false;
    player.velocity = withZ(player.velocity, { [WATER]: 100, [SLIME]: 80 }[liquid] ?? 50);
  } else if (player.onGround && !player.jumpHeld) {
    player.velocity = raise(player.velocity, JUMP_SPEED);
    [player.onGround, player.jumpHeld] = [false, true];
  }
};

/** @type {(level: Level, player: Player) => void} */
const applyFriction = (level, player) => {
  const speed = length(player.velocity);
  /** @param {number} loss */
  const slow = (loss) => (player.velocity = scale(player.velocity, Math.max(speed - loss * TICK, 0) / speed));
  if (player.climbingOut) return;
  if (speed < 1) {
    player.velocity = withZ(ZERO, player.velocity[2]);
  } else if (swims(player)) {
    slow(speed * FRICTION * player.waterLevel);
  } else if (player.onGround) {
    const ahead = withZ(along(player.origin, player.velocity, 16 / speed), player.origin[2] - FEET);
    const atLedge = trace(level, ahead, raise(ahead, -34)).fraction === 1;
    slow(Math.max(speed, STOP_SPEED) * FRICTION * (atLedge ? 2 : 1));
  }
};

/** @type {(level: Level, player: Player, command: Command) => Player} */
const travel = (level, player, { forward, side, up, pitch, yaw }) => {
  const wish = along(scale(direction(yaw, swims(player) ? -pitch : 0), forward), direction(yaw - 90, 0), side);
  if (swims(player)) {
    const rise = forward === 0 && side === 0 && up === 0 ? -SINK_SPEED : up;
    accelerate(player, scale(held(raise(wish, rise)), SWIM_SHARE), TOP_SPEED);
    return swim(level, player);
  }
  if (player.onGround) {
    player.velocity = withZ(player.velocity, 0);
    accelerate(player, held(wish), TOP_SPEED);
    return walk(level, player);
  }
  accelerate(player, held(wish), AIR_CONTROL);
  player.velocity = raise(player.velocity, -GRAVITY * TICK);
  return slide(level, player);
};

/** @type {(wish: Vector) => Vector} */
const held = (wish) => scale(wish, TOP_SPEED / Math.max(length(wish), TOP_SPEED));

/** @type {(player: Player, wish: Vector, most: number) => void} */
const accelerate = (player, wish, most) => {
  const speed = length(wish);
  if (speed === 0 || player.climbingOut) return;
  /** @type {Vector} */
  const way = [wish[0] / speed, wish[1] / speed, wish[2] / speed];
  const lacking = Math.min(speed, most) - dot(player.velocity, way);
  player.velocity = along(player.velocity, way, Math.max(Math.min(lacking, ACCELERATION * speed * TICK), 0));
};
