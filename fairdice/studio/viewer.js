import { unpackScene, turnable, replayable, after, turnAbout, unit, dot } from "/painter.js";

const LEAN = 0.3; // radians away from square on, so that the die looks solid
const ZOOM = 2.2;
const DRAG = 5; // pixels, past which a press is no click

const cross = (a, b) => [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]];

// The turn that brings `out` towards the eye, with `up` at the top.
function facing(out, up, lean = LEAN) {
  const [x, y, z] = unit(out), tip = Math.acos(Math.max(Math.min(z, 1), -1));
  const axis = Math.hypot(x, y) < 1e-6 ? [1, 0, 0] : unit([y, -x, 0]);
  up ??= Math.abs(z) < 0.9 ? [0, 0, 1] : [0, 1, 0];
  const along = dot(up, axis), across = dot(up, cross([x, y, z], axis)), side = cross([0, 0, 1], axis);
  const seen = axis.map((part, i) => along * part + across * side[i]);
  const upright = after(turnAbout([0, 0, 1], Math.atan2(seen[0], seen[1])), turnAbout(axis, tip));
  return after(turnAbout([0.6, -0.8, 0], lean), upright);
}

// The index of the nearest part under a pixel, or -1.
function partAt(parts, x, y) {
  let found = -1, nearest = 0;
  parts.forEach(({ triangles, seen }, index) => {
    const side = (a, b) => (seen[b] - seen[a]) * (y - seen[a + 1]) - (seen[b + 1] - seen[a + 1]) * (x - seen[a]);
    for (let t = 0; t < triangles.length; t += 3) {
      const a = 3 * triangles[t], b = 3 * triangles[t + 1], c = 3 * triangles[t + 2];
      const u = side(b, c), v = side(c, a), w = side(a, b);
      if (u > 0 || v > 0 || w > 0) continue;
      const near = (u * seen[a + 2] + v * seen[b + 2] + w * seen[c + 2]) / (u + v + w);
      if (near > nearest) [found, nearest] = [index, near];
    }
  });
  return found;
}

export default {
  props: { scene: Object, label: String, still: Boolean },
  emits: ["pick"],
  data: () => ({ tosses: 0, tossing: false, ruler: null, zoomed: false }),
  template: `
    <div>
      <canvas ref="die" v-show="scene && !tossing" role="img" :tabindex="still ? null : 0"
              :aria-label="still ? label : label + '. The arrow keys turn it.'"
              @pointerdown="pressed = $event" @pointerup="release"></canvas>
      <div v-if="ruler && scene && !tossing && !still" class="ruler" :style="{ width: ruler.pixels + 'px' }">
        {{ ruler.mm }} mm
      </div>
      <button v-if="scene && !tossing && !still" type="button" class="zoom" :aria-pressed="zoomed"
              @click="zoomed = !zoomed; paint()">Zoom</button>
      <div v-if="tossing" :key="tosses" class="replay">
        <canvas ref="toss" role="img" aria-label="One simulated toss, at a quarter of its speed."></canvas>
        <div class="line">
          <button ref="play" type="button"></button>
          <input ref="moment" type="range" min="0" max="1" step="0.001" aria-label="Moment of the toss">
          <output ref="clock"></output>
          <button type="button" @click="endToss(); $nextTick(() => $refs.die.focus())">Back to the die</button>
        </div>
      </div>
    </div>`,
  watch: { scene: "load" },
  mounted() {
    this.load();
    new ResizeObserver(() => this.measure()).observe(this.$refs.die);
  },
  methods: {
    async load() {
      const packed = Vue.toRaw(this.scene);
      this.endToss();
      if (!packed) return;
      this.zoomed &&= packed.keepTurn && !packed.frames;
      await this.$nextTick(); // the canvas has its size once it is shown
      this.shown = unpackScene(packed);
      const isFirst = !this.view;
      this.view ??= turnable(this.$refs.die, this.shown);
      this.view.painter.scene = this.shown;
      if (packed.front && (isFirst || !packed.keepTurn)) this.view.turnTo(facing(...packed.front, packed.lean));
      this.paint(packed.colours);
      if (packed.frames) await this.startToss();
      this.$el.dataset.drawn = Number(this.$el.dataset.drawn ?? 0) + 1;
    },
    async startToss() {
      this.tosses++;
      this.tossing = true;
      await this.$nextTick();
      this.replay = replayable(["toss", "play", "moment", "clock"].map((name) => this.$refs[name]), this.shown);
      this.replay.play();
    },
    endToss() {
      this.replay?.stop();
      this.replay = null;
      this.tossing = false;
    },
    paint(colours = this.colours ?? {}, tags = this.tags) {
      Object.assign(this, { colours, tags });
      if (!this.view) return;
      for (const part of this.shown.parts) {
        part.ambient = this.shown.ambient ?? part.ambient;
        const digits = colours[part.name]?.match(/[0-9a-f]{2}/gi);
        if (digits?.length === 3) part.colour = digits.map((pair) => parseInt(pair, 16));
      }
      if (tags) this.shown.tags = this.shown.tags.map(([text, pin], i) => [tags[i] ?? text, pin]);
      this.shown.radius = (this.shown.whole ??= this.shown.radius) / (this.zoomed ? ZOOM : 1);
      this.measure();
      this.view.draw();
    },
    face(direction) {
      this.view?.turnTo(facing(direction, null, this.shown.lean));
      this.view?.draw();
    },
    // The die always fills the view, so a ruler shows its size.
    measure() {
      if (!this.view || !this.$refs.die) return; // taking it off the page resizes it too
      const { clientWidth, clientHeight } = this.$refs.die, radius = this.shown.radius;
      const mm = 10 ** Math.round(Math.log10(radius / 1.5));
      this.ruler = { mm: Number(mm.toPrecision(1)), pixels: mm * Math.min(clientWidth, clientHeight) / (2.2 * radius) };
    },
    release(event) {
      const from = this.pressed;
      if (!from || Math.hypot(event.clientX - from.clientX, event.clientY - from.clientY) > DRAG) return;
      const part = partAt(this.shown.parts, 2 * event.offsetX, 2 * event.offsetY);
      if (part >= 0) this.$emit("pick", part);
    },
  },
};
