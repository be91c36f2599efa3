// The data that tools/program/report puts in the page, and the part of dygraphs that the page uses.

interface Cause {
  index: number;
  symptom: "level" | "relation" | "step" | "shift" | "noise" | "stuck" | "missing" | "rail" | "wear"
    | "hour" | "last_hour" | "idle" | "running" | "quiet";
  watched_by?: "rate";
  direction: "high" | "low" | "none";
  observed: number | null;
  expected: number | null;
  share: number;
}

interface MonitorEvent {
  event: string;
  episode: number;
  row: number;
  time: string | null;
  ending?: string;
  class?: string;
  confidence?: number;
  finding?: { frequency: number; text: string };
  channels: Cause[];
}

interface Episode {
  /** Rows, from 0. */
  first: number;
  last: number;
  rarity: number;
  how_rare: string;
  duration: string;
  opening: MonitorEvent;
  closing: MonitorEvent | null;
  superseded: boolean;
}

/** Arrays are base64. `high` is empty if each bucket is one row. */
interface PackedEnvelope { origin: number; count: number; low: string; high: string }

interface Fan {
  channels: [number, number];
  /** For each wedge, whether it is in the MV-set. */
  usual: boolean[];
  /** Angle in radians, rarity, 1 if in an episode, and class (negative for none). */
  points: [number, number, number, number][];
}

/** In units of `level_unit` decibels, at even steps up to each spectrum's reach. */
interface Levels { signal: number[]; envelope: number[] }

/** Frequencies are in Hz. */
interface Spectra {
  source: "model" | "recording";
  level_unit: number; resolution: number; reach: number; envelope_reach: number; envelope_band: [number, number];
  axes: { name: string; healthy: Levels | null }[];
  /** By episode number. `marked` is the spectrum that a finding is in. */
  episodes: Record<number, { axis: number; levels: Levels | null; marked: "signal" | "envelope" }>;
}

interface Report {
  input: {
    name: string; form: string; rows: number; first_time: string; last_time: string; duration: string;
    period: number; left_out: { name: string; reason: string }[]; notes: string[]; bad_cells: number;
    skipped_lines: number; row_noun: string;
  };
  channels: string[];
  classes: string[];
  episode_count: number;
  episodes: Episode[];
  notices: MonitorEvent[];
  rates: {
    threshold: number; how_often: string; scored: number; quiet: number; promised_episodes: number;
    levels: { rarity: number; promised: number; observed: number }[];
  };
  angles: { source: "none" | "model" | "recording"; pairs: Fan[] };
  spectra: Spectra | null;
  groups: {
    found: { members: { index: number; high: boolean }[]; both_ways: boolean; weight: number }[];
    problem: string;
  };
  device: { model: string; ram: number; flash: number; details: string };
  traces: {
    axis: "date" | "seconds" | "rows"; starts: string; positions: string; alarms: string;
    rarity: PackedEnvelope; channels: PackedEnvelope[];
  };
}

type Span = [number, number];
type Point = [number, number];
interface PlotArea { x: number; y: number; w: number; h: number }

declare class Dygraph {
  constructor(container: HTMLElement, data: Point[], options: object);
  static defaultInteractionModel: { mousedown(event: MouseEvent, graph: Dygraph, context: object): void };
  static dateTicker: (...args: unknown[]) => unknown;
  static dateAxisLabelFormatter: (...args: unknown[]) => string;
  updateOptions(options: object): void;
  toDomXCoord(x: number): number;
  toDomYCoord(y: number): number;
  xAxisRange(): Span;
  yAxisRange(): Span;
  resize(): void;
}
