// Starts the viewer and runs its frames.

/** @import { Level } from "#map" */
import { listen } from "#controls";
import { projection } from "#gl";
import { describeEntity, describeFloor, describeMotion, element, show } from "#hud";
import { loadMap } from "#map";
import { Overlays } from "#overlays";
import { Surfaces } from "#surfaces";
import { Viewer } from "#viewer";
import { leafAt } from "#world";

/** A slower frame than this slows the game, so that a hidden tab does not race to catch up. */
const LONGEST_FRAME = 0.25;
const GAMMAS = [0.8, 0.6, 1];
const LAYERS = /** @type {const} */ (["pvs", "hull", "entities"]);

class Page {
  shown = { lightmap: false, pvs: false, hull: false, entities: false };
  /** How often each of these keys has been pressed. */
  turns = { start: 0, hole: 0, gamma: 0 };

  /**
   * @param {WebGL2RenderingContext} gl
   * @param {Level} level
   */
  constructor(gl, level) {
    this.gl = gl;
    this.level = level;
    this.surfaces = new Surfaces(gl, level);
    this.overlays = new Overlays(gl, level);
    this.viewer = new Viewer(level);
    this.viewer.goTo(level.starts[0], false);
    this.viewer.follow(location.hash);
    // The offset keeps lines that lie on a face in front of it.
    [gl.DEPTH_TEST, gl.CULL_FACE, gl.BLEND, gl.POLYGON_OFFSET_FILL].forEach((feature) => gl.enable(feature));
    gl.polygonOffset(1, 2);
    gl.blendFunc(gl.SRC_ALPHA, gl.ONE_MINUS_SRC_ALPHA);
    gl.clearColor(0.1, 0.1, 0.12, 1);
  }

  /** @returns {Record<string, () => void>} */
  actions() {
    const { viewer, level, turns, shown } = this;
    const { starts, leakViews } = level;
    return {
      KeyF: () => (viewer.flying = !viewer.flying),
      KeyR: () => viewer.goTo(starts[++turns.start % starts.length], false),
      KeyN: () => leakViews.length > 0 && viewer.goTo(leakViews[turns.hole++ % leakViews.length], true),
      KeyB: () => turns.gamma++,
      KeyC: () => navigator.clipboard?.writeText(viewer.position).catch(() => position().select()),
      KeyH: () => element("help").toggleAttribute("hidden"),
      Digit1: () => (shown.lightmap = !shown.lightmap),
      Digit2: () => (shown.pvs = !shown.pvs),
      Digit3: () => (shown.hull = !shown.hull),
      Digit4: () => (shown.entities = !shown.entities),
    };
  }

  /** @param {number} time */
  draw(time) {
    const { gl, shown } = this;
    const { view } = this.viewer;
    const [width, height] = [innerWidth, innerHeight].map((side) => Math.max(Math.round(side * devicePixelRatio), 1));
    if (gl.canvas.width !== width || gl.canvas.height !== height) Object.assign(gl.canvas, { width, height });
    gl.viewport(0, 0, gl.drawingBufferWidth, gl.drawingBufferHeight);
    gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT);
    const [matrix, gamma] = [projection(view, width / height), GAMMAS[this.turns.gamma % GAMMAS.length]];
    this.surfaces.draw({ projection: matrix, eye: view.eye, time, gamma, lightOnly: shown.lightmap });
    if (shown.pvs) this.overlays.lookFrom(leafAt(this.level, view.eye));
    this.overlays.draw(matrix, [...LAYERS.filter((layer) => shown[layer]), "trail", "holes"]);
  }

  describe() {
    const { level, viewer, shown } = this;
    const { leaf, leafs, faces } = this.overlays.pvs;
    const holes = level.leakViews.length;
    const hole = this.turns.hole > 0 ? `This is hole ${((this.turns.hole - 1) % holes) + 1} of ${holes}. ` : "";
    if (position().value !== viewer.position) position().value = viewer.position;
    show("state", viewer.flying ? "Flying" : describeMotion(level, viewer.player));
    show("underfoot", viewer.player.onGround ? describeFloor(level, viewer.player.origin) : "");
    show("pvs", shown.pvs ? `Leaf ${leaf} sees ${leafs} of ${level.visleafs} leafs, ${faces} faces` : "");
    show("entity", shown.entities ? describeEntity(level.entities, viewer.view) : "");
    show("leak", holes > 0 ? `The map leaks. ${hole}N goes to the next hole.` : "");
    element("fly").classList.toggle("on", viewer.flying);
    for (const [name, on] of Object.entries(shown)) element(`show-${name}`).classList.toggle("on", on);
  }
}

const position = () => /** @type {HTMLInputElement} */ (element("position"));

/**
 * Keeps the position in the URL. Browsers limit how often that may change.
 * @param {Viewer} viewer
 */
function keepInUrl(viewer) {
  let written = viewer.fragment;
  addEventListener("hashchange", () => viewer.follow(location.hash));
  setInterval(() => {
    if (written !== viewer.fragment) history.replaceState(null, "", (written = viewer.fragment));
  }, 500);
}

async function start() {
  const canvas = /** @type {HTMLCanvasElement} */ (element("view"));
  const gl = canvas.getContext("webgl2", { alpha: false });
  if (!gl) throw new Error("this browser has no WebGL 2");
  canvas.addEventListener("webglcontextlost", () => show("title", "The graphics were reset; reload the page"));
  const level = await loadMap();
  const page = new Page(gl, level);
  const move = listen(canvas, page.viewer, page.actions());
  const message = level.entities[0]?.keys.message?.replaceAll("\\n", " ");
  document.title = message ? `${message} (${level.name})` : level.name;
  show("title", document.title);
  keepInUrl(page.viewer);

  let [last, described] = [0, -Infinity];
  requestAnimationFrame(function frame(milliseconds) {
    const time = milliseconds / 1000;
    move(Math.min(time - last, LONGEST_FRAME));
    last = time;
    page.draw(time);
    if (time - described > 0.1) {
      described = time;
      page.describe();
    }
    requestAnimationFrame(frame);
  });
}

start().catch((error) => {
  show("title", `The map cannot be shown: ${error.message}`);
  throw error;
});
