// Draws the map's faces from one vertex buffer and one index buffer, with one call for each texture.

/** @import { Face, Level, Texture } from "#map" */
/** @import { Vector } from "#vector" */
import { link } from "#gl";
import { VERTEX_WORDS, isLiquid } from "#map";
import { uploadLightmap, uploadTextures } from "#textures";
import { touches } from "#vector";

/** A door is not drawn while the eye is this near to it. */
const DOOR_REACH = 96;
const [WALL, FENCE, LIQUID, SKY] = [0, 1, 2, 3];

const VERTEX = `
layout(location = 0) in vec3 position;
layout(location = 1) in vec2 textureAt;
layout(location = 2) in vec3 lightmapAt;
layout(location = 3) in uvec4 styles;
uniform mat4 projection;
uniform vec3 eye;
uniform vec4 brightness[64];
out vec2 texel;
centroid out vec3 luxel;
out vec3 ray;
flat out vec4 weights;

void main() {
  for (int slot = 0; slot < 4; slot++) weights[slot] = brightness[styles[slot] / 4u][styles[slot] % 4u];
  texel = textureAt;
  luxel = lightmapAt;
  ray = position - eye;
  gl_Position = projection * vec4(position, 1);
}`;

const FRAGMENT = `
uniform mediump sampler2DArray layers;
uniform sampler2D lightmap;
uniform int kind;
uniform bool lightOnly;
uniform float time, opacity, gamma;
in vec2 texel;
centroid in vec3 luxel;
in vec3 ray;
flat in vec4 weights;
out vec4 colour;

// Square texels with smooth borders.
vec4 crisp(vec2 at, float layer) {
  vec2 size = vec2(textureSize(layers, 0).xy), border = floor(at * size + 0.5);
  vec2 across = clamp((at * size - border) / max(fwidth(at * size), 1e-4), -0.5, 0.5);
  return textureGrad(layers, vec3((border + across) / size, layer), dFdx(at), dFdy(at));
}

vec3 sky() {
  vec2 at = normalize(ray * vec3(1, 1, 3)).xy * 378.0;
  vec4 front = crisp((at + time * 16.0) / 128.0, 1.0);
  return crisp((at + time * 8.0) / 128.0, 0.0).rgb * (1.0 - front.a) + front.rgb;
}

vec3 light() {
  vec3 sum = vec3(0);
  for (int slot = 0; slot < 4; slot++) {
    if (weights[slot] > 0.0) sum += weights[slot] * textureLod(lightmap, luxel.xy + vec2(luxel.z * float(slot), 0), 0.0).rgb;
  }
  return sum;
}

void main() {
  vec3 shade;
  if (kind == ${SKY}) {
    shade = sky();
  } else {
    vec2 at = kind == ${LIQUID} ? texel + sin(texel.yx * 6.2831853 + time) / 16.0 : texel;
    vec4 lit = crisp(at, 0.0), glow = crisp(at, 1.0);
    if (kind == ${FENCE} && lit.a < 0.5) discard;
    shade = lightOnly ? light() : (lit.rgb * light() * 2.0 + glow.rgb) / lit.a;
  }
  colour = vec4(pow(shade, vec3(gamma)), opacity);
}`;

/** @typedef {{ projection: number[], eye: Vector, time: number, gamma: number, lightOnly: boolean }} Frame */

export class Surfaces {
  /**
   * @param {WebGL2RenderingContext} gl
   * @param {Level} level
   */
  constructor(gl, level) {
    this.gl = gl;
    this.level = level;
    this.shader = link(gl, VERTEX, FRAGMENT);
    gl.activeTexture(gl.TEXTURE1);
    uploadLightmap(gl, level);
    gl.activeTexture(gl.TEXTURE0);
    this.textures = uploadTextures(gl, level);

    const { indices, batches, runs } = triangulate(level.faces);
    this.indices = indices;
    this.batches = batches
      .map((batch) => ({ ...batch, opacity: opacityOf(level, level.textures[batch.texture]) }))
      .sort((a, b) => b.opacity - a.opacity);
    this.doors = level.entities.flatMap(({ door, bounds, model }) =>
      door && bounds ? [{ bounds, open: false, runs: runs.filter((run) => run.model === model) }] : [],
    );
    this.mesh = uploadMesh(gl, level.vertices, indices);
  }

  /** @param {Frame} frame */
  draw({ projection, eye, time, gamma, lightOnly }) {
    const { gl, level } = this;
    const { program, uniform } = this.shader;
    gl.useProgram(program);
    gl.bindVertexArray(this.mesh);
    this.#openDoors(eye);
    gl.uniformMatrix4fv(uniform("projection"), true, projection);
    gl.uniform3f(uniform("eye"), ...eye);
    gl.uniform4fv(uniform("brightness"), [...level.styles.map((pattern) => brightness(pattern, time)), 0]);
    gl.uniform1i(uniform("lightmap"), 1);
    gl.uniform1i(uniform("lightOnly"), Number(lightOnly));
    gl.uniform1f(uniform("time"), time);
    gl.uniform1f(uniform("gamma"), gamma);
    for (const { texture, start, end, opacity } of this.batches) {
      const { frames } = level.textures[texture];
      gl.bindTexture(gl.TEXTURE_2D_ARRAY, this.textures[frames[Math.floor(time * 5) % frames.length] ?? texture]);
      gl.uniform1i(uniform("kind"), kindOf(level.textures[texture]));
      gl.uniform1f(uniform("opacity"), opacity);
      gl.depthMask(opacity === 1);
      gl.drawElements(gl.TRIANGLES, end - start, gl.UNSIGNED_INT, start * 4);
    }
    gl.depthMask(true);
  }

  /**
   * An open door's triangles shrink to nothing, so that the batches stay whole.
   * @param {Vector} eye
   */
  #openDoors(eye) {
    for (const door of this.doors) {
      if (door.open === touches(door.bounds, eye, eye, DOOR_REACH)) continue;
      door.open = !door.open;
      for (const { start, end } of door.runs) {
        const indices = door.open ? new Uint32Array(end - start) : this.indices.subarray(start, end);
        this.gl.bufferSubData(this.gl.ELEMENT_ARRAY_BUFFER, start * 4, indices);
      }
    }
  }
}

/**
 * Fans out the faces, and finds the indices of each texture (a batch) and of each model within one (a run).
 * @param {Face[]} faces
 */
function triangulate(faces) {
  const indices = new Uint32Array(faces.reduce((total, face) => total + 3 * (face.count - 2), 0));
  /** @type {{ texture: number, model: number, start: number, end: number }[][]} */
  const [batches, runs] = [[], []];
  let end = 0;
  for (const { first, count, texture, model } of faces) {
    const newTexture = batches.at(-1)?.texture !== texture;
    if (newTexture) batches.push({ texture, model, start: end, end });
    if (newTexture || runs.at(-1)?.model !== model) runs.push({ texture, model, start: end, end });
    for (let last = first + 2; last < first + count; last++, end += 3) indices.set([first, last, last - 1], end);
    batches[batches.length - 1].end = runs[runs.length - 1].end = end;
  }
  return { indices, batches, runs };
}

/**
 * @param {WebGL2RenderingContext} gl
 * @param {Float32Array} vertices
 * @param {Uint32Array} indices
 */
function uploadMesh(gl, vertices, indices) {
  const [mesh, stride] = [gl.createVertexArray(), VERTEX_WORDS * 4];
  gl.bindVertexArray(mesh);
  gl.bindBuffer(gl.ARRAY_BUFFER, gl.createBuffer());
  gl.bufferData(gl.ARRAY_BUFFER, vertices, gl.STATIC_DRAW);
  gl.bindBuffer(gl.ELEMENT_ARRAY_BUFFER, gl.createBuffer());
  gl.bufferData(gl.ELEMENT_ARRAY_BUFFER, indices, gl.DYNAMIC_DRAW);
  gl.vertexAttribPointer(0, 3, gl.FLOAT, false, stride, 0);
  gl.vertexAttribPointer(1, 2, gl.FLOAT, false, stride, 12);
  gl.vertexAttribPointer(2, 3, gl.FLOAT, false, stride, 20);
  gl.vertexAttribIPointer(3, 4, gl.UNSIGNED_BYTE, stride, 32);
  for (const attribute of [0, 1, 2, 3]) gl.enableVertexAttribArray(attribute);
  return mesh;
}

/** @type {(pattern: string, time: number) => number} */
const brightness = (pattern, time) => ((pattern.charCodeAt(Math.floor(time * 10) % pattern.length) - 97) * 22) / 256;

/** @param {Texture} texture */
const kindOf = (texture) => (isLiquid(texture) ? LIQUID : ({ sky: SKY, fence: FENCE }[texture.kind] ?? WALL));

/**
 * Water and slime are see-through, unless worldspawn says otherwise.
 * @param {Level} level
 * @param {Texture} texture
 */
function opacityOf(level, texture) {
  if (!isLiquid(texture)) return 1;
  const kind = /^\*tele/i.test(texture.name) ? "tele" : texture.kind;
  const keys = level.entities[0]?.keys ?? {};
  const given = parseFloat(keys[`_${kind}alpha`] ?? keys[`${kind}alpha`]);
  if (given > 0) return Math.min(given, 1);
  return kind === "water" || kind === "slime" ? 0.7 : 1;
}
