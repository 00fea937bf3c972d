// What the page shows, and what each key does to that.

/** @import { LeakFinding, Level } from "#map" */
/** @import { Layer } from "#overlays" */
/** @import { Pvs } from "#pvs" */
import { describeEntity, describeFloor, describeLeak, describeMotion, describePvs } from "#describe";
import { projection } from "#gl";
import { copyPosition, element, notify, show, showPosition, showTitle, toggleKeys } from "#hud";
import { Meshes } from "#meshes";
import { Overlays } from "#overlays";
import { pvsOf } from "#pvs";
import { Surfaces } from "#surfaces";
import { Viewer } from "#viewer";
import { leafAt } from "#world";

/** From the darkest to the brightest, as an engine's `gamma`. */
const GAMMAS = [1, 0.8, 0.6];
const OPTIONAL_LAYERS = /** @type {const} */ (["pvs", "hull", "entities"]);
const STANDING_LAYERS = /** @type {const} */ (["changed", "chosen", "rays", "trail", "holes", "culprits"]);

/** @param {Level} level */
const painterOf = (level) => (level.recipes.length > 0 ? Meshes : Surfaces);

export class Page {
  #shown = { lightmap: false, pvs: false, hull: false, entities: false };
  /** Places in `level.starts`, in the findings that have a view, and in `GAMMAS`. */
  #start = 0;
  #finding = -1;
  #brightness = 1;
  /** @type {LeakFinding | undefined} The one that N took the visitor to, until they are taken elsewhere. */
  #visited;
  /** The leaf whose PVS was last looked up. */
  #leaf = -1;
  /** @type {Pvs | undefined} */
  #pvs;
  /** What the last frame was drawn from, while time stands still. */
  #drawn = "";
  /** Whether time stands still. A picture that has not changed is then not drawn again. */
  still = false;
  /** Whether textures are left out, whatever key 1 says. */
  lightOnly = false;

  /**
   * @param {WebGL2RenderingContext} gl
   * @param {Level} level
   */
  constructor(gl, level) {
    this.gl = gl;
    this.level = level;
    this.surfaces = new (painterOf(level))(gl, level);
    this.overlays = new Overlays(gl, level);
    this.viewer = new Viewer(level, notify);
    this.viewer.goTo(level.starts[0], false);
    for (const feature of [gl.DEPTH_TEST, gl.CULL_FACE, gl.BLEND, gl.POLYGON_OFFSET_FILL]) gl.enable(feature);
    // The offset keeps lines that lie on a face in front of it.
    gl.polygonOffset(1, 2);
    gl.blendFunc(gl.SRC_ALPHA, gl.ONE_MINUS_SRC_ALPHA);
    gl.clearColor(0.1, 0.1, 0.12, 1);
  }

  /**
   * Shows another level from the same place.
   * @param {Level} level
   */
  load(level) {
    const Painter = painterOf(level);
    if (!(this.surfaces instanceof Painter)) this.surfaces = new Painter(this.gl, level);
    for (const part of [this.surfaces, this.overlays, this.viewer]) part.load(level);
    if (level.leak !== this.level.leak) this.#visited = undefined;
    this.level = level;
    this.#leaf = -1;
    this.#drawn = "";
  }

  /**
   * Sets the lines of one layer.
   * @param {Layer} layer
   * @param {Float32Array} points
   */
  mark(layer, points) {
    this.overlays.fill(layer, points);
    this.#drawn = "";
  }

  /** @returns {Record<string, () => void>} */
  actions() {
    const shown = this.#shown;
    return {
      KeyF: () => this.viewer.toggleFlight(),
      KeyR: () => this.#nextStart(),
      KeyN: () => this.#nextFinding(),
      KeyB: () => this.#nextBrightness(),
      KeyC: () => copyPosition(this.viewer.position),
      KeyH: toggleKeys,
      Digit1: () => (shown.lightmap = !shown.lightmap),
      Digit2: () => (shown.pvs = !shown.pvs),
      Digit3: () => (shown.hull = !shown.hull),
      Digit4: () => (shown.entities = !shown.entities),
    };
  }

  /**
   * Goes where the end of a URL says.
   * @param {string} fragment
   */
  follow(fragment) {
    this.#visited = undefined;
    this.viewer.follow(fragment);
  }

  #nextStart() {
    const { starts } = this.level;
    this.#start = (this.#start + 1) % starts.length;
    this.#visited = undefined;
    this.viewer.goTo(starts[this.#start], false);
    notify(`Start ${this.#start + 1} of ${starts.length}`);
  }

  #nextFinding() {
    const findings = this.level.leak.filter(({ view }) => view);
    if (findings.length === 0) {
      notify("No leak was reported for this map");
      return;
    }
    this.#finding = (this.#finding + 1) % findings.length;
    this.#visited = findings[this.#finding];
    if (this.#visited.view) this.viewer.goTo(this.#visited.view, true);
  }

  #nextBrightness() {
    this.#brightness = (this.#brightness + 1) % GAMMAS.length;
    notify(`Brightness ${this.#brightness + 1} of ${GAMMAS.length} (gamma ${GAMMAS[this.#brightness]})`);
  }

  #lookUpPvs() {
    const leaf = leafAt(this.level, this.viewer.view.eye);
    if (leaf === this.#leaf) return;
    this.#leaf = leaf;
    this.#pvs = pvsOf(this.level, leaf);
    this.overlays.outlinePvs(this.#pvs?.faces ?? new Set());
  }

  /** @param {number} clock */
  draw(clock) {
    const { gl, level } = this;
    const { view } = this.viewer;
    const shown = this.#shown;
    const [width, height] = [innerWidth, innerHeight].map((side) => Math.max(Math.round(side * devicePixelRatio), 1));
    const subject = this.still ? JSON.stringify([view, width, height, shown, this.#brightness]) : "";
    if (this.still && subject === this.#drawn) return;
    this.#drawn = subject;

    if (gl.canvas.width !== width || gl.canvas.height !== height) Object.assign(gl.canvas, { width, height });
    gl.viewport(0, 0, gl.drawingBufferWidth, gl.drawingBufferHeight);
    gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT);
    const matrix = projection(view, width / height);
    const gamma = GAMMAS[this.#brightness];
    // The shading of a map without light is ours, and must not pass for its lightmap.
    const lightOnly = (shown.lightmap || this.lightOnly) && level.lit;
    this.surfaces.draw({ ...view, projection: matrix, time: this.still ? 0 : clock, gamma, lightOnly });
    if (shown.pvs) this.#lookUpPvs();
    this.overlays.draw(matrix, [...OPTIONAL_LAYERS.filter((layer) => shown[layer]), ...STANDING_LAYERS]);
  }

  /** Brings the status panel and the buttons up to date. */
  describe() {
    const { level, viewer } = this;
    const shown = this.#shown;
    showTitle(level);
    showPosition(viewer.position);
    show("state", describeMotion(viewer));
    show("underfoot", viewer.player.onGround ? describeFloor(level, viewer.player.origin) : "");
    show("light", shown.lightmap && !level.lit ? "This map has no light, so there is no lightmap to show" : "");
    show("pvs", shown.pvs ? describePvs(level, this.#leaf, this.#pvs) : "");
    show("entity", shown.entities ? describeEntity(level.entities, viewer.view) : "");
    show("leak", describeLeak(level.leak, this.#visited));
    element("fly").ariaPressed = String(viewer.flying);
    for (const [name, on] of Object.entries(shown)) element(`show-${name}`).ariaPressed = String(on);
  }
}
