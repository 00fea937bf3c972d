// Draws a Quake III map: what the PVS holds, in the order of its shaders' sorts, with one call for each pass.

/** @import { Level } from "#map" */
/** @import { Pass, Recipe } from "#passes" */
/** @import { Frame } from "#surfaces" */
/** @import { Vector } from "#vector" */
import { Gamma } from "#gamma";
import { VERTEX_WORDS } from "#map";
import { deformAt, tcModAt, tintAt } from "#passes";
import { Programs } from "#programs";
import { pvsOf } from "#pvs";
import { leafsTouched } from "#solids";
import { inTurn, isDoorOpen } from "#surfaces";
import { uploadImages, uploadLightmap } from "#textures";
import { ZERO, direction } from "#vector";
import { leafAt } from "#world";

const WORD_BYTES = 4;
/** The words of a vertex in `level.shading`: normal, the way to its pivot, its page's part of the lightmap, colour. */
const SHADING_WORDS = 11;

/** @typedef {{ recipe: Recipe, start: number, end: number }} Batch A stretch of the index buffer. */

export class Meshes {
  /** @type {WebGLTexture[]} */
  #images = [];
  /** @type {Batch[]} */
  #batches = [];
  /** The cluster and the open doors that the batches were chosen for. */
  #chosenFor = "";

  /**
   * @param {WebGL2RenderingContext} gl
   * @param {Level} level
   */
  constructor(gl, level) {
    this.gl = gl;
    this.level = level;
    this.programs = new Programs(gl);
    this.gamma = new Gamma(gl);
    this.lightmap = gl.createTexture();
    this.buffers = [gl.createBuffer(), gl.createBuffer()];
    this.mesh = createMesh(gl, this.buffers);
    this.samplers = [gl.REPEAT, gl.CLAMP_TO_EDGE].map((wrap) => createSampler(gl, wrap));
    this.#images = uploadImages(gl, level);
    this.load(level);
  }

  /**
   * Draws this level from now on.
   * @param {Level} level
   */
  load(level) {
    const { gl } = this;
    if (level.bitmaps !== this.level.bitmaps) {
      for (const image of this.#images) gl.deleteTexture(image);
      this.#images = uploadImages(gl, level);
    }
    gl.bindTexture(gl.TEXTURE_2D, this.lightmap);
    uploadLightmap(gl, level);
    for (const [at, data] of [level.vertices, level.shading].entries()) {
      gl.bindBuffer(gl.ARRAY_BUFFER, this.buffers[at]);
      gl.bufferData(gl.ARRAY_BUFFER, data, gl.STATIC_DRAW);
    }
    this.level = level;
    this.#chosenFor = "";
  }

  /** @param {Frame} frame */
  draw(frame) {
    const { gl } = this;
    gl.bindVertexArray(this.mesh);
    this.#choose(frame.eye);
    for (const batch of this.#batches.filter(({ recipe }) => recipe.isSky)) this.#drawBatch(batch, frame);
    // The sky is a backdrop, and hides nothing.
    gl.depthMask(true);
    gl.clear(gl.DEPTH_BUFFER_BIT);
    for (const batch of this.#batches.filter(({ recipe }) => !recipe.isSky)) this.#drawBatch(batch, frame);

    gl.depthMask(true);
    gl.cullFace(gl.BACK);
    gl.bindSampler(0, null);
    gl.blendFunc(gl.SRC_ALPHA, gl.ONE_MINUS_SRC_ALPHA);
    this.gamma.apply(frame.gamma);
  }

  /**
   * Fills the index buffer with the faces that may be seen from a place.
   * @param {Vector} eye
   */
  #choose(eye) {
    const { gl, level } = this;
    const leaf = leafAt(level, eye);
    const open = level.entities.filter(({ door, bounds }) => door && bounds && isDoorOpen(bounds, eye)).map(({ door }) => door);
    const subject = `${level.leafs[leaf].row} ${open}`;
    if (subject === this.#chosenFor) return;
    this.#chosenFor = subject;

    const pvs = pvsOf(level, leaf);
    const models = new Set();
    for (const { keys, bounds, door } of level.entities) {
      if (!keys.model?.startsWith("*") || !bounds || open.includes(door)) continue;
      const leafs = leafsTouched(level, bounds, level.root, ZERO, ZERO);
      if (!pvs || leafs.some((leaf) => pvs.clusters.has(level.leafs[leaf].cluster))) models.add(Number(keys.model.slice(1)));
    }

    const indices = new Uint32Array(level.triangles.length);
    let end = 0;
    this.#batches = [];
    for (const { material, model, number, triangles = [] } of level.faces) {
      if (model === 0 ? pvs && !pvs.faces.has(number) : !models.has(model)) continue;
      const [recipe, batch, start] = [level.recipes[material], this.#batches.at(-1), end];
      indices.set(triangles, start);
      end += triangles.length;
      if (batch?.recipe === recipe) batch.end = end;
      else this.#batches.push({ recipe, start, end });
    }
    this.#batches.sort((a, b) => a.recipe.sort - b.recipe.sort);
    gl.bufferData(gl.ELEMENT_ARRAY_BUFFER, indices.subarray(0, end), gl.DYNAMIC_DRAW);
  }

  /**
   * @param {Batch} batch
   * @param {Frame} frame
   */
  #drawBatch({ recipe, start, end }, frame) {
    const { gl } = this;
    if (recipe.cull === "twoSided") gl.disable(gl.CULL_FACE);
    // These triangles are clockwise from their front, which GL calls their back.
    gl.cullFace(recipe.cull === "frontSided" ? gl.FRONT : gl.BACK);
    for (const pass of frame.lightOnly ? recipe.lightPasses : recipe.passes) {
      // The page pushes faces back, behind its lines. A decal stays, and so does a fog's surface, to reach its walls.
      const stays = recipe.isDecal || (pass.fogging === "veil" && !pass.depthEqual);
      gl.polygonOffset(stays ? 0 : 1, stays ? 0 : 2);
      this.#setUniforms(recipe, pass, frame);
      this.#bindSource(pass, frame.time);
      const [own, other] = pass.blend ?? ["ONE", "ZERO"];
      gl.blendFunc(gl[own], gl[other]);
      gl.depthMask(pass.depthWrite);
      gl.depthFunc(pass.depthEqual ? gl.EQUAL : gl.LEQUAL);
      gl.drawElements(gl.TRIANGLES, end - start, gl.UNSIGNED_INT, start * WORD_BYTES);
    }
    gl.enable(gl.CULL_FACE);
  }

  /**
   * @param {Recipe} recipe
   * @param {Pass} pass
   * @param {Frame} frame
   */
  #setUniforms(recipe, pass, { projection, eye, pitch, yaw, time }) {
    const { gl } = this;
    const { program, uniform } = this.programs.of(recipe, pass);
    const { tcGen, tcMods, dome } = pass;
    gl.useProgram(program);
    gl.uniformMatrix4fv(uniform("projection"), true, projection);
    gl.uniform3f(uniform("eye"), ...eye);
    gl.uniform3f(uniform("givenColour"), ...tintAt(pass.rgbGen, time));
    gl.uniform3f(uniform("givenAlpha"), ...tintAt(pass.alphaGen, time));
    if (tcMods.length > 0) gl.uniformMatrix3x2fv(uniform("tcMods"), false, tcMods.flatMap((change) => tcModAt(change, time)));
    if (tcGen.kind === "vector") gl.uniformMatrix2x3fv(uniform("axes"), false, tcGen.axes.flat());
    if (dome?.kind === "clouds") gl.uniform1f(uniform("cloudHeight"), dome.height);
    if (recipe.deforms.length > 0) {
      gl.uniform4fv(uniform("deforms"), recipe.deforms.flatMap((deform) => deformAt(deform, time)));
      gl.uniform3f(uniform("ahead"), ...direction(yaw, -pitch));
      gl.uniform3f(uniform("left"), ...direction(yaw + 90, 0));
    }
    if (recipe.fog) {
      gl.uniform1f(uniform("fogDepth"), recipe.fog.depth);
      gl.uniform4fv(uniform("fogSurface"), recipe.fog.surface);
    }
  }

  /**
   * @param {Pass} pass
   * @param {number} time
   */
  #bindSource({ map, frames, clamp }, time) {
    const { gl } = this;
    const isImage = frames.length > 0;
    const turns = map.kind === "animation" ? time * map.frequency : 0;
    gl.bindTexture(gl.TEXTURE_2D, isImage ? this.#images[inTurn(frames, turns)] : this.lightmap);
    gl.bindSampler(0, isImage ? this.samplers[Number(clamp)] : null);
  }
}

/**
 * @param {WebGL2RenderingContext} gl
 * @param {WebGLBuffer[]} buffers
 */
function createMesh(gl, [vertices, shading]) {
  const mesh = gl.createVertexArray();
  gl.bindVertexArray(mesh);
  gl.bindBuffer(gl.ELEMENT_ARRAY_BUFFER, gl.createBuffer());
  /** @type {(location: number, count: number, stride: number, word: number, type?: number) => void} */
  const point = (location, count, stride, word, type = gl.FLOAT) => {
    gl.vertexAttribPointer(location, count, type, type !== gl.FLOAT, stride * WORD_BYTES, word * WORD_BYTES);
    gl.enableVertexAttribArray(location);
  };
  gl.bindBuffer(gl.ARRAY_BUFFER, vertices);
  point(0, 3, VERTEX_WORDS, 0);
  point(1, 2, VERTEX_WORDS, 3);
  point(2, 2, VERTEX_WORDS, 5);
  gl.bindBuffer(gl.ARRAY_BUFFER, shading);
  point(3, 3, SHADING_WORDS, 0);
  point(4, 3, SHADING_WORDS, 3);
  point(5, 4, SHADING_WORDS, 6);
  point(6, 4, SHADING_WORDS, 10, gl.UNSIGNED_BYTE);
  return mesh;
}

/**
 * @param {WebGL2RenderingContext} gl
 * @param {number} wrap
 */
function createSampler(gl, wrap) {
  const sampler = gl.createSampler();
  gl.samplerParameteri(sampler, gl.TEXTURE_MIN_FILTER, gl.LINEAR_MIPMAP_LINEAR);
  for (const way of [gl.TEXTURE_WRAP_S, gl.TEXTURE_WRAP_T]) gl.samplerParameteri(sampler, way, wrap);
  return sampler;
}
