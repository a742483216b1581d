// The parts of the API's answers that the page reads, and the page's own shared types.

/** Unix seconds. */
type Time = number;
/** A time in RFC 3339. */
type Stamp = string;

/** The answer to /v1/status. */
interface Status {
  time: Time;
  node: string;
  role: string;
  version: string;
  bridge: string;
  summary: { level: "well" | "unknown" | "trouble"; text: string };
  incidents: Incident[];
  /** The seconds that are left of it. */
  maintenance: number;
  mode: string;
  match: string;
  phase: "waiting" | "running" | "ended";
  result?: string;
  game?: string;
  world?: string;
  /** Null without evidence. */
  people: number | null;
  /** By side. */
  groups?: Record<string, number>;
  match_age: number;
  ended_age?: number;
  roster_age: number;
  stale: boolean;
  checks?: Check[];
  placing?: string[];
  hcs: HC[];
  expected_hcs: { name: string; present: boolean }[];
  expected: number;
  server: Load & { share: number };
  ai_on_hcs: { units: number; groups: number; partial: boolean };
  imbalance: number;
  work: Tally[] | null;
  supervised: SupervisedHC[] | null;
  supervised_server: SupervisedServer | null;
  nodes: Member[];
  leader: string;
  quorum: boolean;
  problems: string[];
  settings: { drained?: Record<string, boolean> };
}

/** What the server or an HC has last reported. */
interface Load {
  reported: boolean;
  stale: boolean;
  report_age: number;
  units: number;
  groups: number;
  fps: number;
  lag: number;
}

interface HC extends Load {
  owner: number;
  name: string;
  state: string;
  reason: string;
  pending: number;
  weight: number;
  load: number;
  side?: string;
  registered?: boolean;
}

interface SupervisedProcess {
  node: string;
  pid: number;
  restarts: number;
  state: string;
  reason?: string;
  output?: string;
  /** Its supervisor does not report. */
  stale?: boolean;
}

interface SupervisedHC extends SupervisedProcess {
  name: string;
  owner?: number;
  restart_step?: "queued" | "draining" | "ending" | "starting";
  restart_deadline?: Stamp;
}

interface SupervisedServer extends SupervisedProcess {
  next_restart: Stamp | null;
  restart_due?: boolean;
  /** When that restart would cut a match short. It is left out if maintenance holds the restart. */
  restart_by?: Stamp;
  /** The seconds for which a planned restart waits for a good moment. */
  restart_within: number;
  deadline?: Stamp;
  /** It lasts from the server's end until its HCs are back. */
  outage?: { since: Stamp };
  /** This run of the server has sent no roster. */
  unscripted?: boolean;
  query?: { map: string; mission: string; playing: boolean; people: number; names?: string[] };
}

interface Check {
  name: string;
  state: "waiting" | "passed" | "failed";
  detail: string;
}

interface Tally {
  kind: string;
  sent: number;
  confirmed: number;
  lost: number;
  resent: number;
}

interface Member {
  name: string;
  state: string;
  voter: boolean;
  address: string;
  version: string;
  degraded: boolean;
  alerts: boolean;
}

interface Incident {
  kind: string;
  name: string;
  text: string;
  since?: Stamp;
  until?: Stamp;
}

interface FleetEvent {
  time: Stamp;
  kind: string;
  text: string;
  since?: Stamp;
  until?: Stamp;
}

/** The answer to /v1/history. */
interface Samples {
  /** The seconds that each sample covers. */
  step: number;
  samples: Sample[];
}

interface Sample {
  time: Time;
  server: Reading | null;
  hcs: Reading[];
  players?: number;
}

interface Reading {
  name: string;
  /** 2, 3 and so on for further HCs of one name. */
  twin?: number;
  units: number;
  load: number;
  fps: number;
  lag: number;
}

/** The answer to /v1/timeline. */
interface Timeline {
  incidents: (Incident & { since: Stamp })[];
  /** The game server's have no name. */
  restarts: { time: Stamp; name: string; planned: boolean; text: string }[];
  matches: { id: string; world?: string; since: Stamp; until: Stamp }[];
}

/** The answer to /v1/week. */
interface Week {
  from: Stamp;
  until: Stamp;
  match_count: number;
  /** Crashes, restarts and script errors are then not known. */
  unsupervised?: boolean;
  working_seconds: number;
  trouble_seconds: number;
  crashes: ServerEnd[];
  restarts: ServerEnd[];
  hc_losses: number;
  new_script_errors: { file: string; line: number; text: string; count: number; match?: string }[];
  worst_minutes: { match: string; time: Stamp; fps: number; ai?: number }[];
}

interface ServerEnd {
  time: Stamp;
  match?: string;
  text: string;
}

/** One entry of /v1/matches. */
interface Match {
  id: string;
  started: Stamp;
  minutes: number;
  state: string;
  world?: string;
  result?: string;
  hc_count?: number;
  losses?: number;
  players_peak?: number;
  server_fps_min?: number;
  finding_count?: number;
}

/** The answer to /v1/stuck. */
interface World {
  world: string;
  worlds: string[];
  size: number;
  grid?: { x: GridAxis; y: GridAxis; digits: number };
  towns: { name: string; position: Position }[];
  watching: boolean;
  groups: number;
  recover: boolean;
  unwatched: string[];
  stuck: StuckGroup[];
  apart?: StuckGroup[];
  spots: Spot[];
}

/** Metres east and north. */
type Position = number[];

interface GridAxis {
  origin: number;
  step: number;
}

interface Place {
  position: Position;
  grid?: string;
  town?: string;
  town_distance?: number;
}

interface Spot extends Place {
  episodes: number;
  last: Stamp;
  vehicles: { class: string; episodes: number }[];
}

interface StuckGroup extends Place {
  group: string;
  owner: number;
  machine?: string;
  seconds: number;
  vehicle: string;
}

/** A stretch of time, with the moment in it that is marked. */
interface Span {
  after: Time;
  before: Time;
  at?: Time;
}

type Query = Record<string, string | number | undefined>;

/** What may stand in an element. Strings become text, never markup. */
type Child = Node | string | number | false | null | undefined | Child[];

/** A function is a listener, such as `onclick`. Siblings that may move are told apart by `data-key`. */
type Attributes = Record<string, string | number | boolean | undefined | ((event: any) => void)>;

/** One part of the page, with an address of its own. */
interface View {
  /** The address of the tab that it belongs to. */
  tab: string;
  /** For how many milliseconds what it has loaded stays good. A match's start or end cuts that short. */
  keep: number;
  load(query: URLSearchParams, status: Status): Promise<Draw>;
  /** What it shows until it has loaded. */
  meanwhile?: Draw;
}

type Draw = (status: Status) => Child;
