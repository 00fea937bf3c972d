// Seeded random play with the page's own movement, and what counts as going wrong in it.

/** @import { Level } from "#map" */
/** @import { Command, Player } from "#movement" */
/** @import { Vector } from "#vector" */
import { playerAt, step, swims } from "#movement";
import { length, raise, subtract } from "#vector";
import { SOLID, contentsAt, fits, trace } from "#world";

/** @type {Command} */
const IDLE = { forward: 0, side: 0, up: 0, jump: false, pitch: 0, yaw: 0 };
/** A player who has not moved for this long may be stuck. */
const STILL_TICKS = 8;
const ESCAPE_TICKS = 24;
const COMPASS = [0, 45, 90, 135, 180, 225, 270, 315];

/**
 * Numbers from 0 to 1.
 * @param {number} seed
 */
export function seeded(seed) {
  const [multiplier, modulus] = [48271, 2 ** 31 - 1];
  return () => (seed = (seed * multiplier) % modulus) / modulus;
}

/** @type {(ticks: number, keys: Partial<Command>) => Command[]} */
export const hold = (ticks, keys) => Array(ticks).fill({ ...IDLE, ...keys });

/**
 * Keys as a visitor holds them: mostly ahead, often square to the walls, and often hopping.
 * @param {() => number} random
 * @param {number} ticks
 */
export function randomCommands(random, ticks) {
  /** @type {(choices: number[]) => number} */
  const pick = (choices) => choices[Math.floor(random() * choices.length)];
  /** @type {Command[]} */
  const commands = [];
  while (commands.length < ticks) {
    const keys = {
      forward: pick([320, 320, 320, 0, -320]),
      side: pick([0, 0, 320, -320]),
      up: pick([0, 0, 320, -320]),
      pitch: random() * 160 - 80,
      yaw: random() < 0.25 ? pick(COMPASS) : random() * 360,
    };
    const hops = random() < 0.6;
    for (let beat = pick([1, 3, 10]); beat > 0; beat--) {
      commands.push(...hold(10, keys), ...hold(5, { ...keys, jump: hops }));
    }
  }
  return commands;
}

/**
 * The places of entities where a player fits and has a floor somewhere below.
 * @param {Level} level
 */
export function places(level) {
  const origins = level.entities.flatMap(({ keys }) => {
    if (!keys.origin || keys.model) return [];
    const [x, y, z] = keys.origin.trim().split(/\s+/).map(Number);
    return [/** @type {Vector} */ ([x, y, z])];
  });
  return origins.filter((origin) => {
    const drop = trace(level, origin, raise(origin, -1e4));
    return !drop.stuck && drop.fraction < 1 && contentsAt(level, origin) !== SOLID;
  });
}

/**
 * The player after each command.
 * @param {Level} level
 * @param {Player} player
 * @param {Command[]} commands
 */
export const follow = (level, player, commands) => commands.map((command) => (player = step(level, player, command)));

/**
 * The first thing that goes wrong for a player who follows some commands, if anything does.
 * @param {Level} level
 * @param {Vector} origin
 * @param {Command[]} commands
 */
export function mishap(level, origin, commands) {
  const path = follow(level, playerAt(origin), commands);
  let still = 0;
  for (const [tick, player] of path.entries()) {
    const before = path[tick - 1]?.origin ?? origin;
    still = distance(before, player.origin) < 0.01 ? still + 1 : 0;
    const where = `at ${player.origin.join(" ")}, tick ${tick}`;
    if (!fits(level, player.origin) && player.teleported === undefined) return `in solid ${where}`;
    if (contentsAt(level, player.origin) === SOLID) return `out of the world ${where}`;
    if (still !== STILL_TICKS) continue;
    if (hangs(level, player)) return `hangs in the air ${where}`;
    if (!canLeave(level, player)) return `cannot leave ${where}`;
  }
  return undefined;
}

/** @type {(a: Vector, b: Vector) => number} */
const distance = (a, b) => length(subtract(a, b));

/**
 * Pushing can hold a player on a steep slope, as in the game, so this lets go of the keys.
 * @type {(level: Level, player: Player) => boolean}
 */
const hangs = (level, player) =>
  follow(level, player, hold(ESCAPE_TICKS, {})).every(
    (later) => !later.onGround && !later.onLadder && !swims(later) && distance(later.origin, player.origin) < 1,
  );

/** @type {(level: Level, player: Player) => boolean} */
const canLeave = (level, player) =>
  COMPASS.some((yaw) => {
    const commands = [...hold(2, { forward: 320, yaw }), ...hold(ESCAPE_TICKS, { forward: 320, yaw, jump: true })];
    return follow(level, player, commands).some(({ origin }) => distance(origin, player.origin) > 1);
  });
