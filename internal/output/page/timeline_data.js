// Unpacks what package timeline made of a process. timeline/columns.go describes the encoding.
"use strict";

/**
 * @typedef {{name: string, rank: number, offset: number, spans: number, merged: boolean, tick: number, packed: string}} PackedTimeline
 * @typedef {{name: string, order: number, memory: boolean, region: boolean, peak?: number, holder?: string}} TimelineTrack
 * @typedef {{track: number, twin: number, memory: number, thread: number, device: number}} TimelinePlace
 * @typedef {object} TimelineLabel
 * @property {string} name
 * @property {string} class
 * @property {string} [site]
 * @property {string} [where]
 * @property {string} [variable]
 * @property {string} [kind]
 * @property {string} [callers]
 * @property {string} [mapping]
 * @property {string} [array]
 * @property {number} [spans]
 * @property {boolean} [unfinished]
 * @property {boolean} [failed]
 * @property {boolean} [launch]
 * @property {number} [sign]
 */

/** A process's rows, as one array for each column. Times are nanoseconds since the run began. */
class TimelineProcess {
  /** @param {PackedTimeline} packed */
  static async open(packed) {
    const text = atob(packed.packed), deflated = new Uint8Array(text.length);
    for (let i = 0; i < text.length; i++) deflated[i] = text.charCodeAt(i);
    const buffer = await new Response(new Response(deflated).body.pipeThrough(new DecompressionStream("deflate-raw"))).arrayBuffer();
    const parts = [], lengths = new DataView(buffer);
    for (let at = 0; at < buffer.byteLength; at += 4 + parts.at(-1).length) parts.push(new Uint8Array(buffer, at + 4, lengths.getUint32(at, true)));
    return new TimelineProcess(packed, parts);
  }

  /**
   * Reads a column of signed varints. It multiplies, since JavaScript's shifts have only 32 bits.
   * @template {Float64Array | Uint32Array} T
   * @param {Uint8Array} first
   * @param {Uint8Array} rest
   * @param {T} values
   */
  static column(first, rest, values) {
    for (let i = 0, next = 0; i < first.length; i++) {
      let byte = first[i], value = (byte & 0x7f) >> 1;
      for (let weight = 64; byte & 0x80; weight *= 128) {
        byte = rest[next++];
        value += (byte & 0x7f) * weight;
      }
      values[i] = first[i] & 1 ? -value - 1 : value;
    }
    return values;
  }

  /**
   * @param {PackedTimeline} packed
   * @param {Uint8Array[]} parts
   */
  constructor({ name, rank, offset, spans, merged, tick }, parts) {
    /** @type {{tracks: TimelineTrack[], places: TimelinePlace[], labels: TimelineLabel[], scopes: string[], inScope: number[]}} */
    const tables = JSON.parse(new TextDecoder().decode(parts.shift()));
    this.name = name;
    this.rank = rank;
    this.spans = spans;
    this.merged = merged;
    this.tick = tick;
    this.places = tables.places;
    this.labels = tables.labels;
    this.scopes = tables.scopes;
    this.inScope = tables.inScope;

    // Each call takes the next column's two parts.
    const small = () => TimelineProcess.column(parts[0], parts[1], new Uint32Array(parts.splice(0, 2)[0].length));
    const large = () => TimelineProcess.column(parts[0], parts[1], new Float64Array(parts.splice(0, 2)[0].length));
    // Until the loop below, start holds the gap since the row before, and end the length.
    this.place = small();
    this.start = large();
    this.end = large();
    this.label = small();
    this.scope = small();
    this.bytes = large();
    const levelErrors = large();
    this.count = large();
    const idle = large();
    this.busy = new Float64Array(this.place.length);

    const tracks = tables.tracks.map((track) => ({ track, clock: 0, rows: /** @type {number[]} */ ([]), levels: /** @type {number[]} */ ([]) }));
    for (let row = 0, steps = 0, boxes = 0; row < this.place.length; row++) {
      const at = this.places[this.place[row]], own = tracks[at.track < 0 ? at.memory : at.track];
      const start = own.clock + this.start[row];
      own.clock = start + this.end[row];
      this.busy[row] = this.end[row] * tick - (++this.count[row] > 1 ? idle[boxes++] : 0);
      this.start[row] = start * tick + offset;
      this.end[row] = own.clock * tick + offset;
      if (at.track >= 0) own.rows.push(row);
      if (at.twin >= 0) tracks[at.twin].rows.push(row);
      if (at.memory >= 0) {
        const { rows, levels } = tracks[at.memory];
        rows.push(row);
        levels.push((levels.at(-1) ?? 0) + (this.labelOf(row).sign ?? 0) * this.bytes[row] + levelErrors[steps++]);
      }
    }
    this.lanes = tracks
      .map(({ track, rows, levels }, number) => (track.memory ? new MemoryLane(this, track, rows, levels) : new SpanLane(this, track, number, rows)))
      .sort((a, b) => a.track.order - b.track.order);
  }

  /** @param {number} row */
  labelOf(row) {
    return this.labels[this.label[row]];
  }
}
