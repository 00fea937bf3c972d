// What the status panel says about the player, the PVS, an entity and a leak.

/** @import { Entity, LeakFinding, Level, View } from "#map" */
/** @import { Pvs } from "#pvs" */
/** @import { Box, Vector } from "#vector" */
/** @import { Viewer } from "#viewer" */
import { faceUnderfoot } from "#floor";
import { swims } from "#movement";
import { direction } from "#vector";
import { fits } from "#world";

/** @param {Viewer} viewer */
export function describeMotion({ level, player, flying }) {
  if (flying) return "Flying";
  if (!fits(level, player.origin)) return "Stuck in solid: F flies, R restarts";
  if (player.onLadder) return "On a ladder";
  if (swims(player)) return "Swimming";
  return player.onGround ? "On the ground" : "In the air";
}

/**
 * The texture and surface properties of what the player stands on.
 * @param {Level} level
 * @param {Vector} origin
 */
export function describeFloor(level, origin) {
  const face = faceUnderfoot(level, origin);
  if (!face) return "Underfoot: no face (a clip brush)";
  const { name, properties } = level.materials[face.material];
  if (properties.parms.length === 0) return `Underfoot: ${name}`;
  const flags = `surface 0x${properties.surface_flags.toString(16)}, contents 0x${properties.content_flags.toString(16)}`;
  return `Underfoot: ${name}\n${properties.parms.join(" ")} (${flags})`;
}

/**
 * @param {Level} level
 * @param {number} leaf
 * @param {Pvs | undefined} pvs
 */
export function describePvs(level, leaf, pvs) {
  if (pvs) return `Leaf ${leaf} sees ${pvs.clusters.size} of ${level.clusters} ${level.clusterName}, ${pvs.faces.size} faces`;
  if (level.visibility.length === 0) return "This map has no PVS: vis has not run, so an engine draws all of it";
  return "No PVS here: the eye is in solid or outside the map";
}

/**
 * What the build said: all of it, or the line about the place that the visitor was taken to.
 * @param {LeakFinding[]} findings
 * @param {LeakFinding | undefined} visited
 */
export function describeLeak(findings, visited) {
  if (findings.length === 0) return "";
  if (!visited) return ["The map leaks. N (Next leak) goes there.", ...findings.map(({ message }) => message)].join("\n");
  const alike = findings.filter(({ kind }) => kind === visited.kind);
  const count = `${alike.indexOf(visited) + 1} of ${alike.length}`;
  const what = { hole: `hole ${count}`, stray: `entity ${count} in the void`, start: "an end of the trail" };
  return `The map leaks. This is ${what[visited.kind]}.\n${visited.message}`;
}

/**
 * The keys of the nearest entity under the crosshair.
 * @param {Entity[]} entities
 * @param {View} view
 */
export function describeEntity(entities, { eye, pitch, yaw }) {
  const way = direction(yaw, -pitch);
  let nearest = Infinity;
  /** @type {Record<string, string>} */
  let found = {};
  for (const { keys, bounds } of entities) {
    const distance = bounds ? distanceTo(bounds, eye, way) : Infinity;
    if (distance < nearest) {
      nearest = distance;
      found = keys;
    }
  }
  const { classname = "", ...keys } = found;
  return [classname, ...Object.entries(keys).map(([key, value]) => `${key}: ${value}`)].join("\n");
}

/**
 * How far a ray goes before it enters a box. Infinite if it misses, or starts inside.
 * @param {Box} box
 * @param {Vector} start
 * @param {Vector} way
 */
function distanceTo([min, max], start, way) {
  let entry = -Infinity;
  let exit = Infinity;
  for (let axis = 0; axis < 3; axis++) {
    const toMin = (min[axis] - start[axis]) / way[axis];
    const toMax = (max[axis] - start[axis]) / way[axis];
    entry = Math.max(entry, Math.min(toMin, toMax));
    exit = Math.min(exit, Math.max(toMin, toMax));
  }
  return entry > 0 && entry < exit ? entry : Infinity;
}
