// Draws the map's faces from one vertex buffer and one index buffer, with one call for each material.

/** @import { Face, Level, View } from "#map" */
/** @import { Box, Vector } from "#vector" */
import { link } from "#gl";
import { VERTEX_WORDS } from "#map";
import { haveSameTextures, uploadLightmap, uploadSkybox, uploadTextures } from "#textures";
import { ZERO, touches } from "#vector";

/** A door is not drawn while the eye is this near to it. */
const DOOR_REACH = 96;
const STYLE_STEPS_PER_SECOND = 10;
/** The shader's numbers for the kinds of material. */
const KINDS = { wall: 0, fence: 1, liquid: 2, sky: 3, skybox: 4 };
const CLEAR_AIR = { density: 0, colour: ZERO, skyShare: 0 };
const INDEX_BYTES = 4;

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
uniform mediump sampler2DArray layers, sides;
uniform sampler2D lightmap;
uniform int kind;
uniform bool lightOnly;
uniform float time, shift, opacity, gamma, fogDensity, skyFog;
uniform vec3 fogColour;
uniform vec4 brightness[64];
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

// Two sheets of cloud that drift over a flattened dome, the nearer twice as fast.
vec3 sky() {
  vec2 at = normalize(ray * vec3(1, 1, 3)).xy * 378.0;
  vec4 front = crisp((at + time * 16.0) / 128.0, 1.0);
  return crisp((at + time * 8.0) / 128.0, 0.0).rgb * (1.0 - front.a) + front.rgb;
}

// The side that the ray leaves by, and the place on it. common/src/level/skybox.rs has the same table.
vec3 skybox() {
  vec3 size = abs(ray), place;
  if (size.x >= max(size.y, size.z)) place = ray.x > 0.0 ? vec3(-ray.y, -ray.z, 0) : vec3(ray.y, -ray.z, 1);
  else if (size.y >= size.z) place = ray.y > 0.0 ? vec3(ray.x, -ray.z, 2) : vec3(-ray.x, -ray.z, 3);
  else place = ray.z > 0.0 ? vec3(-ray.y, ray.x, 4) : vec3(-ray.y, -ray.x, 5);
  return textureLod(sides, vec3(place.xy / max(size.x, max(size.y, size.z)) * 0.5 + 0.5, place.z), 0.0).rgb;
}

// The face's lightmaps lie side by side, one for each style. Half of full light leaves a texture as it is.
vec3 block(int number) {
  return textureLod(lightmap, luxel.xy + vec2(abs(luxel.z) * float(number), 0), 0.0).rgb;
}

vec3 light() {
  vec3 sum = vec3(0);
  for (int slot = 0; slot < 4; slot++) {
    if (weights[slot] > 0.0) sum += weights[slot] * block(slot);
  }
  // Past the fourth, each follows a block that holds its style. viewer/src/atlas/ lays them out.
  for (int number = 4; luxel.z < 0.0 && number < 28; number += 2) {
    int style = int(block(number).r * 255.0 + 0.5);
    if (style == 255) break;
    sum += brightness[style / 4][style % 4] * block(number + 1);
  }
  return sum;
}

void main() {
  vec3 shade;
  float fog = skyFog;
  if (kind == ${KINDS.skybox}) {
    shade = skybox();
  } else if (kind == ${KINDS.sky}) {
    shade = sky();
  } else {
    vec2 at = kind == ${KINDS.liquid} ? texel + sin(texel.yx * 6.2831853 + time) / 16.0 : texel;
    at.x -= shift;
    vec4 lit = crisp(at, 0.0), glow = crisp(at, 1.0);
    if (kind == ${KINDS.fence} && lit.a < 0.5) discard;
    shade = lightOnly ? light() : (lit.rgb * light() * 2.0 + glow.rgb) / lit.a;
    float thickness = fogDensity / gl_FragCoord.w;
    fog = 1.0 - exp(-thickness * thickness);
  }
  colour = vec4(pow(mix(min(shade, 1.0), fogColour, fog), vec3(gamma)), opacity);
}`;

/** @typedef {View & { projection: number[], time: number, gamma: number, lightOnly: boolean }} Frame */
/** @typedef {{ start: number, end: number }} Run A stretch of the index buffer. */

export class Surfaces {
  /** @type {WebGLTexture[]} */
  #textures;
  #indices = new Uint32Array();
  /** @type {(Run & { material: number })[]} */
  #batches = [];
  /** @type {{ bounds: Box, open: boolean, runs: Run[] }[]} */
  #doors = [];

  /**
   * @param {WebGL2RenderingContext} gl
   * @param {Level} level
   */
  constructor(gl, level) {
    this.gl = gl;
    this.level = level;
    this.shader = link(gl, VERTEX, FRAGMENT);
    this.vertices = gl.createBuffer();
    this.mesh = createMesh(gl, this.vertices);
    gl.activeTexture(gl.TEXTURE1);
    gl.bindTexture(gl.TEXTURE_2D, gl.createTexture());
    gl.activeTexture(gl.TEXTURE2);
    gl.bindTexture(gl.TEXTURE_2D_ARRAY, gl.createTexture());
    uploadSkybox(gl, level);
    gl.activeTexture(gl.TEXTURE0);
    this.#textures = uploadTextures(gl, level);
    this.load(level);
  }

  /**
   * Draws this level from now on.
   * @param {Level} level
   */
  load(level) {
    const { gl } = this;
    gl.activeTexture(gl.TEXTURE1);
    uploadLightmap(gl, level);
    gl.activeTexture(gl.TEXTURE2);
    if (level.skybox.buffer !== this.level.skybox.buffer) uploadSkybox(gl, level);
    gl.activeTexture(gl.TEXTURE0);
    if (!haveSameTextures(level, this.level)) {
      for (const texture of this.#textures) gl.deleteTexture(texture);
      this.#textures = uploadTextures(gl, level);
    }
    this.level = level;

    const { indices, batches, runsOfModel } = triangulate(level.faces);
    this.#indices = indices;
    // What can be seen through is drawn last.
    this.#batches = batches.sort((a, b) => level.materials[b.material].opacity - level.materials[a.material].opacity);
    this.#doors = level.entities.flatMap(({ door, bounds }) =>
      door && bounds ? [{ bounds, open: false, runs: runsOfModel.get(door) ?? [] }] : [],
    );
    gl.bindVertexArray(this.mesh);
    gl.bindBuffer(gl.ARRAY_BUFFER, this.vertices);
    gl.bufferData(gl.ARRAY_BUFFER, level.vertices, gl.STATIC_DRAW);
    gl.bufferData(gl.ELEMENT_ARRAY_BUFFER, indices, gl.DYNAMIC_DRAW);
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
    gl.uniform4fv(uniform("brightness"), level.styles.map((steps) => inTurn(steps, time * STYLE_STEPS_PER_SECOND)));
    gl.uniform1i(uniform("lightmap"), 1);
    gl.uniform1i(uniform("sides"), 2);
    gl.uniform1i(uniform("lightOnly"), Number(lightOnly));
    gl.uniform1f(uniform("time"), time);
    gl.uniform1f(uniform("gamma"), gamma);
    const fog = level.fog && !lightOnly ? level.fog : CLEAR_AIR;
    gl.uniform1f(uniform("fogDensity"), fog.density);
    gl.uniform3f(uniform("fogColour"), ...fog.colour);
    gl.uniform1f(uniform("skyFog"), fog.skyShare);
    for (const { material, start, end } of this.#batches) {
      const { frames, kind, opacity, flow } = level.materials[material];
      gl.bindTexture(gl.TEXTURE_2D_ARRAY, this.#textures[inTurn(frames, time * level.frameRate)]);
      gl.uniform1i(uniform("kind"), KINDS[kind === "sky" && level.skyboxSide > 0 ? "skybox" : kind]);
      gl.uniform1f(uniform("shift"), (time * flow) % 1);
      gl.uniform1f(uniform("opacity"), opacity);
      gl.depthMask(opacity === 1);
      gl.drawElements(gl.TRIANGLES, end - start, gl.UNSIGNED_INT, start * INDEX_BYTES);
    }
    gl.depthMask(true);
  }

  /**
   * An open door's triangles shrink to nothing, so that the batches stay whole.
   * @param {Vector} eye
   */
  #openDoors(eye) {
    for (const door of this.#doors) {
      const open = isDoorOpen(door.bounds, eye);
      if (door.open === open) continue;
      door.open = open;
      for (const { start, end } of door.runs) {
        const indices = door.open ? new Uint32Array(end - start) : this.#indices.subarray(start, end);
        this.gl.bufferSubData(this.gl.ELEMENT_ARRAY_BUFFER, start * INDEX_BYTES, indices);
      }
    }
  }
}

/** @type {(bounds: Box, eye: Vector) => boolean} */
export const isDoorOpen = (bounds, eye) => touches(bounds, eye, eye, DOOR_REACH);

/**
 * Fans out the faces, and finds the indices of each material (a batch) and of each model within one (a run).
 * @param {Face[]} faces
 */
function triangulate(faces) {
  const indices = new Uint32Array(faces.reduce((total, face) => total + 3 * (face.count - 2), 0));
  /** @type {(Run & { material: number })[]} */
  const batches = [];
  /** @type {Map<number, Run[]>} */
  const runsOfModel = new Map();
  let end = 0;
  for (const { first, count, material, model } of faces) {
    const start = end;
    for (let last = first + 2; last < first + count; last++) {
      indices[end++] = first;
      indices[end++] = last;
      indices[end++] = last - 1;
    }
    const batch = batches.at(-1);
    if (batch?.material === material) batch.end = end;
    else batches.push({ material, start, end });

    const runs = runsOfModel.get(model) ?? [];
    runsOfModel.set(model, runs);
    const run = runs.at(-1);
    if (run?.end === start) run.end = end;
    else runs.push({ start, end });
  }
  return { indices, batches, runsOfModel };
}

/**
 * @param {WebGL2RenderingContext} gl
 * @param {WebGLBuffer} vertices
 */
function createMesh(gl, vertices) {
  const mesh = gl.createVertexArray();
  const word = Float32Array.BYTES_PER_ELEMENT;
  const stride = VERTEX_WORDS * word;
  gl.bindVertexArray(mesh);
  gl.bindBuffer(gl.ARRAY_BUFFER, vertices);
  gl.bindBuffer(gl.ELEMENT_ARRAY_BUFFER, gl.createBuffer());
  gl.vertexAttribPointer(0, 3, gl.FLOAT, false, stride, 0);
  gl.vertexAttribPointer(1, 2, gl.FLOAT, false, stride, 3 * word);
  gl.vertexAttribPointer(2, 3, gl.FLOAT, false, stride, 5 * word);
  gl.vertexAttribIPointer(3, 4, gl.UNSIGNED_BYTE, stride, 8 * word);
  for (const attribute of [0, 1, 2, 3]) gl.enableVertexAttribArray(attribute);
  return mesh;
}

/** @type {(cycle: number[], turns: number) => number} */
export const inTurn = (cycle, turns) => cycle[Math.max(Math.floor(turns), 0) % cycle.length];
