// Hands the map's pictures to the graphics card.

/** @import { Level, Picture } from "#map" */

const PALETTE_BYTES = 256 * 3;
const ANISOTROPY = 4;
const SKYBOX_SIDES = 6;
/** The palette indices that are seen through. */
const FENCE_HOLE = 255;
const SKY_HOLE = 0;

/**
 * Each picture as two layers: the part that takes light and the part that glows, or a sky's back and front.
 * @param {WebGL2RenderingContext} gl
 * @param {Level} level
 */
export function uploadTextures(gl, level) {
  const anisotropy = gl.getExtension("EXT_texture_filter_anisotropic");
  let end = 0;
  return level.pictures.map((picture, number) => {
    const [width, height] = picture.size;
    const start = end;
    end += width * height;
    const indices = level.pixels.subarray(start, end);
    const palette = level.palettes.subarray(number * PALETTE_BYTES, (number + 1) * PALETTE_BYTES);
    const split = picture.kind === "sky" && width % 2 === 0;
    const pixels = split ? skyLayers(indices, width, palette) : litLayers(indices, picture, palette, level.firstFullbright);
    const handle = gl.createTexture();
    const target = gl.TEXTURE_2D_ARRAY;
    gl.bindTexture(target, handle);
    gl.texImage3D(target, 0, gl.RGBA8, split ? width / 2 : width, height, 2, 0, gl.RGBA, gl.UNSIGNED_BYTE, pixels);
    gl.generateMipmap(target);
    gl.texParameteri(target, gl.TEXTURE_MIN_FILTER, gl.LINEAR_MIPMAP_LINEAR);
    if (anisotropy) gl.texParameterf(target, anisotropy.TEXTURE_MAX_ANISOTROPY_EXT, ANISOTROPY);
    return handle;
  });
}

/**
 * The images of a map of meshes.
 * @param {WebGL2RenderingContext} gl
 * @param {Level} level
 */
export function uploadImages(gl, { bitmaps }) {
  return bitmaps.map((bitmap) => {
    const handle = gl.createTexture();
    gl.bindTexture(gl.TEXTURE_2D, handle);
    gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA8, gl.RGBA, gl.UNSIGNED_BYTE, bitmap);
    gl.generateMipmap(gl.TEXTURE_2D);
    return handle;
  });
}

/**
 * Whether `uploadTextures` would make the same of two levels.
 * @param {Level} one
 * @param {Level} other
 */
export const haveSameTextures = (one, other) =>
  one.pixels.buffer === other.pixels.buffer &&
  one.palettes.buffer === other.palettes.buffer &&
  one.firstFullbright === other.firstFullbright &&
  JSON.stringify(one.pictures) === JSON.stringify(other.pictures);

/**
 * Fills the texture that is bound.
 * @param {WebGL2RenderingContext} gl
 * @param {Level} level
 */
export function uploadLightmap(gl, { lightmap, lightmapSize: [width, height] }) {
  if (Math.max(width, height) > gl.getParameter(gl.MAX_TEXTURE_SIZE)) {
    throw new Error(`this graphics card cannot hold a lightmap of ${width} x ${height}`);
  }
  gl.pixelStorei(gl.UNPACK_ALIGNMENT, 1);
  gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGB8, width, height, 0, gl.RGB, gl.UNSIGNED_BYTE, lightmap);
  gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, gl.LINEAR);
}

/**
 * Fills the texture that is bound, with a layer for each side. A level without a skybox gets a black one.
 * @param {WebGL2RenderingContext} gl
 * @param {Level} level
 */
export function uploadSkybox(gl, { skybox, skyboxSide }) {
  const [target, side] = [gl.TEXTURE_2D_ARRAY, Math.max(skyboxSide, 1)];
  gl.pixelStorei(gl.UNPACK_ALIGNMENT, 1);
  gl.texImage3D(target, 0, gl.RGB8, side, side, SKYBOX_SIDES, 0, gl.RGB, gl.UNSIGNED_BYTE, skyboxSide > 0 ? skybox : null);
  gl.texParameteri(target, gl.TEXTURE_MIN_FILTER, gl.LINEAR);
  for (const way of [gl.TEXTURE_WRAP_S, gl.TEXTURE_WRAP_T]) gl.texParameteri(target, way, gl.CLAMP_TO_EDGE);
}

/** @type {(indices: Uint8Array, picture: Picture, palette: Uint8Array, firstFullbright: number) => Uint8Array} */
const litLayers = (indices, { kind }, palette, firstFullbright) => {
  const pixels = new Uint8Array(indices.length * 8);
  indices.forEach((index, at) => {
    if (kind === "fence" && index === FENCE_HOLE) return;
    paint(pixels, index < firstFullbright ? at : indices.length + at, palette, index);
    // Where it glows, the first layer is black but no hole.
    pixels[at * 4 + 3] = 255;
  });
  return pixels;
};

/** @type {(indices: Uint8Array, width: number, palette: Uint8Array) => Uint8Array} */
const skyLayers = (indices, width, palette) => {
  const pixels = new Uint8Array(indices.length * 4);
  const half = width / 2;
  indices.forEach((index, at) => {
    const place = Math.floor(at / width) * half + (at % half);
    if (at % width >= half) paint(pixels, place, palette, index);
    else if (index !== SKY_HOLE) paint(pixels, indices.length / 2 + place, palette, index);
  });
  return pixels;
};

/** @type {(pixels: Uint8Array, at: number, palette: Uint8Array, index: number) => void} */
const paint = (pixels, at, palette, index) => {
  for (let channel = 0; channel < 3; channel++) pixels[at * 4 + channel] = palette[index * 3 + channel];
  pixels[at * 4 + 3] = 255;
};
