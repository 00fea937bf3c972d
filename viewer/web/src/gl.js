// What all drawing shares.

/** @import { View } from "#map" */
import { along, cross, direction, dot, scale } from "#vector";

const NEAR = 2;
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
  for (const [kind, source] of new Map([[Number(gl.VERTEX_SHADER), vertex], [gl.FRAGMENT_SHADER, fragment]])) {
    const shader = gl.createShader(kind);
    if (!shader) throw new Error("the graphics context was lost");
    gl.shaderSource(shader, `#version 300 es\nprecision highp float;\n${source}`);
    gl.compileShader(shader);
    gl.attachShader(program, shader);
  }
  gl.linkProgram(program);
  if (!gl.getProgramParameter(program, gl.LINK_STATUS)) throw new Error(gl.getProgramInfoLog(program) ?? "");
  /** @type {Record<string, WebGLUniformLocation | null>} */
  const known = {};
  return { program, uniform: (/** @type {string} */ name) => (known[name] ??= gl.getUniformLocation(program, name)) };
}

/**
 * The matrix from the world to the screen, by rows. A 4:3 picture spans Quake's 90 degrees, and has no far end.
 * @param {View} view
 * @param {number} aspect
 */
export function projection({ eye, pitch, yaw }, aspect) {
  const [ahead, right] = [direction(yaw, -pitch), direction(yaw - 90, 0)];
  const axes = [scale(right, 4 / 3 / aspect), scale(cross(right, ahead), 4 / 3), ahead, ahead];
  return axes.flatMap((axis, row) => [...axis, -dot(axis, along(eye, ahead, -STEP_BACK)) - (row === 2 ? 2 * NEAR : 0)]);
}
