// What all drawing shares.

/** @import { View } from "#map" */
/** @import { Vector } from "#vector" */
import { along, cross, direction, dot, scale } from "#vector";

const NEAR = 2;
/** Along the screen's shorter side. A 4:3 picture then spans Quake's 90 degrees along its longer one. */
const ZOOM = 4 / 3;
/** Some rasterisers smear a triangle with a corner exactly level with the eye, as starts on the grid have. */
const STEP_BACK = 0.03;

/**
 * Links two shaders, and gives the program with a way to find its uniforms.
 * @param {WebGL2RenderingContext} gl
 * @param {string} vertex
 * @param {string} fragment
 */
export function link(gl, vertex, fragment) {
  const program = gl.createProgram();
  attach(gl, program, gl.VERTEX_SHADER, vertex);
  attach(gl, program, gl.FRAGMENT_SHADER, fragment);
  gl.linkProgram(program);
  if (!gl.getProgramParameter(program, gl.LINK_STATUS)) throw new Error(gl.getProgramInfoLog(program) ?? "");
  /** @type {Record<string, WebGLUniformLocation | null>} */
  const known = {};
  return { program, uniform: (/** @type {string} */ name) => (known[name] ??= gl.getUniformLocation(program, name)) };
}

/**
 * @param {WebGL2RenderingContext} gl
 * @param {WebGLProgram} program
 * @param {number} kind
 * @param {string} source
 */
function attach(gl, program, kind, source) {
  const shader = gl.createShader(kind);
  if (!shader) throw new Error("the graphics context was lost");
  gl.shaderSource(shader, `#version 300 es\nprecision highp float;\n${source}`);
  gl.compileShader(shader);
  gl.attachShader(program, shader);
}

/**
 * The matrix from the world to the screen, by rows. It has no far end.
 * @param {View} view
 * @param {number} aspect
 */
export function projection({ eye, pitch, yaw }, aspect) {
  const ahead = direction(yaw, -pitch);
  const right = direction(yaw - 90, 0);
  const camera = along(eye, ahead, -STEP_BACK);
  /** @type {(axis: Vector, offset?: number) => number[]} */
  const row = (axis, offset = 0) => [...axis, offset - dot(axis, camera)];
  return [
    ...row(scale(right, ZOOM / Math.max(aspect, 1))),
    ...row(scale(cross(right, ahead), ZOOM * Math.min(aspect, 1))),
    ...row(ahead, -2 * NEAR),
    ...row(ahead),
  ];
}

/**
 * The way from the eye through a pixel of the window.
 * @param {View} view
 * @param {number} x
 * @param {number} y
 */
export function wayThrough({ pitch, yaw }, x, y) {
  const ahead = direction(yaw, -pitch);
  const right = direction(yaw - 90, 0);
  const pixel = 2 / ZOOM / Math.min(innerWidth, innerHeight);
  return along(along(ahead, right, (x - innerWidth / 2) * pixel), cross(right, ahead), (innerHeight / 2 - y) * pixel);
}
