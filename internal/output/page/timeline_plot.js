// Lays out the timeline's lanes, and draws the part of them that is in view.
"use strict";

class TimelinePlot {
  /** The classes of spans, with their names in the legend. timeline.css has a colour for each. */
  static CLASSES = { range: "range", region: "region", kernel: "kernel", h2d: "to device", d2h: "from device", d2d: "between devices", other: "alloc, free", mpi: "MPI" };
  /** In pixels. Spans that begin within one CELL are drawn as one bar. */
  static SIZES = { GUTTER: 178, NARROW: 640, AXIS: 22, TITLE: 17, LANE: 22, MEMORY: 56, CELL: 2, OVERSCAN: 200 };
  static SHORTEST_VIEW = 20;

  /**
   * @param {HTMLElement} frame As high as all lanes.
   * @param {HTMLCanvasElement} canvas Covers only the part of the frame that is near the window, since a canvas's size is limited.
   */
  constructor(frame, canvas) {
    this.frame = frame;
    this.canvas = canvas;
    this.pen = canvas.getContext("2d");
    /** @type {TimelineProcess[]} */
    this.processes = [];
    /** @type {(SpanLane | MemoryLane)[]} */
    this.lanes = [];
    /** @type {{name: string, top: number}[]} Each process has an axis. */
    this.axes = [];
    /** @type {{x: number, width: number, text: string}[]} The axis's labels, as last drawn. */
    this.ticks = [];
    /** @type {TimelineItem[]} These get an outline. */
    this.marked = [];
    /** @type {{process: TimelineProcess, from: number, to: number, words: string} | null} */
    this.shaded = null;
    /** Where the part of the window begins that the controls leave free. */
    this.freeFrom = 0;
    /** @type {Record<string, string>} */
    this.colours = {};
    /** @type {CanvasPattern | null} */
    this.hatching = null;
    this.whole = { from: 0, to: 1 };
    this.view = this.whole;
    this.left = this.width = this.height = 0;
  }

  /** @param {TimelineProcess[]} processes */
  setProcesses(processes) {
    const wasWhole = this.isWhole();
    this.processes = processes;
    this.lanes = processes.flatMap((process) => process.lanes);
    const from = this.lanes.reduce((least, lane) => Math.min(least, lane.times[0]), this.shaded?.from ?? (this.lanes.length ? Infinity : 0));
    const to = this.lanes.reduce((most, lane) => Math.max(most, lane.endOf(lane instanceof SpanLane ? lane.farthest.at(-1) : lane.length - 1)), this.shaded?.to ?? from);
    // The margin leaves room for what happens at the very end, as a crash does.
    this.whole = { from, to: from + Math.max((to - from) * 1.01, TimelinePlot.SHORTEST_VIEW) };
    this.show(this.view.from, wasWhole ? Infinity : this.viewLength());
    this.layOut();
  }

  /** Places the lanes and reads the colours. In a narrow window the lanes' titles stand above them. */
  layOut() {
    const { GUTTER, NARROW, AXIS, TITLE, LANE, MEMORY } = TimelinePlot.SIZES;
    this.left = this.frame.clientWidth < NARROW ? 0 : GUTTER;
    this.width = Math.max(1, this.frame.clientWidth - this.left);
    this.axes = [];
    let y = 0;
    for (const process of this.processes) {
      const name = this.processes.length > 1 ? process.name : "";
      if (name) y += TITLE + (y ? 12 : 0);
      this.axes.push({ name, top: y });
      y += AXIS;
      for (const [i, lane] of process.lanes.entries()) {
        lane.titled = lane.track.name !== process.lanes[i - 1]?.track.name;
        lane.top = y + (!lane.titled ? 0 : this.left ? 2 : TITLE);
        lane.height = lane.track.memory ? MEMORY : LANE;
        y = lane.top + lane.height;
      }
    }
    this.height = y + 2;
    this.frame.style.height = `${this.height}px`;

    const style = getComputedStyle(this.frame);
    for (const name of ["ink", "faint", "rule", "card", "alert"]) this.colours[name] = style.getPropertyValue(`--${name}`);
    for (const name of [...Object.keys(TimelinePlot.CLASSES), "memory", "dimmed", "text"]) this.colours[name] = style.getPropertyValue(`--span-${name}`);
    const tile = new OffscreenCanvas(6, 6), pen = tile.getContext("2d");
    pen.fillStyle = this.colours.card;
    for (let i = 0; i < 6; i++) pen.fillRect(i, 5 - i, 1, 1);
    this.hatching = this.pen.createPattern(tile, "repeat");
  }

  viewLength() {
    return this.view.to - this.view.from;
  }

  isWhole() {
    return this.viewLength() >= (this.whole.to - this.whole.from) * 0.9999;
  }

  /** @param {number} length */
  allowed(length) {
    return Math.min(Math.max(length, TimelinePlot.SHORTEST_VIEW), this.whole.to - this.whole.from);
  }

  /** @type {(from: number, length: number) => void} */
  show(from, length) {
    length = this.allowed(length);
    from = Math.max(this.whole.from, Math.min(from, this.whole.to - length));
    this.view = { from, to: from + length };
  }

  /** @param {number} time */
  xOf(time) {
    return this.left + ((time - this.view.from) / this.viewLength()) * this.width;
  }

  /** @param {number} x */
  timeAt(x) {
    return this.view.from + ((x - this.left) / this.width) * this.viewLength();
  }

  /** @param {number} time */
  xInView(time) {
    return Math.min(Math.max(this.xOf(time), this.left), this.left + this.width);
  }

  /** @type {(x: number, y: number, slack: number) => TimelineItem | null} */
  itemAt(x, y, slack) {
    const lane = this.lanes.find(({ top, height }) => y >= top && y < top + height);
    const index = lane && x >= this.left ? lane.at(this.timeAt(x), (slack / this.width) * this.viewLength()) : -1;
    return index < 0 ? null : { lane, index };
  }

  /** @param {TimelineItem} item */
  boxOf({ lane, index }) {
    const x = this.xInView(lane.times[index]);
    if (lane instanceof MemoryLane) return new DOMRect(x - 2, this.yOf(lane, lane.levels[index]) - 2, 4, 4);
    return new DOMRect(x, lane.top + 2, Math.max(this.xInView(lane.endOf(index)) - x, 1), lane.height - 4);
  }

  /** @type {(lane: MemoryLane, level: number) => number} */
  yOf(lane, level) {
    return lane.top + lane.height - 2 - (level / (lane.levels[lane.peak] || 1)) * (lane.height - 8);
  }

  draw() {
    const { canvas, pen } = this, { OVERSCAN } = TimelinePlot.SIZES;
    const height = Math.min(this.height, innerHeight + 2 * OVERSCAN), width = this.left + this.width;
    const top = Math.round(Math.max(0, Math.min(-this.frame.getBoundingClientRect().top - OVERSCAN, this.height - height)));
    Object.assign(canvas.style, { top: `${top}px`, height: `${height}px` });
    const [across, down] = [width, height].map((length) => Math.round(length * devicePixelRatio));
    if (canvas.width !== across || canvas.height !== down) Object.assign(canvas, { width: across, height: down });
    pen.reset();
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.translate(0, -top);
    pen.font = "12px system-ui, sans-serif";
    pen.textBaseline = "middle";
    this.drawAxes();
    if (this.shaded && this.processes.includes(this.shaded.process)) this.drawShade(this.shaded);
    for (const lane of this.lanes) {
      if (lane.top + lane.height < top || lane.top > top + height) continue;
      if (lane instanceof MemoryLane) this.drawMemory(lane);
      else this.drawSpans(lane);
      if (lane.titled) this.drawTitle(lane);
    }
    pen.strokeStyle = this.colours.ink;
    pen.lineWidth = 2;
    for (const item of this.marked) {
      const box = this.boxOf(item);
      if (this.isInView(item)) pen.strokeRect(box.x - 1, box.y - 1, box.width + 2, box.height + 2);
    }
    this.drawFloatingAxis();
  }

  /** @param {TimelineItem} item */
  isInView({ lane, index }) {
    return lane.times[index] <= this.view.to && lane.endOf(index) >= this.view.from;
  }

  /** @param {TimelinePlot["shaded"]} shaded */
  drawShade({ process: { lanes }, from, to, words }) {
    if (from > this.view.to || to < this.view.from) return;
    const { pen } = this, x = this.xInView(from), width = Math.max(this.xInView(to) - x, 2), isLine = width <= 36;
    const lane = lanes.find((lane) => lane.track.region) ?? lanes[0];
    pen.fillStyle = this.colours.alert;
    pen.globalAlpha = isLine ? 0.6 : 0.12;
    pen.fillRect(x, lanes[0].top, width, lanes.at(-1).top + lanes.at(-1).height - lanes[0].top);
    pen.globalAlpha = 1;
    if (!isLine) pen.fillText(this.cut(words, width - 12), x + 8, lane.top + lane.height / 2);
  }

  /** Repeats, below the controls, the axis and the name of a process whose own have been scrolled away. */
  drawFloatingAxis() {
    const { pen, colours } = this, { AXIS } = TimelinePlot.SIZES, y = this.freeFrom - this.frame.getBoundingClientRect().top;
    const axis = this.axes.findLast(({ top }) => top < y);
    if (!axis || y + 2 * AXIS > this.height) return;
    pen.fillStyle = colours.card;
    pen.fillRect(0, y - 2, this.left + this.width, AXIS);
    pen.fillStyle = colours.faint;
    for (const { text, x } of this.ticks) if (x >= this.left) pen.fillText(text, x, y + 9);
    pen.fillStyle = colours.ink;
    if (this.left) pen.fillText(this.cut(axis.name.replace(/^.*\((rank \d+),.*$/, "$1"), this.left - 8), 0, y + 9);
  }

  drawAxes() {
    const { pen, view, colours } = this, { AXIS, TITLE } = TimelinePlot.SIZES;
    // The step is the least whose labels have room, even if the outer ones must move in from the edge.
    const isRoomy = (/** @type {number} */ step) =>
      (step / this.viewLength()) * this.width >= 1.5 * pen.measureText(timelineText.moment(view.to, step)).width + 16;
    let step = 1;
    for (let i = 1; !isRoomy(step); i++) step = [1, 2, 5][i % 3] * 10 ** Math.floor(i / 3);
    this.ticks = [];
    for (let time = Math.ceil(view.from / step) * step; time <= view.to; time += step) {
      const text = timelineText.moment(time, step, view.to), { width } = pen.measureText(text), x = this.xOf(time);
      this.ticks.push({ text, width, x: Math.max(0, Math.min(x - width / 2, this.left + this.width - width)) });
      pen.fillStyle = colours.rule;
      for (const [i, { top }] of this.axes.entries()) {
        const last = this.processes[i].lanes.at(-1);
        if (last) pen.fillRect(Math.floor(x), top + AXIS - 5, 1, last.top + last.height - top - AXIS + 5);
      }
    }
    for (const { name, top } of this.axes) {
      pen.fillStyle = colours.faint;
      for (const { text, x } of this.ticks) pen.fillText(text, x, top + 9);
      pen.save();
      pen.font = `600 ${pen.font}`;
      pen.fillStyle = colours.ink;
      pen.fillText(name, 0, top - TITLE / 2);
      pen.restore();
    }
  }

  /** @param {SpanLane | MemoryLane} lane */
  drawTitle(lane) {
    const { pen } = this, { LANE, TITLE } = TimelinePlot.SIZES, lines = [lane.track.name];
    if (lane instanceof MemoryLane) {
      const time = lane.times[lane.peak];
      lines.push(`peak ${timelineText.size(lane.levels[lane.peak])}`, `at ${timelineText.moment(time, (this.whole.to - this.whole.from) / 1000)}`);
    }
    pen.fillStyle = this.colours.faint;
    if (this.left) for (const [i, line] of lines.entries()) pen.fillText(line, 0, lane.top + LANE / 2 + 16 * i, this.left - 8);
    else pen.fillText([lines.shift(), lines.join(" ")].filter(Boolean).join(", "), 0, lane.top - TITLE / 2 + 2, this.width);
  }

  /** @type {(lane: SpanLane, i: number) => string} */
  colourOf(lane, i) {
    const { class: name } = lane.process.labelOf(lane.rows[i]);
    return this.colours[!lane.isLit(i) ? "dimmed" : name in TimelinePlot.CLASSES ? name : "other"];
  }

  /** @param {SpanLane} lane */
  drawSpans(lane) {
    const { pen } = this, { CELL } = TimelinePlot.SIZES, cellTime = (CELL / this.width) * this.viewLength(), { count } = lane.process;
    /** @type {{x: number, width: number, tall: number, colour: string, merged: boolean}[]} */
    const bars = [];
    /** @type {number[]} The spans that get a box of their own. */
    const singles = [];
    let i = lane.firstFrom(this.view.from);
    if (i > 0 && lane.endOf(lane.farthest[i - 1]) > this.view.from) singles.push(lane.farthest[i - 1]);
    while (i < lane.length && lane.times[i] <= this.view.to) {
      const x = this.left + Math.floor((this.xOf(lane.times[i]) - this.left) / CELL) * CELL;
      const next = lane.firstFrom(this.timeAt(x + CELL), i + 1), last = Math.max(i, lane.farthest[next - 1]);
      const lastShows = next === i + 1 || lane.lengthOf(last) >= cellTime || lane.process.labelOf(lane.rows[last]).unfinished;
      const end = lastShows && last === next - 1 ? last : next;
      if (lastShows) singles.push(last);
      if (end > i) {
        // Spans that share a cell are one bar, as high as they are busy. Equal neighbours are drawn together.
        const typical = lane.typical(i, end), busy = lane.busyBefore[next] - lane.busyBefore[i];
        const tall = lane.litBefore && lane.isLit(typical) ? lane.height - 4 : this.heightFor(lane, busy / cellTime);
        const colour = this.colourOf(lane, typical), merged = count[lane.rows[typical]] > 1, bar = bars.at(-1);
        if (bar && bar.x + bar.width === x && bar.tall === tall && bar.colour === colour && bar.merged === merged) bar.width += CELL;
        else bars.push({ x, width: CELL, tall, colour, merged });
      }
      i = next;
    }
    const bottom = lane.top + lane.height - 2;
    for (const colour of new Set(bars.map((bar) => bar.colour))) {
      pen.fillStyle = colour;
      for (const bar of bars) if (bar.colour === colour) pen.fillRect(bar.x, bottom - bar.tall, bar.width, bar.tall);
    }
    pen.fillStyle = this.hatching;
    for (const bar of bars) if (bar.merged) pen.fillRect(bar.x, bottom - bar.tall, bar.width, bar.tall);
    for (const single of singles) this.drawSpan(lane, single);
  }

  /** @type {(lane: SpanLane, busyShare: number) => number} */
  heightFor(lane, busyShare) {
    return 2 * Math.round(((lane.height - 4) / 2) * Math.min(1, 0.3 + 0.7 * busyShare));
  }

  /** @type {(lane: SpanLane, i: number) => void} */
  drawSpan(lane, i) {
    const { pen, colours } = this, { process } = lane, row = lane.rows[i], label = process.labelOf(row), count = process.count[row];
    // Whole pixels are sharper, and much faster to paint.
    const x = Math.floor(this.xInView(lane.times[i])), right = Math.floor(this.xInView(lane.endOf(i))), full = lane.height - 4;
    const width = Math.max(right - x - (right - x > 4 ? 1 : 0), 1), top = lane.top + 2, middle = top + full / 2;
    pen.fillStyle = this.colourOf(lane, i);
    if (count > 1) return this.drawMerged(x, top + full, width, this.heightFor(lane, process.busy[row] / lane.lengthOf(i) || 0), count);
    pen.fillRect(x, top, width, full);
    if (width > 36) {
      const text = [label.unfinished && "unfinished:", label.name, label.variable].filter(Boolean).join(" ");
      pen.fillStyle = lane.isLit(i) ? colours.text : colours.ink;
      pen.fillText(this.cut(text, width - 8), x + 4, middle + 0.5);
    }
    if (label.unfinished) {
      // A dashed outline, and an arrow in place of an end.
      pen.strokeStyle = pen.fillStyle = colours.alert;
      pen.lineWidth = 2;
      pen.setLineDash([4, 3]);
      pen.strokeRect(x, top, width, full);
      pen.setLineDash([]);
      const end = Math.min(x + width, this.left + this.width - 9);
      pen.fill(new Path2D(`M${end} ${top - 1}l9 ${full / 2 + 1}l-9 ${full / 2 + 1}z`));
    }
  }

  /** @type {(x: number, bottom: number, width: number, height: number, count: number) => void} */
  drawMerged(x, bottom, width, height, count) {
    const { pen } = this;
    pen.fillRect(x, bottom - height, width, height);
    pen.fillStyle = this.hatching;
    pen.fillRect(x, bottom - height, width, height);
    if (width < 130) return;
    const text = `${timelineText.count(count)} merged spans`;
    pen.fillStyle = this.colours.card;
    pen.fillRect(x + 3, bottom - 16, pen.measureText(text).width + 6, 14);
    pen.fillStyle = this.colours.ink;
    pen.fillText(text, x + 6, bottom - 8.5);
  }

  /** @type {(text: string, room: number) => string} */
  cut(text, room) {
    let fitting = text;
    for (let length = text.length, width; length > 0 && (width = this.pen.measureText(fitting).width) > room; ) {
      length = Math.min(length - 1, Math.floor((length * room) / width));
      fitting = `${text.slice(0, length)}…`;
    }
    return fitting;
  }

  /**
   * Draws each pixel at its highest level, so that no peak is lost.
   * @param {MemoryLane} lane
   */
  drawMemory(lane) {
    const { pen } = this, bottom = this.yOf(lane, 0), right = this.left + this.width;
    const bar = (/** @type {number} */ from, /** @type {number} */ to, level = 0) => {
      const height = Math.max(Math.round(bottom - this.yOf(lane, level)), 1);
      if (level > 0 && to > from) pen.fillRect(from, bottom - height, to - from, height);
    };
    pen.fillStyle = this.colours.rule;
    pen.fillRect(this.left, bottom, this.width, 1);
    pen.fillStyle = this.colours.memory;
    let i = lane.firstFrom(this.view.from), drawn = this.left;
    while (i < lane.length && lane.times[i] <= this.view.to) {
      const x = Math.max(drawn, Math.floor(this.xOf(lane.times[i]))), next = lane.firstFrom(this.timeAt(x + 1), i + 1);
      bar(drawn, x, lane.levels[i - 1]);
      bar(x, x + 1, lane.levels[lane.highest(Math.max(0, i - 1), next)]);
      drawn = x + 1;
      i = next;
    }
    bar(drawn, right, lane.levels[i - 1]);
    const x = this.xOf(lane.times[lane.peak]);
    pen.fillStyle = this.colours.ink;
    if (x >= this.left && x <= right) pen.fill(new Path2D(`M${x} ${lane.top + 6}l-4 -5h8z`));
  }
}
