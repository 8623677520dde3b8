// The linked view of a space, in notebooks and in the report. Labels are only ever set as text.

const WIDTH = 600, HEIGHT = 480, SIDE = 400;
const MARGIN = { left: 62, right: 12, top: 10, bottom: 40 };
const BLUE = "#0072B2", RED = "#D55E00";
const REACH = 12, MOST_LINES = 150, LONGEST_LEGEND = 24;

function add(parent, tag, properties = {}) {
  return parent.appendChild(Object.assign(document.createElement(tag), properties));
}

function canvas(width, height) {
  const made = document.createElement("canvas"), ratio = window.devicePixelRatio || 1;
  Object.assign(made, { width: width * ratio, height: height * ratio });
  Object.assign(made.style, { width: `${width}px`, height: `${height}px` });
  const pen = made.getContext("2d");
  pen.scale(ratio, ratio);
  pen.font = "11px system-ui, sans-serif";
  return pen;
}

function menu(parent, label, options, onChange) {
  const made = add(add(parent, "label", { textContent: `${label} ` }), "select", { onchange: onChange });
  for (const option of options) add(made, "option", { textContent: option, value: option });
  return made;
}

function line(pen, points, color, width = 1) {
  Object.assign(pen, { strokeStyle: color, lineWidth: width });
  pen.beginPath();
  for (const [x, y] of points) pen.lineTo(x, y);
  pen.stroke();
}

function text(pen, words, x, y, align = "center", color = "#444") {
  Object.assign(pen, { fillStyle: color, textAlign: align, textBaseline: "middle" });
  pen.fillText(words, x, y);
}

// Shapes differ with colours, for readers who cannot tell colours apart.
function marker(pen, x, y, radius, code) {
  const corners = [12, 3, 4, 4, 3][code % 5], turn = [0, -0.5, 0.25, 0, 0.5][code % 5] * Math.PI;
  const reach = radius * (corners > 4 ? 1 : 1.3);
  pen.beginPath();
  for (let k = 0; k < corners; k++) {
    const angle = turn + (2 * Math.PI * k) / corners;
    pen.lineTo(x + reach * Math.cos(angle), y + reach * Math.sin(angle));
  }
  pen.closePath();
  pen.fill();
}

function ticks(low, high) {
  const rough = (high - low) / 6, power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power >= rough), found = [];
  for (let k = Math.ceil(low / step); k * step <= high; k++) found.push(+(k * step).toPrecision(8));
  return found;
}

function extent(values) {
  const low = values.reduce((a, b) => Math.min(a, b)), high = values.reduce((a, b) => Math.max(a, b));
  const room = 0.05 * (high - low) || 1;
  return [low - room, high + room];
}

function isInside(x, y, outline) {
  let inside = false;
  for (let i = 0, j = outline.length - 1; i < outline.length; j = i++) {
    const a = outline[i], b = outline[j];
    if (a[1] > y !== b[1] > y && x < ((b[0] - a[0]) * (y - a[1])) / (b[1] - a[1]) + a[0]) inside = !inside;
  }
  return inside;
}

async function decoded(clip) {
  const bytes = Uint8Array.from(atob(clip.audio.split(",")[1]), (letter) => letter.charCodeAt(0));
  const sound = await new OfflineAudioContext(1, 1, clip.rate).decodeAudioData(bytes.buffer);
  return sound.getChannelData(0);
}

// A wide-band spectrogram, by a plain Fourier sum: there are few enough frames and bands.
function spectrogram(samples, rate, width, bands, highest) {
  const size = Math.round(0.006 * rate), levels = new Float32Array(width * bands);
  for (let band = 0; band < bands; band++) {
    const turn = (2 * Math.PI * highest * (bands - band - 0.5)) / bands / rate;
    const probe = (wave) => Float32Array.from({ length: size }, (_, n) => wave(turn * n) * Math.sin((Math.PI * n) / size) ** 2);
    const cosine = probe(Math.cos), sine = probe(Math.sin);
    for (let x = 0; x < width; x++) {
      const first = Math.round((x / width) * samples.length - size / 2);
      let real = 0, imaginary = 0;
      for (let n = Math.max(0, 1 - first); n < Math.min(size, samples.length - first); n++) {
        const emphasised = samples[first + n] - 0.97 * samples[first + n - 1];
        real += emphasised * cosine[n];
        imaginary += emphasised * sine[n];
      }
      levels[band * width + x] = 10 * Math.log10(real * real + imaginary * imaginary + 1e-18);
    }
  }
  const peak = levels.reduce((a, b) => Math.max(a, b)), image = new ImageData(width, bands);
  levels.forEach((level, at) => (image.data[4 * at + 3] = 255 * (1 + (level - peak) / 55)));
  return createImageBitmap(image);
}

export class LinkedView {
  onClick = () => {};
  onRegion = () => {};
  chosen = -1;
  partners = [];
  region = [];
  outline = null;

  constructor(holder, points) {
    this.points = points;
    const root = add(holder, "div", { className: "gp gp-view tex2jax_ignore mathjax_ignore" });
    this.buildPlot(add(root, "div", { className: "gp-main" }));
    this.buildSide(add(root, "div", { className: "gp-side" }));
    this.reset();
  }

  buildPlot(main) {
    const bar = add(main, "div", { className: "gp-bar" });
    this.coloring = menu(bar, "Colour", Object.keys(this.points.classes), () => this.drawPoints());
    this.coloring.value = this.points.color;
    this.position = menu(bar, "Position", Object.keys(this.points.positions), () => this.reset());
    this.pen = canvas(WIDTH, HEIGHT);
    this.backdrop = canvas(WIDTH, HEIGHT);
    const plot = Object.assign(main.appendChild(this.pen.canvas), { className: "gp-plot" });
    plot.setAttribute("aria-label", `${this.points.ids.length} tokens in two dimensions`);
    this.tip = add(main, "div", { className: "gp-tip", hidden: true });
    this.legend = add(main, "div", { className: "gp-bar gp-legend" });
    const help = "Click a point to hear it. Drag around points to select them. Ctrl and the wheel zoom; a double click resets.";
    add(main, "p", { className: "gp-note", textContent: help });
    this.regionText = add(main, "div", { className: "gp-region" });

    const place = (event) => [event.offsetX, event.offsetY];
    plot.onpointerdown = (event) => {
      plot.setPointerCapture(event.pointerId);
      this.outline = [place(event)];
    };
    plot.onpointermove = (event) => (this.outline ? this.extendOutline(place(event)) : this.hover(place(event)));
    plot.onpointerup = (event) => this.release(place(event));
    plot.onpointerleave = () => (this.tip.hidden = true);
    plot.ondblclick = () => this.reset();
    plot.addEventListener("wheel", (event) => {
      if (!event.ctrlKey && !event.metaKey) return;
      event.preventDefault();
      this.zoom(place(event), event.deltaY > 0 ? 1.2 : 1 / 1.2);
    }, { passive: false });
  }

  buildSide(side) {
    this.name = add(side, "div", { className: "gp-name", textContent: "No token is chosen." });
    this.player = add(side, "audio", { controls: true, hidden: true });
    this.missing = add(side, "p", { className: "gp-note" });
    [this.soundPen, this.patternPen] = [canvas(SIDE, 190), canvas(SIDE, 130)];
    for (const pen of [this.soundPen, this.patternPen]) side.appendChild(pen.canvas).hidden = true;
    this.partnerText = add(side, "p", { className: "gp-partners" });
    if (!this.points.outliers.length) return;
    add(side, "p", { className: "gp-note", textContent: "Least like their word's other productions:" });
    const list = add(side, "div", { className: "gp-outliers" });
    for (const at of this.points.outliers) {
      const textContent = `${this.label("talker", at)} ${this.label("word", at)}`;
      add(list, "button", { textContent, onclick: () => this.choose(at) });
    }
  }

  label(path, at) {
    const { levels, codes } = this.points.classes[path];
    return levels[codes[at]];
  }

  describe(at) {
    const [talker, word, phone] = ["talker", "word", "phone"].map((path) => this.label(path, at));
    return `${talker} · ${word} · ${phone} · id ${this.points.ids[at]}`;
  }

  reset() {
    this.limits = this.points.positions[this.position.value].map(extent);
    this.drawPoints();
  }

  zoom([x, y], factor) {
    const shares = [(x - MARGIN.left) / (WIDTH - MARGIN.left - MARGIN.right), 1 - (y - MARGIN.top) / (HEIGHT - MARGIN.top - MARGIN.bottom)];
    this.limits = this.limits.map(([low, high], axis) => {
      const fixed = low + shares[axis] * (high - low);
      return [fixed + (low - fixed) * factor, fixed + (high - fixed) * factor];
    });
    cancelAnimationFrame(this.waiting);
    this.waiting = requestAnimationFrame(() => this.drawPoints());
  }

  // Points are drawn once, on a backdrop. Hovering and choosing only draw over a copy of it.
  drawPoints() {
    const pen = this.backdrop, [[x0, x1], [y0, y1]] = this.limits;
    const right = WIDTH - MARGIN.right, bottom = HEIGHT - MARGIN.bottom;
    const toX = (x) => MARGIN.left + ((x - x0) / (x1 - x0)) * (right - MARGIN.left);
    const toY = (y) => bottom - ((y - y0) / (y1 - y0)) * (bottom - MARGIN.top);
    const [xs, ys] = this.points.positions[this.position.value];
    [this.x, this.y] = [Float32Array.from(xs, toX), Float32Array.from(ys, toY)];

    pen.clearRect(0, 0, WIDTH, HEIGHT);
    const { levels, codes } = this.points.classes[this.coloring.value], colors = this.points.colors;
    const isDense = codes.length > 5000;
    pen.globalAlpha = isDense ? 0.45 : 0.7;
    codes.forEach((code, at) => {
      const x = this.x[at], y = this.y[at];
      if (x < MARGIN.left || x > right || y < MARGIN.top || y > bottom) return;
      pen.fillStyle = colors[code % colors.length];
      if (isDense) pen.fillRect(x - 1, y - 1, 2, 2);
      else marker(pen, x, y, 3.2, code);
    });
    pen.globalAlpha = 1;
    line(pen, [[MARGIN.left, MARGIN.top], [MARGIN.left, bottom], [right, bottom]], "#888");
    for (const tick of ticks(x0, x1)) text(pen, tick, toX(tick), bottom + 11);
    for (const tick of ticks(y0, y1)) text(pen, tick, MARGIN.left - 5, toY(tick), "right");
    text(pen, "Dimension 1", (MARGIN.left + right) / 2, HEIGHT - 10);
    pen.rotate(-Math.PI / 2);
    text(pen, "Dimension 2", -bottom / 2, 8);
    pen.rotate(Math.PI / 2);

    this.legend.replaceChildren();
    levels.slice(0, LONGEST_LEGEND).forEach((level, code) => {
      const entry = add(this.legend, "span");
      add(entry, "span", { textContent: `${"●▲■◆▼"[isDense ? 2 : code % 5]} ` }).style.color = colors[code % colors.length];
      entry.append(level);
    });
    if (levels.length > LONGEST_LEGEND) this.legend.append(`and ${levels.length - LONGEST_LEGEND} more`);
    this.drawOver();
  }

  drawOver() {
    const { pen, x, y, chosen } = this;
    pen.clearRect(0, 0, WIDTH, HEIGHT);
    pen.drawImage(this.backdrop.canvas, 0, 0, WIDTH, HEIGHT);
    pen.fillStyle = chosen < 0 && !this.region.length ? "#fff0" : "#fff7";
    pen.fillRect(MARGIN.left + 1, 0, WIDTH, HEIGHT - MARGIN.bottom - 1);
    pen.fillStyle = "#222";
    for (const at of this.region) pen.fillRect(x[at] - 1.5, y[at] - 1.5, 3, 3);
    for (const at of this.partners.slice(0, MOST_LINES)) line(pen, [[x[chosen], y[chosen]], [x[at], y[at]]], "#2224", 0.7);
    for (const at of this.partners) marker(pen, x[at], y[at], this.partners.length > MOST_LINES ? 1.5 : 3, 0);
    if (chosen >= 0) {
      Object.assign(pen, { fillStyle: "#F0E442", strokeStyle: "#000", lineWidth: 2 });
      marker(pen, x[chosen], y[chosen], 6.5, 0);
      pen.stroke();
    }
    if (this.outline) line(pen, this.outline, "#222");
  }

  nearest([x, y]) {
    let best = -1, least = REACH ** 2;
    for (let at = 0; at < this.x.length; at++) {
      const distance = (this.x[at] - x) ** 2 + (this.y[at] - y) ** 2;
      if (distance < least) [best, least] = [at, distance];
    }
    return best;
  }

  hover(place) {
    const at = this.nearest(place);
    if ((this.tip.hidden = at < 0)) return;
    this.tip.textContent = this.describe(at);
    Object.assign(this.tip.style, { left: `${place[0] + 12}px`, top: `${place[1] + this.pen.canvas.offsetTop - 26}px` });
  }

  extendOutline(place) {
    const last = this.outline.at(-1);
    if (Math.hypot(place[0] - last[0], place[1] - last[1]) < 5) return;
    this.outline.push(place);
    this.drawOver();
  }

  release(place) {
    const outline = this.outline;
    this.outline = null;
    if (!outline) return;
    if (outline.length < 3) return this.choose(this.nearest(place));
    this.region = [...this.x.keys()].filter((at) => isInside(this.x[at], this.y[at], outline));
    const ids = this.region.map((at) => this.points.ids[at]);
    this.regionText.textContent = ids.length ? `${ids.length} selected: id IN (${ids.join(", ")})` : "";
    this.onRegion(ids);
    this.drawOver();
  }

  choose(at) {
    const { words, ids, classes } = this.points, talkers = classes.talker.codes;
    const isPartner = (other) => words[other] === words[at] && talkers[other] !== talkers[at];
    this.chosen = at;
    this.partners = at < 0 || words[at] < 0 ? [] : [...ids.keys()].filter(isPartner);
    this.drawOver();
    if (at < 0) return;
    const others = [...new Set(this.partners.map((other) => this.label("talker", other)))];
    this.name.textContent = this.describe(at);
    this.partnerText.textContent = others.length
      ? `Same word: ${this.partners.length} tokens of ${others.join(", ")}`
      : "No other talker says this word.";
    this.onClick(ids[at]);
  }

  async showDetail(detail) {
    if (detail.id !== this.points.ids[this.chosen]) return;
    this.player.hidden = this.soundPen.canvas.hidden = !detail.audio;
    this.patternPen.canvas.hidden = !detail.pattern;
    this.missing.textContent = detail.audio ? "" : "This token's audio is not here.";
    if (detail.pattern) this.drawPattern(detail);
    if (!detail.audio) return this.player.pause();
    this.player.src = detail.audio;
    this.player.play().catch(() => {}); // the next click may interrupt it
    await this.drawSound(detail);
  }

  async drawSound(clip) {
    const samples = await decoded(clip), pen = this.soundPen, highest = Math.min(clip.rate / 2, 8000);
    const left = 38, width = SIDE - left, top = 50, height = 120, duration = samples.length / clip.rate;
    const image = await spectrogram(samples, clip.rate, width, height, highest);
    if (clip.id !== this.points.ids[this.chosen]) return;
    const toX = (time) => left + ((time - clip.start) / duration) * width;
    const peak = samples.reduce((a, b) => Math.max(a, Math.abs(b)), 1e-9);
    pen.clearRect(0, 0, SIDE, 190);
    pen.fillStyle = `${BLUE}22`;
    pen.fillRect(toX(clip.span[0]), 0, toX(clip.span[1]) - toX(clip.span[0]), top);
    line(pen, Array.from(samples, (value, n) => [left + (n / samples.length) * width, 30 - (18 * value) / peak]), "#333", 0.5);
    pen.drawImage(image, left, top);
    for (const [kind, time] of Object.entries(clip.landmarks)) {
      line(pen, [[toX(time), 12], [toX(time), top + height]], RED);
      text(pen, kind, toX(time), 6, "center", RED);
    }
    text(pen, `${+(highest / 1000).toFixed(1)} kHz`, left - 3, top + 6, "right");
    text(pen, "0", left - 3, top + height - 4, "right");
    text(pen, `${clip.start.toFixed(3)} s`, left, 181, "left");
    text(pen, `${(clip.start + duration).toFixed(3)} s`, SIDE, 181, "right");
    pen.canvas.dataset.token = clip.id;
  }

  drawPattern({ pattern, usual }) {
    const pen = this.patternPen, left = 38, bottom = 100, [first, last] = this.points.channels;
    const [low, high] = extent([...pattern, ...usual]);
    const toX = (share) => left + share * (SIDE - left - 4), toY = (level) => bottom - ((level - low) / (high - low)) * (bottom - 6);
    const curve = (levels) => levels.map((level, at) => [toX(at / (levels.length - 1)), toY(level)]);
    pen.clearRect(0, 0, SIDE, 130);
    line(pen, [[left, 4], [left, bottom], [SIDE, bottom]], "#888");
    line(pen, curve(usual), "#aaa", 1.5);
    line(pen, curve(pattern), BLUE, 2);
    for (const tick of ticks(first, last)) text(pen, tick, toX((tick - first) / (last - first)), bottom + 9);
    for (const level of [low, high]) text(pen, `${Math.round(level)} dB`, left - 2, toY(level), "right");
    text(pen, "Level by ERB-rate: this token (blue) and its word (grey)", (left + SIDE) / 2, bottom + 23);
  }
}

export default {
  render({ model, el }) {
    const view = new LinkedView(el, JSON.parse(model.get("points")));
    const tell = (name, value) => {
      model.set(name, value);
      model.save_changes();
    };
    const show = () => view.showDetail(model.get("detail"));
    view.onClick = (id) => (id === model.get("clicked") ? show() : tell("clicked", id));
    view.onRegion = (ids) => tell("region", ids);
    model.on("change:detail", show);
    el.view = view;
  },
};
