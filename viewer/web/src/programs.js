// Compiles a pass of a Quake III shader to a GL program. The twin of render/src/meshes/.
// A pass only chooses among the lines below. Its numbers are uniforms, so no part of a map becomes code.

/** @import { Deform, Pass, Recipe } from "#passes" */
import { link } from "#gl";

const SHARED = `
uniform vec3 eye;
uniform mat3x2 tcMods[4];
float sine(float turns) { return sin(6.2831853 * fract(turns)); }`;

const SHAPES = {
  sin: "sine(turns)",
  triangle: "1.0 - 4.0 * abs(fract(turns + 0.25) - 0.5)",
  square: "fract(turns) < 0.5 ? 1.0 : -1.0",
  sawtooth: "fract(turns)",
  inverseSawtooth: "1.0 - fract(turns)",
  noise: "sine(turns)",
};

/** Each moves `place` or turns `facing`, by the numbers in `deform`. */
const DEFORMS = {
  wave: "place += facing * (deform.x + deform.y * height);",
  move: "place += deform.xyz * deform.w;",
  bulge: "place += facing * deform.y * sin(textureAt.x * deform.x + deform.z);",
  normal: `vec3 turns = place.yzx * 0.23 + place.zxy * 0.37 + deform.y;
    facing = normalize(facing + 0.5 * deform.x * vec3(sine(turns.x), sine(turns.y), sine(turns.z)));`,
  autosprite: "place += toPivot + normal.x * left + normal.y * cross(ahead, left);",
  autosprite2: "place += toPivot + normalize(cross(normal, ahead)) * length(normal);",
};

const TC_GENS = {
  texture: "textureAt",
  lightmap: "lightmapAt",
  environment: "0.5 + reflect(normalize(place - eye), facing).yz * vec2(0.5, -0.5)",
  vector: "place * axes",
};

const AFFINE = "at = tcMod * vec3(at, 1);";
const TURBULENCE = `vec2 turns = vec2(place.x + place.z, place.y) / 1024.0 + tcMod[0].y;
  at += tcMod[0].x * vec2(sine(turns.x), sine(turns.y));`;

/** From the numbers in `given` and the vertex's `own`. */
const TINTS = {
  const: "given",
  wave: "given",
  vertex: "own",
  oneMinusVertex: "1.0 - own",
  portal: "vec3(distance(place, eye) / given.x)",
  lightingSpecular: `vec3(pow(max(dot(reflect(normalize(place - vec3(-960, 1980, 96)), facing), normalize(eye - place)), 0.0), 4.0))`,
};

/** common/src/level/skybox.rs has the same table. The sides lie one below another. */
const ON_BOX = `
  vec3 size = abs(ray), side;
  if (size.x >= max(size.y, size.z)) side = ray.x > 0.0 ? vec3(-ray.y, -ray.z, 0) : vec3(ray.y, -ray.z, 1);
  else if (size.y >= size.z) side = ray.y > 0.0 ? vec3(ray.x, -ray.z, 2) : vec3(-ray.x, -ray.z, 3);
  else side = ray.z > 0.0 ? vec3(-ray.y, ray.x, 4) : vec3(-ray.y, -ray.x, 5);
  at = within(side.xy / max(size.x, max(size.y, size.z)) * 0.5 + 0.5, vec4(0, side.z / 6.0, 1, 1.0 / 6.0));`;

/** The clouds lie on a sphere around a world of radius 4096, on top of which the eye stands. */
const ON_CLOUDS = `
  vec3 way = normalize(ray), place = way * 1024.0;
  if (-way.z > max(abs(way.x), abs(way.y))) discard;
  float rise = way.z * 4096.0, radius = 4096.0 + cloudHeight;
  at = acos(way.xy * (sqrt(rise * rise + radius * radius - 4096.0 * 4096.0) - rise) / radius);`;

const ALPHA_TESTS = { gt0: "colour.a > 0.0", lt128: "colour.a < 0.5", ge128: "colour.a >= 0.5" };

const FOGGINGS = {
  none: "",
  colour: "colour.rgb *= 1.0 - fog();",
  alpha: "colour.a *= 1.0 - fog();",
  both: "colour *= 1.0 - fog();",
  veil: "colour.a *= fog();",
};

/** @type {(deform: Deform, index: number) => string} */
function deformCode(deform, index) {
  const wave = "float turns = deform.z + (place.x + place.y + place.z) * deform.w, height =";
  const height = deform.kind === "wave" ? `${wave} ${SHAPES[deform.wave.shape]};` : "";
  return `{ vec4 deform = deforms[${index}]; ${height} ${DEFORMS[deform.kind]} }`;
}

/** @type {(pass: Pass) => string} */
const tcModCode = ({ tcMods }) =>
  tcMods.map(({ kind }, index) => `{ mat3x2 tcMod = tcMods[${index}]; ${kind === "turb" ? TURBULENCE : AFFINE} }`).join("\n");

/**
 * At a smoothed edge, a pixel's middle may lie outside its triangle. `centroid` keeps a value inside, but spoils
 * the choice of a mip level.
 * @type {(pass: Pass, way: "in" | "out") => string}
 */
const varyings = ({ tcGen, dome }, way) => `
${tcGen.kind === "lightmap" ? "centroid" : ""} ${way} vec2 mapped;
${dome ? "" : "centroid"} ${way} vec3 ray;
centroid ${way} vec4 tint;
flat ${way} vec4 tile;`;

/** @type {(recipe: Recipe, pass: Pass) => string} */
const vertexCode = (recipe, pass) => `${SHARED}
layout(location = 0) in vec3 position;
layout(location = 1) in vec2 textureAt;
layout(location = 2) in vec2 lightmapAt;
layout(location = 3) in vec3 normal;
layout(location = 4) in vec3 toPivot;
layout(location = 5) in vec4 page;
layout(location = 6) in vec4 light;
uniform mat4 projection;
uniform vec3 ahead, left, givenColour, givenAlpha;
uniform vec4 deforms[3];
uniform mat2x3 axes;
// Passes meet at equal depth, so all programs must round it alike.
invariant gl_Position;
${varyings(pass, "out")}

void main() {
  vec3 place = position, facing = ${recipe.deforms.some(({ kind }) => kind.startsWith("autosprite")) ? "-ahead" : "normal"};
  ${recipe.deforms.map(deformCode).join("\n")}
  vec2 at = ${TC_GENS[pass.tcGen.kind]};
  ${tcModCode(pass)}
  { vec3 given = givenColour, own = light.rgb; tint.rgb = ${TINTS[pass.rgbGen.kind]}; }
  { vec3 given = givenAlpha, own = light.aaa; tint.a = (${TINTS[pass.alphaGen.kind]}).x; }
  tint = clamp(tint, 0.0, 1.0);
  mapped = at;
  ray = place - eye;
  tile = page;
  gl_Position = projection * vec4(place, 1);
}`;

/**
 * @param {Recipe} recipe
 * @param {Pass} pass
 */
function fragmentCode({ hasMipmaps }, pass) {
  const { map, frames, dome, alphaTest, fogging } = pass;
  let texel = frames.length > 0 ? "texture(picture, at)" : "vec4(1)";
  if (map.kind === "lightmap") texel = "textureLod(picture, within(at, tile), 0.0)";
  else if (dome?.kind === "box" || (frames.length > 0 && !hasMipmaps)) texel = "textureLod(picture, at, 0.0)";
  return `${SHARED}
uniform sampler2D picture;
uniform float cloudHeight, fogDepth;
uniform vec4 fogSurface;
${varyings(pass, "in")}
out vec4 colour;

// A place on one tile of the picture, where the filter takes nothing from the next.
vec2 within(vec2 at, vec4 area) {
  vec2 margin = 0.5 / vec2(textureSize(picture, 0));
  return area.xy + clamp(at * area.zw, margin, area.zw - margin);
}

// It goes by the part of the line of sight that lies below the fog's surface.
float fog() {
  float eyeBelow = fogSurface.w - dot(fogSurface.xyz, eye), below = eyeBelow - dot(fogSurface.xyz, ray);
  float share = below < -1.0 ? 0.0 : eyeBelow >= 0.0 ? 1.0 : max(below, 0.0) / (max(below, 0.0) - eyeBelow);
  return sqrt(min(share / gl_FragCoord.w / fogDepth, 1.0));
}

void main() {
  vec2 at = mapped;
  ${dome?.kind === "box" ? ON_BOX : ""}
  ${dome?.kind === "clouds" ? ON_CLOUDS + tcModCode(pass) : ""}
  colour = tint * ${texel};
  ${FOGGINGS[fogging]}
  ${alphaTest ? `if (!(${ALPHA_TESTS[alphaTest]})) discard;` : ""}
}`;
}

/** @typedef {ReturnType<typeof link>} Program */

/** Passes that differ only in their numbers share a program. */
export class Programs {
  /** @type {Map<string, Program>} */
  #byCode = new Map();
  /** @type {WeakMap<Pass, Program>} */
  #byPass = new WeakMap();

  /** @param {WebGL2RenderingContext} gl */
  constructor(gl) {
    this.gl = gl;
  }

  /**
   * @param {Recipe} recipe
   * @param {Pass} pass
   */
  of(recipe, pass) {
    const known = this.#byPass.get(pass);
    if (known) return known;
    const [vertex, fragment] = [vertexCode(recipe, pass), fragmentCode(recipe, pass)];
    const program = this.#byCode.get(vertex + fragment) ?? link(this.gl, vertex, fragment);
    this.#byCode.set(vertex + fragment, program);
    this.#byPass.set(pass, program);
    return program;
  }
}
