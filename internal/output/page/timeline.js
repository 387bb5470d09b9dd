// Draws the timeline into #timeline from `data.timelines`.
// Names come from the traced program, so they are only ever set as text.
"use strict";

const COLOURS = {
  region: ["region", "#64748b"], kernel: ["kernel", "#16a34a"], h2d: ["to device", "#2563eb"],
  d2h: ["from device", "#ea580c"], d2d: ["between devices", "#9333ea"], other: ["alloc, free", "#b08d1a"],
  range: ["range", "#be185d"],
};
const GUTTER = 190, AXIS = 24, ROW = 24, MEMORY_ROW = 56;
const [START, LENGTH, BUSY, COUNT, LABEL, BYTES] = [0, 1, 2, 3, 4, 5];
const byId = (id) => document.getElementById(id);

function scaled(value, base, units, digits = 3) {
  let i = 0;
  for (; Math.abs(value) >= base && i < units.length - 1; i++) value /= base;
  return `${+value.toPrecision(digits)} ${units[i]}`;
}
const time = (ns, digits) => scaled(ns, 1000, ["ns", "µs", "ms", "s"], digits);
const size = (bytes) => scaled(bytes, 1024, ["B", "KiB", "MiB", "GiB", "TiB"], 4);

function element(parent, tag, text, className = "") {
  return parent.appendChild(Object.assign(document.createElement(tag), { textContent: text, className }));
}

byId("timeline").innerHTML = `<div class="controls">
<span id="legend"></span>
<span class="hint">Scroll to zoom, drag to move</span>
<button id="zoom-in" aria-label="Zoom in">+</button><button id="zoom-out" aria-label="Zoom out">−</button><button id="zoom-all">All</button>
</div>
<canvas role="img" aria-label="Timeline by thread and device"></canvas>
<p class="hint" id="window"></p>
<div id="tip" hidden></div>`;
const canvas = byId("timeline").querySelector("canvas"), pen = canvas.getContext("2d");
const lanes = [];
const whole = { from: Infinity, to: 1 };
let height = AXIS;
for (const process of data.timelines ?? []) {
  if (data.timelines.length > 1) process.tracks.unshift({ name: process.name, boxes: [], heading: true });
  for (const track of process.tracks) {
    const lane = { ...track, labels: process.labels, top: height, height: track.memory ? MEMORY_ROW : ROW, peak: 1 };
    for (const box of track.boxes) {
      box[START] += process.offset;
      whole.from = Math.min(whole.from, box[START]);
      whole.to = Math.max(whole.to, box[START] + box[LENGTH]);
      lane.peak = Math.max(lane.peak, box[BYTES]);
    }
    lanes.push(lane);
    height += lane.height;
  }
}
whole.from = Math.min(whole.from, whole.to - 1);
let view = { ...whole };

const plotWidth = () => canvas.clientWidth - GUTTER;
const xOf = (t) => GUTTER + ((t - view.from) / (view.to - view.from)) * plotWidth();
const timeAt = (x) => view.from + ((x - GUTTER) / plotWidth()) * (view.to - view.from);
const cssColour = (name) => getComputedStyle(document.documentElement).getPropertyValue(name);

function drawAxis() {
  const rough = (view.to - view.from) / (plotWidth() / 120), power = 10 ** Math.floor(Math.log10(rough));
  const step = Math.max(1, power * [1, 2, 5, 10].find((n) => n * power >= rough));
  for (let t = Math.ceil(view.from / step) * step; t <= view.to; t += step) {
    pen.fillStyle = cssColour("--rule");
    pen.fillRect(xOf(t), AXIS - 6, 1, height);
    pen.fillStyle = cssColour("--faint");
    pen.fillText(time(t, 12), xOf(t) + 4, 10);
  }
}

function drawSpans(lane) {
  let covered = -Infinity;
  for (const box of lane.boxes) {
    if (box[START] > view.to) break;
    const left = Math.max(xOf(box[START]), GUTTER), right = Math.min(xOf(box[START] + box[LENGTH]), canvas.clientWidth);
    if (right < GUTTER || (right - left < 1 && right < covered)) continue;
    const label = lane.labels[box[LABEL]], width = Math.max(right - left - (right - left > 4 ? 1 : 0), 0.7);
    covered = left + width;
    pen.fillStyle = (COLOURS[label.class] ?? COLOURS.other)[1];
    // A box of several spans is as high as they are busy.
    const tall = (ROW - 4) * (box[COUNT] > 1 ? Math.min(1, Math.max(0.15, box[BUSY] / box[LENGTH] || 0)) : 1);
    pen.fillRect(left, lane.top + ROW - 2 - tall, width, tall);
    if (width > 50 && box[COUNT] === 1) {
      pen.fillStyle = "#fff";
      const fits = Math.floor((width - 8) / 6.8);
      pen.fillText(label.name.length > fits ? `${label.name.slice(0, fits - 1)}…` : label.name, left + 4, lane.top + ROW / 2);
    }
  }
}

function drawMemory(lane) {
  const bottom = lane.top + lane.height - 2, yOf = (bytes) => bottom - (bytes / lane.peak) * (lane.height - 8);
  const x = (t) => Math.min(Math.max(xOf(t), GUTTER), canvas.clientWidth);
  let level = 0;
  pen.beginPath();
  pen.moveTo(GUTTER, bottom);
  for (const box of lane.boxes) {
    if (box[START] > view.to) break;
    const left = x(box[START]), right = x(box[START] + box[LENGTH]);
    if (right > GUTTER) {
      for (const [px, bytes] of [[left, level], [left, box[BYTES]], [right, box[BYTES]]]) pen.lineTo(px, yOf(bytes));
    }
    level = box[BUSY];
    pen.lineTo(right, yOf(level));
  }
  pen.lineTo(canvas.clientWidth, yOf(level));
  pen.lineTo(canvas.clientWidth, bottom);
  pen.fillStyle = "#0891b2aa";
  pen.fill();
}

function draw() {
  canvas.style.height = `${height}px`;
  canvas.width = canvas.clientWidth * devicePixelRatio;
  canvas.height = height * devicePixelRatio;
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.font = "12px system-ui, sans-serif";
  pen.textBaseline = "middle";
  drawAxis();
  for (const lane of lanes) {
    pen.fillStyle = cssColour(lane.heading ? "--ink" : "--faint");
    pen.fillText(lane.name, 0, lane.top + ROW / 2, lane.heading ? undefined : GUTTER - 8);
    if (lane.memory) pen.fillText(`peak ${size(lane.peak)}`, 0, lane.top + ROW + 4);
    (lane.memory ? drawMemory : drawSpans)(lane);
  }
  byId("window").textContent = `Showing ${time(view.to - view.from)} from ${time(view.from, 6)}`;
}

function show(from, length) {
  from = Math.max(whole.from, Math.min(from, whole.to - length));
  view = { from, to: from + length };
  draw();
}

function zoom(factor, centre = (view.from + view.to) / 2) {
  const before = view.to - view.from, length = Math.min(Math.max(before * factor, 100), whole.to - whole.from);
  show(centre - ((centre - view.from) * length) / before, length);
}

function describe(x, y) {
  const lane = lanes.find((l) => y >= l.top && y < l.top + l.height), t = timeAt(x), slack = timeAt(x + 2) - t;
  const box = lane?.boxes.findLast((b) => b[START] <= t + slack && (lane.memory || b[START] + b[LENGTH] >= t - slack));
  if (!box || x < GUTTER) return "";
  if (lane.memory) return `${size(t <= box[START] + box[LENGTH] ? box[BYTES] : box[BUSY])} in use`;
  const name = lane.labels[box[LABEL]].name, bytes = box[BYTES] ? `, ${size(box[BYTES])}` : "";
  if (box[COUNT] === 1) return `${name}\n${time(box[LENGTH])}${bytes}`;
  return `${box[COUNT].toLocaleString()} spans, such as ${name}\nbusy for ${time(box[BUSY])} of ${time(box[LENGTH])}${bytes}`;
}

canvas.addEventListener("wheel", (e) => {
  e.preventDefault();
  zoom(Math.exp(Math.sign(e.deltaY) / 4), timeAt(e.offsetX));
}, { passive: false });
canvas.onpointerdown = (e) => canvas.setPointerCapture(e.pointerId);
canvas.onpointerleave = () => (byId("tip").hidden = true);
canvas.onpointermove = (e) => {
  if (e.buttons) show(timeAt(GUTTER - e.movementX), view.to - view.from);
  const tip = byId("tip");
  tip.textContent = describe(e.offsetX, e.offsetY);
  tip.hidden = !tip.textContent;
  tip.style.left = `${Math.min(e.clientX + 12, innerWidth - tip.offsetWidth - 20)}px`;
  tip.style.top = `${e.clientY + 16}px`;
};
byId("zoom-in").onclick = () => zoom(1 / 2);
byId("zoom-out").onclick = () => zoom(2);
byId("zoom-all").onclick = () => zoom(Infinity);
addEventListener("resize", draw);
if (!data.timelines?.some((process) => process.labels.some((label) => label.class === "range"))) delete COLOURS.range;
for (const [name, colour] of Object.values(COLOURS)) element(byId("legend"), "span", name).style.borderColor = colour;
draw();

/* exported timeline */
const timeline = { highlight() {}, reveal() {} };
