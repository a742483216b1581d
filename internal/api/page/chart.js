// @ts-check
// A line chart of the agent's samples: one line for each HC, and one for the server.

/**
 * @typedef {{name: string, load: number, fps: number}} Reading
 * @typedef {{time: number, server: Reading | null, hcs: Reading[]}} Sample
 * @typedef {{label: string, colour: string, values: Map<number, number>}} Series values go by time
 */

const colours = ["#3b7ddd", "#e8861a", "#26a269", "#c455c9", "#17a5b8", "#d9485f", "#9a9a1f", "#8268e0"];
const serverColour = "#8a93a1";
const height = 190, left = 34, right = 6, top = 8, bottom = 20;
// The time axis starts at five minutes, and grows with the samples.
const shortestSpan = 300;

export class Chart {
  /** @param {HTMLElement} box @param {"load" | "fps"} measure */
  constructor(box, measure) {
    this.box = box;
    this.measure = measure;
    /** @type {Sample[]} */
    this.samples = [];
    this.step = 1;
    /** The pointer's x, or NaN while it is away. */
    this.pointer = NaN;
    box.addEventListener("pointermove", (event) => this.point(event.clientX - box.getBoundingClientRect().left));
    box.addEventListener("pointerleave", () => this.point(NaN));
    window.addEventListener("resize", () => this.draw());
  }

  /** @param {Sample[]} samples oldest first @param {number} step the seconds between them */
  show(samples, step) {
    this.samples = samples;
    this.step = step;
    this.draw();
  }

  /** @param {number} x */
  point(x) {
    this.pointer = x;
    this.draw();
  }

  draw() {
    const series = split(this.samples, this.measure);
    if (series.length === 0) {
      this.box.replaceChildren(html("p", "empty", "No game has reported in the last hour."));
      return;
    }
    const times = this.samples.map((sample) => sample.time);
    const width = this.box.clientWidth, last = times[times.length - 1], span = Math.max(last - times[0], shortestSpan);
    const highest = Math.max(4, ...series.map(({ values }) => Math.max(...values.values())));
    const rise = roundUp(highest / 5), ceiling = Math.ceil(highest / rise) * rise;
    const x = (/** @type {number} */ time) => width - right - (last - time) / span * (width - left - right);
    const y = (/** @type {number} */ value) => top + (1 - value / ceiling) * (height - top - bottom);

    const plot = svg("svg", { role: "img", "aria-label": `${this.measure} over the last ${Math.round(span / 60)} minutes` });
    for (let value = 0; value <= ceiling; value += rise) {
      plot.append(
        svg("line", { x1: left, x2: width - right, y1: y(value), y2: y(value) }),
        svg("text", { x: left - 6, y: y(value) + 4, "text-anchor": "end" }, String(value)));
    }
    const every = 60 * roundUp(span / 60 / Math.max(2, width / 80));
    for (let time = Math.ceil((last - span) / every) * every; x(time) < width - 16; time += every) {
      plot.append(svg("text", { x: x(time), y: height - 4, "text-anchor": "middle" }, clock(time).slice(0, 5)));
    }
    for (const { colour, values } of series) {
      let before = -Infinity, d = "";
      for (const [time, value] of values) {
        // A gap in the reports is a gap in the line, and h0 makes a lone sample a dot.
        d += `${time - before > 2.5 * this.step ? "M" : "L"}${x(time).toFixed(1)} ${y(value).toFixed(1)}h0`;
        before = time;
      }
      plot.append(svg("path", { d, stroke: colour }));
    }

    const legend = html("div", "legend");
    let shown = last;
    if (!Number.isNaN(this.pointer)) {
      shown = times.reduce((a, b) => Math.abs(x(a) - this.pointer) < Math.abs(x(b) - this.pointer) ? a : b);
      plot.append(svg("line", { class: "cursor", x1: x(shown), x2: x(shown), y1: top, y2: height - bottom }));
    }
    for (const { label, colour, values } of series) {
      const entry = legend.appendChild(html("span")), swatch = html("i");
      swatch.style.background = colour;
      entry.append(swatch, `${label} `, html("b", "", String(values.get(shown) ?? "–")));
    }
    legend.append(html("span", "muted", `at ${clock(shown)}`));
    this.box.replaceChildren(plot, legend);
  }
}

/** A line goes by name, so that it runs on when an HC reconnects.
 * @param {Sample[]} samples @param {"load" | "fps"} measure @returns {Series[]} */
function split(samples, measure) {
  /** @type {Map<string, Map<number, number>>} */
  const byLabel = new Map();
  /** @type {Map<number, number>} */
  const server = new Map();
  for (const sample of samples) {
    if (sample.server) server.set(sample.time, sample.server[measure]);
    for (const hc of sample.hcs) {
      let label = hc.name;
      for (let n = 2; byLabel.get(label)?.has(sample.time); n++) label = `${hc.name} (${n})`;
      byLabel.set(label, (byLabel.get(label) ?? new Map()).set(sample.time, hc[measure]));
    }
  }
  const series = [...byLabel]
    .sort(([a], [b]) => a.localeCompare(b, undefined, { numeric: true }))
    .map(([label, values], i) => ({ label, values, colour: colours[i % colours.length] }));
  return server.size > 0 ? [...series, { label: "server", values: server, colour: serverColour }] : series;
}

/** The next of 1, 2, 5, 10, 20 and so on. @param {number} value */
function roundUp(value) {
  const power = 10 ** Math.floor(Math.log10(Math.max(value, 1)));
  return power * ([1, 2, 5].find((factor) => factor * power >= value) ?? 10);
}

/** @param {number} time in Unix seconds */
const clock = (time) => new Date(time * 1000).toTimeString().slice(0, 8);

/** @param {string} tag */
function html(tag, className = "", textContent = "") {
  return Object.assign(document.createElement(tag), { className, textContent });
}

/** @param {string} tag @param {Record<string, string | number>} attributes */
function svg(tag, attributes, text = "") {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  element.textContent = text;
  return element;
}
