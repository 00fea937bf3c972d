// Lines over the picture: the PVS, the collision hull, entities, a leak, and what the mapper asked about.

/** @import { Level } from "#map" */
/** @import { Box } from "#vector" */
import { link } from "#gl";
import { polygons } from "#map";

const VERTEX = `
layout(location = 0) in vec3 position;
uniform mat4 projection;
uniform vec2 pixel;
uniform int width;

// WebGL's lines are one pixel wide, so a wider one is drawn several times.
void main() {
  vec2 shift = vec2(gl_InstanceID % width, gl_InstanceID / width) - float(width - 1) / 2.0;
  gl_Position = projection * vec4(position, 1);
  gl_Position.xy += shift * pixel * gl_Position.w;
}`;

const FRAGMENT = `
uniform vec4 ink;
out vec4 colour;

void main() {
  colour = ink;
}`;

/**
 * Colour, opacity in sight and behind walls, and width in pixels. The culprits are the entities of a leak.
 * The last three are for `brushwork serve`: brushes that changed beside a leak, what was chosen, and its lights.
 */
const PENS = {
  pvs: { colour: [0.3, 1, 0.5], seen: 0.6, hidden: 0.25, width: 1 },
  hull: { colour: [0.3, 0.8, 1], seen: 0.7, hidden: 0, width: 1 },
  entities: { colour: [1, 0.8, 0.2], seen: 0.9, hidden: 0.12, width: 1 },
  trail: { colour: [1, 0.9, 0.1], seen: 1, hidden: 0.15, width: 2 },
  holes: { colour: [1, 0.1, 0.1], seen: 1, hidden: 0.4, width: 3 },
  culprits: { colour: [1, 0.3, 1], seen: 1, hidden: 0.4, width: 3 },
  changed: { colour: [1, 0.55, 0.1], seen: 1, hidden: 0.35, width: 2 },
  chosen: { colour: [0.3, 0.9, 1], seen: 1, hidden: 0.3, width: 2 },
  rays: { colour: [1, 1, 0.6], seen: 0.9, hidden: 0.3, width: 1 },
};

/** A box's twelve edges, as pairs of corners. Bit n of a corner's number says which end of axis n it is at. */
const BOX_EDGES = [0, 1, 2, 3, 4, 5, 6, 7, 0, 2, 1, 3, 4, 6, 5, 7, 0, 4, 1, 5, 2, 6, 3, 7];

/** @typedef {keyof typeof PENS} Layer */

export class Overlays {
  /** @type {Map<Layer, { buffer: WebGLBuffer, count: number }>} */
  #layers = new Map();

  /**
   * @param {WebGL2RenderingContext} gl
   * @param {Level} level
   */
  constructor(gl, level) {
    this.gl = gl;
    this.level = level;
    this.shader = link(gl, VERTEX, FRAGMENT);
    this.lines = gl.createVertexArray();
    this.load(level);
  }

  /** @param {Level} level */
  load(level) {
    this.level = level;
    for (const layer of /** @type {const} */ (["hull", "trail", "holes"])) this.fill(layer, level[layer]);
    this.fill("entities", boxEdges(level.entities));
    this.fill("culprits", boxEdges(level.leak));
  }

  /** @param {Set<number>} seen The numbers of the faces that the `pvs` layer is to outline. */
  outlinePvs(seen) {
    const ends = [];
    const faces = this.level.faces.filter(({ number }) => seen.has(number));
    for (const outline of faces.flatMap((face) => polygons(this.level, face))) {
      for (const [at, corner] of outline.entries()) ends.push(...corner, ...outline[(at + 1) % outline.length]);
    }
    this.fill("pvs", new Float32Array(ends));
  }

  /**
   * @param {number[]} projection
   * @param {Layer[]} layers
   */
  draw(projection, layers) {
    const { gl } = this;
    const { program, uniform } = this.shader;
    gl.useProgram(program);
    gl.bindVertexArray(this.lines);
    gl.uniformMatrix4fv(uniform("projection"), true, projection);
    gl.uniform2f(uniform("pixel"), 2 / gl.drawingBufferWidth, 2 / gl.drawingBufferHeight);
    gl.depthMask(false);
    for (const layer of layers) {
      const lines = this.#layers.get(layer);
      const { colour, seen, hidden, width } = PENS[layer];
      if (!lines?.count) continue;
      gl.bindBuffer(gl.ARRAY_BUFFER, lines.buffer);
      gl.vertexAttribPointer(0, 3, gl.FLOAT, false, 0, 0);
      gl.enableVertexAttribArray(0);
      gl.uniform1i(uniform("width"), width);
      for (const [test, opacity] of [[gl.GREATER, hidden], [gl.LEQUAL, seen]]) {
        gl.depthFunc(test);
        gl.uniform4fv(uniform("ink"), [...colour, opacity]);
        if (opacity > 0) gl.drawArraysInstanced(gl.LINES, 0, lines.count, width * width);
      }
    }
    gl.depthMask(true);
  }

  /**
   * @param {Layer} layer
   * @param {Float32Array} points The ends of its lines.
   */
  fill(layer, points) {
    const buffer = this.#layers.get(layer)?.buffer ?? this.gl.createBuffer();
    this.gl.bindBuffer(this.gl.ARRAY_BUFFER, buffer);
    this.gl.bufferData(this.gl.ARRAY_BUFFER, points, this.gl.STATIC_DRAW);
    this.#layers.set(layer, { buffer, count: points.length / 3 });
  }
}

/** @param {{ bounds?: Box }[]} things */
export function boxEdges(things) {
  const boxes = things.map(({ bounds }) => bounds).filter((bounds) => bounds !== undefined);
  const points = new Float32Array(boxes.length * BOX_EDGES.length * 3);
  let at = 0;
  for (const box of boxes) {
    for (const corner of BOX_EDGES) {
      for (let axis = 0; axis < 3; axis++) points[at++] = box[(corner >> axis) & 1][axis];
    }
  }
  return points;
}
