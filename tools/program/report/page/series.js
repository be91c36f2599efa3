/** @param {string} text */
function unpack(text) {
  const binary = atob(text);
  const bytes = new Uint8Array(binary.length);
  for (let i = 0; i < bytes.length; ++i) bytes[i] = binary.charCodeAt(i);
  return bytes.buffer;
}

/**
 * The last place in a rising array whose value is at most `value`; 0 if there is none.
 * @param {ArrayLike<number>} values
 * @param {number} value
 */
function placeOf(values, value) {
  let low = 0;
  for (let high = values.length; high - low > 1; ) {
    const middle = (low + high) >> 1;
    if (values[middle] <= value) low = middle;
    else high = middle;
  }
  return low;
}

/** Where the rows lie along every chart. A bucket is a run of rows that share one point. */
class Axis {
  constructor() {
    this.kind = report.traces.axis;
    this.starts = new Uint32Array(unpack(report.traces.starts));
    this.positions = new Float64Array(unpack(report.traces.positions));
    this.alarms = new Uint8Array(unpack(report.traces.alarms));
    const [first, last] = [this.positions[0], this.positions[this.positions.length - 1]];
    const period = this.kind === "rows" ? 1 : report.input.period * (this.kind === "date" ? 1000 : 1);
    /** The usual distance between rows. */
    this.step = period || (last - first) / report.input.rows || 1;
    /** @type {Span} */
    this.whole = [first, Math.max(this.ofRow(report.input.rows - 1), first + this.step)];
  }

  /** @param {number} row From 0. */
  ofRow(row) {
    const bucket = Math.min(placeOf(this.starts, row), this.positions.length - 1);
    const position = this.positions[bucket] + (row - this.starts[bucket]) * this.step;
    return bucket + 1 < this.positions.length ? Math.min(position, this.positions[bucket + 1]) : position;
  }

  /**
   * The buckets that reach into a span, with one more at each end.
   * @param {Span} span
   */
  buckets([from, to]) {
    return [placeOf(this.positions, from), Math.min(placeOf(this.positions, to) + 2, this.positions.length)];
  }

  /** @param {number} position */
  label(position) {
    if (this.kind === "rows") return `row ${grouped(position)}`;
    if (this.kind === "seconds") return `${figure(position, this.step)} s`;
    return new Date(position).toISOString().slice(0, this.step < 1000 ? 23 : 19).replace("T", " ");
  }

  /**
   * An episode, with some of what came before and after.
   * @param {Episode} episode
   * @returns {Span}
   */
  around({ first, last }) {
    const margin = Math.max(last - first, 40);
    return [this.ofRow(Math.max(first - margin, 0)), this.ofRow(Math.min(last + margin, report.input.rows - 1))];
  }
}

const axis = new Axis();

/** The least and greatest value of one channel in each bucket. */
class Series {
  /** @param {PackedEnvelope} packed */
  constructor(packed) {
    this.origin = packed.origin;
    this.low = new Float32Array(unpack(packed.low));
    this.high = packed.high ? new Float32Array(unpack(packed.high)) : this.low;
    /** A channel that reports less often than the others has no gap between its own readings. */
    this.gap = (6 * axis.step * report.input.rows) / Math.max(packed.count, 1);
  }

  /**
   * A line through the least and greatest value of each column, so that no spike is lost. NaN breaks it.
   * @param {Span} span
   * @param {number} columns
   */
  line(span, columns) {
    const [begin, end] = axis.buckets(span);
    const width = (span[1] - span[0]) / columns;
    /** @type {Point[]} */
    const points = [];
    let reach = Infinity;
    for (let bucket = begin; bucket < end; ) {
      if (Number.isNaN(this.low[bucket])) {
        ++bucket;
        continue;
      }
      const x = axis.positions[bucket];
      if (x > reach) points.push([reach, NaN]);
      let [least, greatest] = [bucket, bucket];
      do {
        if (this.low[bucket] < this.low[least]) least = bucket;
        if (this.high[bucket] > this.high[greatest]) greatest = bucket;
        const rows = axis.starts[bucket + 1] - axis.starts[bucket];
        reach = axis.positions[bucket] + rows * axis.step + Math.max(this.gap, 2 * width);
      } while (++bucket < end && axis.positions[bucket] < x + width);
      const values = [this.low[least], this.high[greatest]];
      if (greatest < least) values.reverse();
      for (const value of new Set(values)) points.push([x, this.origin + value]);
    }
    return points;
  }
}

/** @type {Series[]} */
const unpacked = [];

/** @param {number} channel */
function seriesOf(channel) {
  return unpacked[channel] || (unpacked[channel] = new Series(report.traces.channels[channel]));
}

/**
 * The least and greatest value of a line, parted a little if they are equal.
 * @param {number[]} values
 * @returns {Span}
 */
function rangeOf(values) {
  const finite = values.filter(Number.isFinite);
  if (finite.length === 0) return [0, 1];
  const [low, high] = [Math.min(...finite), Math.max(...finite)];
  const padding = 0.08 * (high - low) || 0.01 * Math.abs(low) || 1;
  return [low - padding, high + padding];
}
