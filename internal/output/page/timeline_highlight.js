// Finds the spans of some sites, a variable, an array or a range, and steps through them.
"use strict";

/**
 * A subject has one of sites, variable, arrays and range. The last two parts say what to show first.
 * @typedef {object} TimelineSubject
 * @property {string[]} [sites]
 * @property {string} [kind] of the sites' construct
 * @property {string[]} [callers] all those of the sites' spans
 * @property {string} [through] a call whose spans belong to it too
 * @property {{site: string, name: string}} [variable]
 * @property {string[]} [arrays]
 * @property {string} [range]
 * @property {TimelineMoment} [moment]
 * @property {{kind?: string, thread: number}} [inFlight]
 */

/**
 * A gap, or when a mistake was first made. If its process is not drawn, it has only that one's rank.
 * @typedef {{process?: number, from?: number, to?: number, rank?: number, isGap: boolean}} TimelineMoment
 */

class TimelineHighlight {
  /**
   * A label lacks its callers, its mapping and its array if the process had too many labels.
   * @type {(label: TimelineLabel, subject: TimelineSubject) => boolean}
   */
  static matches(label, { sites, kind, callers, through, variable, arrays }) {
    const isWhole = label.callers !== undefined, calls = label.callers?.split(" ") ?? [];
    if (variable) return isWhole ? [variable.site, ""].some((site) => label.mapping === `${site} ${variable.name}`) : label.variable === variable.name;
    if (arrays) return arrays.includes(label.array);
    if (through && calls.includes(through)) return true;
    return sites.includes(label.site) && (!kind || label.kind === kind) && (!callers || !isWhole || [...new Set(calls)].join(" ") === callers.join(" "));
  }

  /**
   * Lights the subject's spans in the processes' lanes.
   * @param {TimelineProcess[]} processes
   * @param {TimelineSubject} subject
   */
  constructor(processes, subject) {
    const { range } = subject;
    /** @type {SpanLane[]} */
    this.lanes = [];
    /** Of the spans, also of those that are merged into boxes. */
    this.count = 0;
    for (const process of processes) {
      const [column, spans, isLit] = range
        ? [process.scope, process.inScope, process.scopes.map((path) => path === range || path.startsWith(`${range}/`))]
        : [process.label, process.labels.map((label) => label.spans), process.labels.map((label) => TimelineHighlight.matches(label, subject))];
      this.count += spans.reduce((sum, n, i) => sum + (isLit[i] && n ? n : 0), 0);
      for (const lane of process.lanes.filter((lane) => lane instanceof SpanLane)) {
        lane.light((row) => isLit[column[row]]);
        this.lanes.push(lane);
      }
    }
    /** @type {TimelineItem | null} */
    this.slowest = null;
    let longest = -1;
    this.each((lane, index) => {
      const { count, busy } = lane.process, row = lane.rows[index];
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
   * Returns the lit span of a process that began last before a time, or null.
   * @type {(process: TimelineProcess, time: number) => TimelineItem | null}
   */
  lastBefore(process, time) {
    /** @type {TimelineItem | null} */
    let found = null;
    this.each((lane, index) => {
      const start = lane.times[index];
      if (lane.process === process && start <= time && (!found || start > found.lane.times[found.index])) found = { lane, index };
    });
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
