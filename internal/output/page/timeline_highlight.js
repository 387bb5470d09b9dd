// Finds the spans of some sites, a variable or a range, and steps through them.
"use strict";

/**
 * Its spans match each of sites, variable and range that is given. The other parts say which one to show first.
 * @typedef {object} TimelineSubject
 * @property {string[]} [sites]
 * @property {string} [variable]
 * @property {string} [range]
 * @property {{after: string, before: string}} [gap] the sites around it
 * @property {{kind?: string, thread: number}} [inFlight]
 */

/** @typedef {{item: TimelineItem, from: number, to: number}} TimelineGap A time without offloading, and the span that it follows. */

class TimelineHighlight {
  /**
   * Lights the subject's spans in the processes' lanes.
   * @param {TimelineProcess[]} processes
   * @param {TimelineSubject} subject
   */
  constructor(processes, { sites, variable, range }) {
    const wanted = new Set(sites), isEmpty = !wanted.size && !variable && !range;
    /** @type {SpanLane[]} */
    this.lanes = [];
    for (const process of processes) {
      const labels = process.labels.map((label) => !isEmpty && (!wanted.size || wanted.has(label.site)) && (!variable || label.variable === variable));
      const scopes = process.scopes.map((path) => !range || path === range || path.startsWith(`${range}/`));
      for (const lane of process.lanes.filter((lane) => lane instanceof SpanLane)) {
        lane.light((row) => labels[process.label[row]] && scopes[process.scope[row]]);
        this.lanes.push(lane);
      }
    }
    this.count = 0;
    /** @type {TimelineItem | null} */
    this.slowest = null;
    let longest = -1;
    this.each((lane, index) => {
      const { count, busy } = lane.process, row = lane.rows[index];
      this.count++;
      if (busy[row] / count[row] > longest) [longest, this.slowest] = [busy[row] / count[row], { lane, index }];
    });
  }

  /**
   * Returns the lit span that never ended and fits a description best, or null.
   * @param {TimelineSubject["inFlight"]} description
   * @returns {TimelineItem | null}
   */
  unfinished({ kind, thread }) {
    let found = null, best = -1;
    this.each((lane, index) => {
      const { process } = lane, row = lane.rows[index], label = process.labelOf(row);
      if (!label.unfinished) return;
      const fit = 2 * Number(process.places[process.place[row]].thread === thread) + Number(label.class === kind || label.name.split(" ")[0] === kind);
      if (fit > best) [best, found] = [fit, { lane, index }];
    });
    return found;
  }

  /**
   * Returns the longest time in which a process had nothing open between the spans of two sites, or null.
   * @param {TimelineSubject["gap"]} sites
   * @returns {TimelineGap | null}
   */
  longestGap({ after, before }) {
    /** @type {(lane: SpanLane, index: number) => string} */
    const siteOf = (lane, index) => lane.process.labelOf(lane.rows[index]).site;
    const onHost = this.lanes.filter(({ track }) => track.region || track.name.endsWith("operations"));
    let found = null, longest = 0;
    for (const lane of onHost) {
      const lanes = onHost.filter((other) => other.process === lane.process);
      for (let index = 0; index < lane.length; index++) {
        const from = lane.endOf(index);
        if (lane.times[index + 1] - from <= longest || siteOf(lane, index) !== after) continue;
        let to = Infinity, fits = false;
        for (const other of lanes) {
          const next = other.firstFrom(from);
          if (next > 0 && other.endOf(other.farthest[next - 1]) > from) to = from;
          else if (other.times[next] <= to) [fits, to] = [siteOf(other, next) === before || (fits && other.times[next] === to), other.times[next]];
        }
        if (fits && to - from > longest) [longest, found] = [to - from, { item: { lane, index }, from, to }];
      }
    }
    return found;
  }

  /**
   * Visits each lit span once, though it may be drawn on its thread and on its device.
   * @param {(lane: SpanLane, index: number, order: number) => void} visit
   */
  each(visit) {
    for (const [order, lane] of this.lanes.entries()) {
      const { places, place } = lane.process;
      for (let i = 0; i < lane.length && lane.litBefore[lane.length] > 0; i++) {
        if (lane.isLit(i) && places[place[lane.rows[i]]].track === lane.number) visit(lane, i, order);
      }
    }
  }

  /**
   * Returns the lit span that begins next after an item, or last before it. After the last comes the first.
   * @param {TimelineItem} from
   * @param {number} direction 1 or -1
   */
  next(from, direction) {
    /** @typedef {TimelineItem & {order: number}} Ordered */
    /** @type {(lane: TimelineLane, index: number, order: number, other: Ordered) => boolean} */
    const isAfter = (lane, index, order, other) =>
      direction * (lane.times[index] - other.lane.times[other.index] || order - other.order || index - other.index) > 0;
    const start = { ...from, order: this.lanes.findIndex((lane) => lane === from.lane) };
    /** @type {Ordered | null} */
    let next = null;
    /** @type {Ordered | null} */
    let first = null;
    this.each((lane, index, order) => {
      if (!first || !isAfter(lane, index, order, first)) first = { lane, index, order };
      if (isAfter(lane, index, order, start) && (!next || !isAfter(lane, index, order, next))) next = { lane, index, order };
    });
    return next ?? first;
  }
}
