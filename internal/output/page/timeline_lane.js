// The lines of the timeline. Each answers what lies at a time without a walk over its spans,
// so that drawing costs by the pixel. An index counts a lane's entries by time; a row is the process's.
"use strict";

class TimelineLane {
  /**
   * @param {TimelineProcess} process
   * @param {TimelineTrack} track
   * @param {Float64Array} times
   */
  constructor(process, track, times) {
    this.process = process;
    this.track = track;
    this.times = times;
    this.length = times.length;
    // TimelinePlot sets these, in pixels.
    this.top = 0;
    this.height = 0;
    this.titled = true;
  }

  /**
   * Returns the index of the first of some sorted values that is at least a limit, or their length.
   * @param {Float64Array | Uint32Array} values
   * @param {number} limit
   */
  static search(values, limit, low = 0) {
    let high = values.length;
    while (low < high) {
      const middle = (low + high) >>> 1;
      if (values[middle] < limit) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  /** @param {number} time */
  firstFrom(time, low = 0) {
    return TimelineLane.search(this.times, time, low);
  }
}

class SpanLane extends TimelineLane {
  /**
   * @param {TimelineProcess} process
   * @param {TimelineTrack} track
   * @param {number} number The track's.
   * @param {number[]} rows
   */
  constructor(process, track, number, rows) {
    const { start, end, busy } = process;
    if (rows.some((row, i) => i > 0 && start[row] < start[rows[i - 1]])) rows.sort((a, b) => start[a] - start[b]);
    super(process, track, new Float64Array(rows.length));
    this.number = number;
    this.rows = new Uint32Array(rows);
    /** For each index, the one up to it that ends last. They differ only where spans had to share a lane. */
    this.farthest = new Uint32Array(rows.length);
    this.busyBefore = new Float64Array(rows.length + 1);
    /** @type {Uint32Array | null} How many highlighted spans come before each index; null without a highlight. */
    this.litBefore = null;
    for (let i = 0, farthest = 0; i < rows.length; i++) {
      if (end[rows[i]] >= end[rows[farthest]]) farthest = i;
      this.times[i] = start[rows[i]];
      this.farthest[i] = farthest;
      this.busyBefore[i + 1] = this.busyBefore[i] + busy[rows[i]];
    }
  }

  /** @param {number} i */
  endOf(i) {
    return this.process.end[this.rows[i]];
  }

  /** @param {number} i */
  lengthOf(i) {
    return this.endOf(i) - this.times[i];
  }

  /** @param {((row: number) => boolean) | null} isLit */
  light(isLit) {
    this.litBefore = isLit && new Uint32Array(this.length + 1);
    for (let i = 0; isLit && i < this.length; i++) this.litBefore[i + 1] = this.litBefore[i] + Number(isLit(this.rows[i]));
  }

  /** @param {number} i */
  isLit(i) {
    return !this.litBefore || this.litBefore[i + 1] > this.litBefore[i];
  }

  /**
   * Returns a span that stands for those from one index up to another: a highlighted one, or the longest of a sample.
   * @param {number} from
   * @param {number} to
   */
  typical(from, to) {
    const lit = this.litBefore, samples = 8;
    if (lit && lit[to] > lit[from]) return TimelineLane.search(lit, lit[from] + 1, from) - 1;
    let best = to - 1;
    for (let i = Math.max(from, to - samples); i < to - 1; i++) if (this.lengthOf(i) > this.lengthOf(best)) best = i;
    return best;
  }

  /**
   * Returns the span at a time, or else the nearest within a slack, or -1.
   * @param {number} time
   * @param {number} slack
   */
  at(time, slack) {
    const next = this.firstFrom(time);
    const before = next > 0 && this.endOf(next - 1) < time ? this.farthest[next - 1] : next - 1;
    const past = before < 0 ? Infinity : time - this.endOf(before), ahead = next < this.length ? this.times[next] - time : Infinity;
    if (Math.min(past, ahead) > slack) return -1;
    return past < ahead ? before : next;
  }
}

/** A device's memory, as the steps at which its level changes. */
class MemoryLane extends TimelineLane {
  static BLOCK = 64;

  /**
   * @param {TimelineProcess} process
   * @param {TimelineTrack} track
   * @param {number[]} rows
   * @param {number[]} levels
   */
  constructor(process, track, rows, levels) {
    super(process, track, new Float64Array(rows.length));
    this.rows = new Uint32Array(rows);
    this.levels = new Float64Array(levels);
    /** The index of the highest level in each block of steps. */
    this.peaks = new Uint32Array(Math.ceil(rows.length / MemoryLane.BLOCK));
    for (let i = 0, time = -Infinity; i < rows.length; i++) {
      // The levels were added up in this order, so it holds even where two threads' times cross.
      this.times[i] = time = Math.max(time, process.end[rows[i]]);
      const block = Math.floor(i / MemoryLane.BLOCK);
      if (i % MemoryLane.BLOCK === 0 || levels[i] > levels[this.peaks[block]]) this.peaks[block] = i;
    }
    this.peak = this.highest(0, this.length);
  }

  /**
   * Returns the first of the highest steps from one index up to another.
   * @param {number} from
   * @param {number} to
   */
  highest(from, to) {
    let best = from;
    for (let i = from; i < to; ) {
      const wholeBlock = i % MemoryLane.BLOCK === 0 && i + MemoryLane.BLOCK <= to;
      const candidate = wholeBlock ? this.peaks[i / MemoryLane.BLOCK] : i;
      if (this.levels[candidate] > this.levels[best]) best = candidate;
      i += wholeBlock ? MemoryLane.BLOCK : 1;
    }
    return best;
  }

  /** @param {number} i */
  endOf(i) {
    return this.times[i + 1] ?? this.times[i];
  }

  /**
   * Returns the highest step within a slack of a time, so that a short peak is found, or -1 before the first.
   * @param {number} time
   * @param {number} slack
   */
  at(time, slack) {
    const to = this.firstFrom(time + slack);
    return to === 0 ? -1 : this.highest(Math.max(0, this.firstFrom(time - slack) - 1), to);
  }
}

/** @typedef {{lane: SpanLane | MemoryLane, index: number}} TimelineItem A span, a box of merged spans, or a step of memory. */
