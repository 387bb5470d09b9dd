// The timeline's words: times, sizes, what a span is, and the command for a view's detail.
"use strict";

const timelineText = (() => {
  const TIME_UNITS = ["ns", "µs", "ms", "s"], SIZE_UNITS = ["B", "KiB", "MiB", "GiB", "TiB"];

  /** @type {(value: number, base: number, units: string[]) => number} */
  const unitOf = (value, base, units) => units.findLastIndex((_, i) => i === 0 || Math.abs(value) >= base ** i);

  /** @type {(value: number, base: number, units: string[], digits: number) => string} */
  function scaled(value, base, units, digits) {
    const unit = unitOf(+value.toPrecision(digits), base, units);
    return `${+(value / base ** unit).toPrecision(digits)} ${units[unit]}`;
  }

  /** @param {number} n */
  const count = (n) => n.toLocaleString("en");
  /** @param {number} ns */
  const duration = (ns) => scaled(Math.round(ns), 1000, TIME_UNITS, 4);
  /** @param {number} bytes */
  const size = (bytes) => scaled(bytes, 1024, SIZE_UNITS, 4);

  /**
   * Writes a moment with the decimals that tell it from one a step away, in the unit that suits `largest`.
   * @param {number} ns
   */
  function moment(ns, step = 1, largest = ns) {
    const unit = unitOf(largest, 1000, TIME_UNITS), decimals = Math.max(0, 3 * unit - Math.floor(Math.log10(Math.max(step, 1)) + 1e-9));
    return `${(ns / 1000 ** unit).toFixed(decimals)} ${TIME_UNITS[unit]}`;
  }

  /**
   * Writes the time between two moments that were rounded down to a tick.
   * @type {(ns: number, tick: number) => string}
   */
  function measured(ns, tick) {
    if (tick === 1 || ns >= 1e4 * tick) return duration(ns);
    return ns ? `${duration(ns)} ± ${duration(tick)}` : `under ${duration(tick)}`;
  }

  /** @typedef {{title: string, facts: [string, string][]}} Description */

  /** @type {(lane: MemoryLane, i: number) => {title: string, facts: [string, string | false][]}} */
  function step(lane, i) {
    const { process, levels, times } = lane, row = lane.rows[i], label = process.labelOf(row);
    const isPeak = levels[i] > (levels[i - 1] ?? 0) && levels[i] > (levels[i + 1] ?? 0);
    return {
      title: `${size(levels[i])} in use${i === lane.peak ? ", the highest peak" : isPeak ? ", a peak" : ""}`,
      facts: [
        ["At", moment(times[i], process.tick)],
        ["For", !process.merged && i + 1 < lane.length && measured(times[i + 1] - times[i], process.tick)],
        ["Device", String(process.places[process.place[row]].device)],
        ["Largest part", levels[i] === lane.track.peak && lane.track.holder],
        ["After", label.sign && `${label.class} of ${size(process.bytes[row])}`],
        ["Variable", label.variable],
        ["Site", label.where],
        ["Merged", process.merged && "lower peaks nearby are not shown"],
      ],
    };
  }

  /** @type {(lane: SpanLane, i: number) => {title: string, facts: [string, string | false][]}} */
  function span(lane, i) {
    const { process } = lane, row = lane.rows[i], label = process.labelOf(row), place = process.places[process.place[row]];
    const spans = process.count[row], bytes = process.bytes[row], length = measured(lane.lengthOf(i), process.tick);
    /** @type {[string, string]} */
    const start = ["Start", moment(lane.times[i], process.tick)];
    if (spans > 1) {
      return {
        title: `${count(spans)} merged spans`,
        facts: [start, ["Busy", `${duration(process.busy[row])} of ${length}`], ["Bytes", bytes > 0 && size(bytes)], ["Longest", label.name], ["Its site", label.where]],
      };
    }
    return {
      title: label.name + (label.unfinished ? " (unfinished)" : label.failed ? " (failed)" : ""),
      facts: [
        start,
        ["Duration", label.unfinished ? `${lane.lengthOf(i) ? `at least ${length}` : "unknown"}; its end never came` : length],
        ["Device", place.device >= 0 && label.class !== "range" && String(place.device)],
        ["Thread", place.thread > 0 && String(place.thread)],
        ["Variable", label.variable],
        ["Bytes", bytes > 0 && (bytes < 1024 ? size(bytes) : `${size(bytes)} (${count(bytes)})`)],
        ["Site", label.where],
        ["Range", process.scopes[process.scope[row]]],
      ],
    };
  }

  /** @type {(item: TimelineItem, nameProcess: boolean) => Description} */
  function describe({ lane, index }, nameProcess) {
    const { title, facts } = lane instanceof MemoryLane ? step(lane, index) : span(lane, index);
    facts.push(["Process", nameProcess && lane.process.name]);
    return { title, facts: /** @type {[string, string][]} */ (facts.filter(([, value]) => value)) };
  }

  /**
   * Writes the processes' ranks as --rank takes them, such as 0-3,8. It is empty if there are none.
   * @param {TimelineProcess[]} processes
   */
  function ranks(processes) {
    const all = [...new Set(processes.map((process) => process.rank))].filter((rank) => rank >= 0).sort((a, b) => a - b);
    const firsts = all.filter((rank) => !all.includes(rank - 1)), lasts = all.filter((rank) => !all.includes(rank + 1));
    return firsts.map((first, i) => (first === lasts[i] ? first : `${first}-${lasts[i]}`)).join(",");
  }

  /**
   * Returns the flags that select what a view shows.
   * @param {TimelineProcess[]} processes
   * @param {{from: number, to: number}} view
   */
  function flags(processes, view) {
    // --from goes by when a region began, so it must include those that reach into the view.
    let from = view.from;
    for (const lane of processes.flatMap((process) => process.lanes)) {
      const i = lane.track.region ? lane.at(view.from, 0) : -1;
      if (i >= 0) from = Math.min(from, lane.times[i]);
    }
    const step = 10 ** Math.max(0, Math.floor(Math.log10(view.to - view.from)) - 2);
    const word = (/** @type {number} */ ns) => moment(ns, step).replace(" ", "").replace("µ", "u");
    const chosen = ranks(processes);
    return `--from ${word(Math.floor(from / step) * step)} --to ${word(Math.ceil((view.to + 1) / step) * step)}${chosen && ` --rank ${chosen}`}`;
  }

  return { count, duration, size, moment, describe, ranks, flags };
})();
