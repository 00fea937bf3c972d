// Quake III's shaders as Rust has resolved them, and their numbers at a moment.
// render/src/scenery/ describes the records, and render/src/meshes/motion.rs is the twin of these functions.

/** @import { Vector } from "#vector" */

/**
 * @typedef {object} Wave
 * @property {keyof typeof SHAPES} shape
 * @property {number} base
 * @property {number} amplitude
 * @property {number} phase
 * @property {number} frequency
 */

/** @typedef {[number, number]} Pair */

/**
 * @typedef {{ kind: "white" | "lightmap" | "image" } | { kind: "animation", frequency: number }} StageMap
 * @typedef {{ kind: "texture" | "lightmap" | "environment" } | { kind: "vector", axes: [Vector, Vector] }} TcGen
 * @typedef {{ kind: "scroll", speed: Pair } | { kind: "scale", scale: Pair } | { kind: "rotate", speed: number }
 *   | { kind: "stretch" | "turb", wave: Wave } | { kind: "transform", matrix: [Pair, Pair], offset: Pair }} TcMod
 * @typedef {{ kind: "vertex" | "oneMinusVertex" | "lightingSpecular" } | { kind: "wave", wave: Wave }
 *   | { kind: "const", colour?: Vector, alpha?: number } | { kind: "portal", range: number }} Tint
 * @typedef {{ kind: "autosprite" | "autosprite2" } | { kind: "wave", spread: number, wave: Wave }
 *   | { kind: "move", vector: Vector, wave: Wave } | { kind: "normal", amplitude: number, frequency: number }
 *   | { kind: "bulge", width: number, height: number, speed: number }} Deform
 * @typedef {"ZERO" | "ONE" | "SRC_COLOR" | "ONE_MINUS_SRC_COLOR" | "DST_COLOR" | "ONE_MINUS_DST_COLOR"
 *   | "SRC_ALPHA" | "ONE_MINUS_SRC_ALPHA"} Factor
 */

/**
 * @typedef {object} Pass
 * @property {StageMap} map
 * @property {number[]} frames
 * @property {boolean} clamp
 * @property {TcGen} tcGen
 * @property {TcMod[]} tcMods
 * @property {Tint} rgbGen
 * @property {Tint} alphaGen
 * @property {[Factor, Factor] | null} blend
 * @property {"gt0" | "lt128" | "ge128" | null} alphaTest
 * @property {boolean} depthWrite
 * @property {boolean} depthEqual
 * @property {{ kind: "box" } | { kind: "clouds", height: number } | null} dome
 * @property {"none" | "colour" | "alpha" | "both" | "veil"} fogging
 */

/**
 * @typedef {object} Recipe
 * @property {number} sort
 * @property {boolean} isSky
 * @property {boolean} isDecal
 * @property {boolean} hasMipmaps
 * @property {"frontSided" | "backSided" | "twoSided"} cull
 * @property {Deform[]} deforms
 * @property {Pass[]} passes
 * @property {Pass[]} lightPasses
 * @property {{ depth: number, surface: number[] } | null} fog
 */

/** @type {(turns: number) => number} */
const fraction = (turns) => turns - Math.floor(turns);

/** @type {(turns: number) => number} */
const sine = (turns) => Math.sin(2 * Math.PI * fraction(turns));

/** From -1 to 1, and the same for the same whole number. */
const scatter = (/** @type {number} */ step) => (Math.imul(Math.imul(step, 0x9e3779b9) >>> 15, 0x85ebca6b) >>> 16) / 32768 - 1;

/** @satisfies {Record<string, (turns: number) => number>} */
const SHAPES = {
  sin: sine,
  triangle: (turns) => 1 - 4 * Math.abs(fraction(turns + 0.25) - 0.5),
  square: (turns) => (fraction(turns) < 0.5 ? 1 : -1),
  sawtooth: fraction,
  inverseSawtooth: (turns) => 1 - fraction(turns),
  noise: (turns) => scatter(Math.floor(turns)) * (1 - fraction(turns)) + scatter(Math.floor(turns) + 1) * fraction(turns),
};

/** @type {(wave: Wave, time: number) => number} */
const turnsOf = ({ phase, frequency }, time) => phase + time * frequency;

/** @type {(wave: Wave, time: number) => number} */
const heightOf = (wave, time) => wave.base + wave.amplitude * SHAPES[wave.shape](turnsOf(wave, time));

/**
 * A 3 x 2 matrix by columns. For turbulence it holds the amplitude and the phase.
 * @param {TcMod} change
 * @param {number} time
 */
export function tcModAt(change, time) {
  /** @type {(cos: number, sin: number) => number[]} */
  const aboutMiddle = (cos, sin) => [cos, sin, -sin, cos, (1 - cos + sin) / 2, (1 - cos - sin) / 2];
  switch (change.kind) {
    case "transform":
      return [...change.matrix.flat(), ...change.offset];
    case "scale":
      return [change.scale[0], 0, 0, change.scale[1], 0, 0];
    case "scroll":
      return [1, 0, 0, 1, ...change.speed.map((speed) => fraction(speed * time))];
    case "rotate":
      return aboutMiddle(sine(0.25 - (change.speed * time) / 360), sine((-change.speed * time) / 360));
    case "stretch":
      return aboutMiddle(1 / (heightOf(change.wave, time) || 1), 0);
    case "turb":
      return [change.wave.amplitude, fraction(turnsOf(change.wave, time)), 0, 0, 0, 0];
  }
}

/**
 * Three numbers for a tint's line in programs.js.
 * @param {Tint} tint
 * @param {number} time
 * @returns {Vector}
 */
export function tintAt(tint, time) {
  if (tint.kind === "const") return tint.colour ?? [tint.alpha ?? 1, 0, 0];
  if (tint.kind === "portal") return [tint.range, 0, 0];
  const level = tint.kind === "wave" ? heightOf(tint.wave, time) : 0;
  return [level, level, level];
}

/**
 * Four numbers for a deform's line in programs.js.
 * @param {Deform} deform
 * @param {number} time
 */
export function deformAt(deform, time) {
  switch (deform.kind) {
    case "wave":
      // A wave that stands still is the same everywhere.
      return [deform.wave.base, deform.wave.amplitude, fraction(turnsOf(deform.wave, time)), deform.wave.frequency && deform.spread];
    case "move":
      return [...deform.vector, heightOf(deform.wave, time)];
    case "bulge":
      return [deform.width, deform.height, (time * deform.speed) % (2 * Math.PI), 0];
    case "normal":
      return [deform.amplitude, fraction((time * deform.frequency) / 4), 0, 0];
    default:
      return [0, 0, 0, 0];
  }
}
