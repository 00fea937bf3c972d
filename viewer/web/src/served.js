// The page that `brushwork serve` sends, which follows a map as it is saved.

/** @import { LiveState, Loaded, Notice } from "#feed" */
/** @import { Vector } from "#vector" */
import { Controls, lockMouse } from "#controls";
import { ask, follow, load } from "#feed";
import { wayThrough } from "#gl";
import { element, notify, show } from "#hud";
import { canvas, createPage, giveUp, run } from "#main";
import { boxEdges } from "#overlays";
import { showLost, showReport } from "#report";
import { Spot } from "#spot";
import { Switches } from "#switches";

/** Keeps the page on the build and the view that the mapper chose. */
class LivePage {
  #bounce = false;
  #before = false;
  #switches = new Switches(() => this.#present());
  /** Counts the loads, so that a slow one cannot undo a later one. */
  #loads = 0;

  /**
   * @param {LiveState} state
   * @param {Loaded} loaded
   */
  constructor(state, loaded) {
    this.state = state;
    this.loaded = loaded;
    const page = createPage(loaded.level);
    this.page = page;
    this.spot = new Spot(page, (place) => this.#goTo(place));
    page.viewer.goTo(loaded.level.starts[0], true);
    this.#present();
    const actions = {
      ...page.actions(),
      Digit5: () => this.#toggleBounce(),
      Digit6: () => this.#toggleBefore(),
      KeyP: () => this.#toggleTime(),
      KeyM: () => lockMouse(canvas),
      Escape: () => this.spot.close(),
    };
    run(page, new Controls(canvas, page.viewer, actions, ({ x, y }) => this.#inspect(x, y)));
  }

  /** @param {LiveState} state */
  async take(state) {
    // The mapper saves in order to see the result.
    if (state.build !== this.state.build) this.#before = false;
    this.state = state;
    await this.#load();
  }

  /** @param {Notice} notice */
  visit(notice) {
    this.spot.close();
    this.page.mark("chosen", boxEdges([notice]));
    if (notice.place) this.#goTo(notice.place);
  }

  async #load() {
    const loads = ++this.#loads;
    const wanted = this.#before ? this.state.before : this.state.now;
    const lacksBounce = this.#bounce && wanted?.parts.bounce && !this.loaded.bounce;
    if (wanted && (wanted.id !== this.loaded.id || lacksBounce)) {
      const loaded = await load(wanted, this.#bounce);
      if (!loaded || loads !== this.#loads) return;
      this.loaded = loaded;
      this.#present();
      // The picture comes first.
      requestAnimationFrame(() => setTimeout(() => this.spot.update(this.loaded)));
    }
    this.#describe();
  }

  #present() {
    const { level, bounce } = this.loaded;
    const lightmap = this.#bounce ? (bounce ?? new Uint8Array(level.lightmap.length)) : level.lightmap;
    this.page.lightOnly = this.#bounce;
    this.page.load({ ...level, lightmap: level.lit ? lightmap : level.lightmap, styles: this.#switches.apply(level) });
    this.#describe();
  }

  #describe() {
    const lines = [];
    if (this.#before) lines.push("Before the last save");
    if (this.#bounce) lines.push(this.loaded.bounce ? "Bounced light alone" : "This map has no bounced light");
    show("viewing", lines.join("\n"));
    element("show-bounce").ariaPressed = String(this.#bounce);
    element("show-before").ariaPressed = String(this.#before);
    const changed = this.#before ? [] : this.state.notices.filter(({ kind }) => kind === "leak");
    this.page.mark("changed", boxEdges(changed));
  }

  async #toggleBounce() {
    this.#bounce = !this.#bounce;
    await this.#load();
    this.#present();
  }

  #toggleBefore() {
    if (!this.state.before) return notify("No save has changed the map yet");
    this.#before = !this.#before;
    this.#load();
  }

  #toggleTime() {
    this.page.still = !this.page.still;
    element("still").ariaPressed = String(this.page.still);
  }

  /**
   * @param {number} x
   * @param {number} y
   */
  #inspect(x, y) {
    const { view } = this.page.viewer;
    this.spot.choose(this.loaded, view.eye, wayThrough(view, x, y));
  }

  /** @param {Vector} place */
  #goTo(place) {
    ask(`/view?map=${this.loaded.id}&at=${place}`)
      .then(async (response) => this.page.viewer.goTo(await response.json(), true))
      .catch((error) => notify(error.message));
  }
}

/** @type {LivePage | undefined} There is none until a build has given a map. */
let live;
/** @type {string | undefined} */
let site;

/** @param {LiveState} state */
async function take(state) {
  site ??= state.site;
  // Another map or program has the address now.
  if (site !== state.site) return location.replace("/");
  if (live) {
    await live.take(state);
  } else {
    const loaded = state.now && (await load(state.now, false));
    if (loaded) live = new LivePage(state, loaded);
    else show("title", "No map yet");
  }
  showReport(state, live !== undefined, (notice) => live?.visit(notice));
}

element("click").lastChild?.replaceWith("Inspect; drag looks around");
// With the focus on one, the jump key would fold it again.
for (const summary of document.querySelectorAll("summary")) summary.addEventListener("click", () => summary.blur());
follow(take, showLost).catch(giveUp);
