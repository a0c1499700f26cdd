// Written by `python -m scripts.browser_types` from the types in ui/ and payloads/. Change those, not this.

export interface Api {
  add_lesson: { request: NewLesson; reply: OpenedLesson };
  alignment: { request: LongScene; reply: Alignments };
  arithmetic: { request: CellScene; reply: Arithmetic };
  block: { request: BlockScene; reply: OpenedBlock };
  by_hand: { request: HandRequest; reply: Worked };
  byte_pairs: { request: TokensScene; reply: Merges };
  cell_weights: { request: RankedScene; reply: RankedCell };
  compared: { request: Scene; reply: Compared };
  continuation: { request: Scene; reply: Continuation };
  cost: { request: CostRequest; reply: Costs };
  course: { request: QuickRequest; reply: Course };
  encoding: { request: EncodingRequest; reply: Encoding };
  every_head: { request: Scene; reply: EveryHead };
  every_mask: { request: EveryMaskScene; reply: Record<string, MaskCard> };
  export: { request: ExportScene; reply: Exported };
  export_text: { request: TextExportScene; reply: Exported };
  family_masks: { request: FamilyRequest; reply: Record<string, AppliedMask> };
  findings: { request: FindingsRequest; reply: Findings };
  hiding: { request: LongScene; reply: Hiding };
  induction: { request: SurveyRequest; reply: InductionGrid };
  journey: { request: JourneyScene; reply: Journey };
  key_groups: { request: Scene; reply: KeyGroups };
  lead_room: { request: Order; reply: Done };
  lens: { request: Scene; reply: LensTable };
  lesson: { request: LessonRequest; reply: OpenedLesson };
  lesson_file: { request: LessonUpload; reply: OpenedLesson };
  meaning: { request: MeaningScene; reply: Meaning };
  moved_sentence: { request: RotaryScene; reply: Moved };
  next_token_odds: { request: Scene; reply: Odds };
  one_head: { request: Scene; reply: OneHead };
  one_mask: { request: MaskScene; reply: OneMask };
  open_link: { request: LinkRequest; reply: LinkState };
  patched_shares: { request: PatchingScene; reply: PatchedShares };
  ping: { request: Request; reply: unknown };
  pruning: { request: PruningScene; reply: Pruning };
  pushes: { request: PushScene; reply: Pushes };
  qr_code: { request: AddressRequest; reply: QrCode };
  ranked_sources: { request: LongScene; reply: RankedSources };
  recorded_toy: { request: Recorded; reply: Toy };
  replay: { request: ReplayRequest; reply: Replay };
  roles: { request: SurveyRequest; reply: Record<string, KindRoles> };
  room: { request: RoomRequest; reply: RoomNews };
  room_answers: { request: AnswersRequest; reply: Exported };
  scaling: { request: Request; reply: Scaling };
  scheme: { request: SchemeRequest; reply: DrawnScheme };
  settings: { request: Request; reply: PageSettings };
  shading: { request: ShadingScene; reply: Shading };
  start_toy: { request: Start; reply: LiveToy };
  stop_writing: { request: StopScene; reply: StoppedReply };
  story: { request: Scene; reply: Story };
  strongest_cells: { request: HeadRequest; reply: StrongCells };
  structure: { request: Scene; reply: ModelStructure };
  text_cell: { request: TextCellScene; reply: TextCell };
  text_map: { request: MapScene; reply: TextMap };
  toy_frames: { request: FramesRequest; reply: LiveToy };
  toys: { request: Recorded; reply: Toys };
  two_orders: { request: OrderScene; reply: TwoOrders };
  upload: { request: Upload; reply: Uploaded };
  written_twice: { request: LongScene; reply: WrittenTwice };
}

export type Kind = "encoder" | "decoder" | "cross";
export type Stack = "encoder" | "decoder";
export type Side = "source" | "target" | "output";
export type Measure = "weights" | "scores" | "norms" | "rollout";
export type Rows = "read" | "predicted";
export type Choice = "none" | "causal" | "window" | "padding" | "leak";
export type Packed = PackedFloats | PackedHalves | PackedBytes | PackedFlags;
export type LinkState = State;

export interface AddressRequest {
  address: string;
}

export interface AlignmentChoice {
  layer: number;
  rows: Rows;
}

export interface Alignments {
  best: AlignmentChoice;
  choices: Record<Rows, WordAlignment>[];
}

export interface AllHeads {
  kinds: Record<string, KindOfHeads>;
  picture: PackedPicture | null;
}

export interface AnswersRequest {
  key: string;
  format?: "csv" | "xlsx";
}

export interface AppliedMask {
  queries: Axis;
  keys: Axis;
  mask: PackedFlags;
}

export interface Arithmetic {
  head: number;
  query: number;
  key: number;
  queries: string[];
  keys: string[];
  sides: AxisSides;
  q: number[];
  k: number[];
  products: number[];
  dot: number;
  divisor: number;
  divided: number;
  scale: "scale" | "scale_own" | "scale_edited" | "unscaled";
  position_bias: number | null;
  scores: number[];
  mask: boolean[];
  blind: boolean;
  top: number;
  powers: number[];
  total: number;
  weights: number[];
  values: PackedFloats;
  parts: PackedFloats;
  output: number[];
  on: boolean;
  merged: MergedCell | null;
}

export interface Arrows {
  q: number[] | null;
  k: number[][] | null;
  v: number[][] | null;
}

export interface AsText {
  text: TextRun;
  model: ModelDescription;
}

export interface Attendance {
  here: number;
  following: number;
  has_votes: boolean;
}

export interface Axis {
  side: Side;
  shift: number;
  groups: AxisGroup[];
}

export interface AxisGroup {
  label: string;
  pieces: number[];
}

export interface AxisSides {
  queries: Side;
  keys: Side;
}

export interface BlockScene {
  model: string;
  text: string;
  target?: string | null;
  pair?: string | null;
  picture?: string | null;
  chat?: Chat | null;
  writing?: Writing;
  intervention?: Intervention;
  kind?: Kind;
  layer?: number;
  head?: number;
  view?: View;
  block: string;
}

export interface BlockTensor {
  name: string;
  shape: number[];
  rows: Axis;
  columns?: Axis;
  ids?: number[];
  flags?: PackedFlags;
  broadcast?: number[];
  values?: PackedFloats;
  mask?: PackedFlags;
}

export interface Bug {
  place: HeadPlace;
  changed: Excerpt;
  original: Excerpt;
}

export interface CalledModule {
  name: string;
  type: string;
  given: number[];
  result: number[];
  parameters: number;
}

export interface Capabilities {
  purpose: string;
  answers: string;
  reads: "text" | "picture";
  accepts: string[];
  languages: string[];
  german_prompt: string | null;
  textbook: boolean;
  light: boolean;
  movable_positions: boolean;
  scaled: boolean;
  rotary: boolean;
  chats: boolean;
  diagnosable: boolean;
  states: boolean;
  nearest_words: boolean;
  logit_lens: boolean;
  patching: boolean;
  attribution: boolean;
  continues: boolean;
  classifies: boolean;
  sources: boolean;
  hiding: boolean;
  pruning: boolean;
}

export interface Cell {
  kind: Kind;
  query: number;
  key: number;
  layer?: number | null;
  head?: number | null;
}

export interface CellScene {
  model: string;
  text: string;
  target?: string | null;
  pair?: string | null;
  picture?: string | null;
  chat?: Chat | null;
  writing?: Writing;
  intervention?: Intervention;
  kind?: Kind;
  layer?: number;
  head?: number | null;
  view?: View;
  query?: number;
  key?: number | null;
}

export interface CellWeights {
  query: string;
  key: string;
  heads: Record<string, number[][]>;
}

export interface Chat {
  system?: string;
  earlier?: Message[];
}

export interface ChosenAlignment {
  layer: number;
  rows: Rows;
}

export interface Compared {
  head: HeadMap;
  outcome: Outcome;
}

export interface Contenders {
  step?: number;
  answer?: string | null;
  rival?: string | null;
}

export interface Continuation {
  shown: AsText | EveryHead;
}

export interface CostRequest {
}

export interface Costs {
  figures: Record<string, Figure>;
  takeovers: Record<string, number | null>;
  sizes: MeasuredLayer;
}

export interface Course {
  lessons: LessonSummary[];
}

export interface Design {
  stacks: "both" | "encoder" | "decoder";
  pre_norm: boolean;
  norm: "layer_norm" | "rms_norm";
  gated: boolean;
  activation: string;
  positions: "waves" | "learned" | "rotary" | "other";
  layers: number;
  heads: number;
  key_heads: number;
  d_model: number;
  d_k: number;
  d_ff: number;
  parameters: number;
}

export interface Done {
  done: boolean;
}

export interface Download {
  model: string;
  done: number;
  total: number;
}

export interface DrawnScheme {
  model: string;
  heads: number;
  head: number;
  table: PackedFloats;
  effect: PackedFloats;
  figure: Figure | null;
}

export interface Encoding {
  table: PackedFloats;
  similarity: PackedFloats;
  curves: Figure;
}

export interface EncodingRequest {
  length: number;
  d_model: number;
  base: number;
  dimensions: number[];
}

export interface Envelope {
  name: string;
  request?: unknown;
  languages?: string[];
  password?: string | null;
  key?: string | null;
  visitor?: string;
  stream?: boolean;
}

export interface EveryHead {
  kinds: Record<string, KindOfHeads>;
  picture: PackedPicture | null;
  outcome: Outcome;
  model: ModelDescription;
}

export interface EveryMaskScene {
  model: string;
  text: string;
  target?: string | null;
  pair?: string | null;
  picture?: string | null;
  chat?: Chat | null;
  writing?: Writing;
  intervention?: Intervention;
  kind?: Stack;
  layer?: number;
  head?: number | null;
  view?: View;
  choice?: Choice;
  window?: number;
  neighbour?: string;
}

export interface ExampleEdits {
  edits: Record<string, any>[];
  conversations: string[];
}

export interface Examples {
  sentences: string[];
  orders: string[];
  masked: string;
  neighbour: string;
  pair: string | null;
}

export interface Excerpt {
  file: string;
  first: number;
  lines: [string, boolean][];
}

export interface ExportScene {
  model: string;
  text: string;
  target?: string | null;
  pair?: string | null;
  picture?: string | null;
  chat?: Chat | null;
  writing?: Writing;
  intervention?: Intervention;
  kind?: Kind;
  layer?: number;
  head?: number | null;
  view?: View;
  format: "csv" | "npz" | "html";
  caption?: string;
  glosses?: boolean;
}

export interface Exported {
  content: string;
}

export interface FamilyRequest {
  model: string;
  text: string;
}

export interface Figure {
  data: Record<string, any>[];
  layout: Record<string, any>;
}

export interface Findings {
  findings: ShownFinding[];
  notes: string[];
  builds: number | null;
  old: string | null;
}

export interface FindingsRequest {
  model: string;
}

export interface FollowedWord {
  word: number | null;
  kind: Kind;
  layer: number;
  box: "tokens" | "embedding" | "positions" | "attention" | "attention_norm" | "feed" | "feed_norm" | "memory" | "linear" | "softmax" | "answer";
  step: "vector" | "query" | "key" | "score" | "weight" | "value" | "mix" | null;
  whole: boolean;
}

export interface FramesRequest {
  id: string;
  digits?: string | null;
  first?: number;
  last?: number;
}

export interface HandRequest {
  q: number[][];
  k: number[][];
  v: number[][];
  causal?: boolean;
}

export interface Head {
  kind: Kind;
  layer: number;
  head?: number | null;
}

export interface HeadMap {
  measure: Measure;
  queries: Axis;
  keys: Axis;
  without_first: boolean;
  values: Packed;
  mask: PackedFlags;
  difference: PackedFloats | PackedHalves | PackedBytes | PackedFlags | null;
  partly: PackedFlags | null;
}

export interface HeadPlace {
  kind: Kind;
  layer: number;
  head: number | null;
}

export interface HeadRequest {
  model: string;
  kind: Kind;
  layer: number;
  head: number;
}

export interface Heads {
  layer?: number | null;
  head?: number | null;
}

export interface Hiding {
  label: string;
  words: Axis;
  change: number[];
  attention: PackedFloats;
  read_from: number[];
  tokens: number;
}

export interface InductionGrid {
  scores: number[][];
  text: string;
}

export interface Intervention {
  heads_off?: Head[];
  blocked?: Cell[];
  hidden?: Key[];
  masks?: Mask[];
  positions_off?: Stack[];
  padding_mask?: boolean;
  scaling?: boolean;
  temperature?: number;
  mean_ablation?: boolean;
  patches?: Patch[];
  parts_off?: Part[];
}

export interface Journey {
  source: [string, number][];
  word: number;
  written: [string, number][];
  candidates: OutputChoice[];
  outputs: number;
  last: boolean;
  stops: Stop[];
  story: Story;
  output: string;
  notices: Record<string, string>;
}

export interface JourneyScene {
  model: string;
  text: string;
  target?: string | null;
  pair?: string | null;
  picture?: string | null;
  chat?: Chat | null;
  writing?: Writing;
  intervention?: Intervention;
  kind?: Kind;
  layer?: number;
  head?: number | null;
  view?: View;
  word?: number | null;
}

export interface Key {
  stack: Stack;
  position: number;
}

export interface KeyGroups {
  groups: number[][];
  tokens: Axis;
  weights: PackedFloats;
  mask: PackedFlags;
  token_bytes: number;
  model_bytes: number;
  longest: number;
  layers: number;
}

export interface KindOfHeads {
  measure: Measure;
  queries: Axis;
  keys: Axis;
  without_first: boolean;
  values: Packed;
  mask: PackedFlags;
  difference: PackedFloats | PackedHalves | PackedBytes | PackedFlags | null;
  partly: PackedFlags | null;
  columns: (number | null)[];
  pooled: boolean;
  on: boolean[][];
  entropy: number[][];
  distance: number[][];
  clearest: [number, number];
  importance?: number[][];
}

export interface KindRoles {
  sentences: number;
  heads: [string, number, boolean][][];
}

export interface LabelShare {
  label: string;
  p: number;
  before: number;
}

export interface Led {
  call: string;
  step: string;
  in_lesson: boolean;
  version: string;
  yours: boolean;
  view: LinkState | null;
}

export interface LensTable {
  read: string[];
  layers: [string, number][][];
}

export interface LessonPlace {
  id: string;
  step?: number;
}

export interface LessonRequest {
  id: string;
}

export interface LessonStep {
  predict: string;
  choices: string[];
  do: string;
  explain: string;
  answer: number;
  show: LinkState;
  done: LinkState | null;
}

export interface LessonSummary {
  id: string;
  part: string;
  title: string;
  about: string;
  minutes: number;
  models: string[];
}

export interface LessonUpload {
  name: string;
  content: string;
}

export interface LinkRequest {
  link: string;
}

export interface LiveToy {
  format_version?: number;
  finished: boolean;
  source: string[];
  target: string[];
  answer: string[];
  masks: Record<string, PackedFlags>;
  frames: ToyFrame[];
  id: string;
}

export interface LongScene {
  model: string;
  text: string;
  target?: string | null;
  pair?: string | null;
  picture?: string | null;
  chat?: Chat | null;
  writing?: Writing;
  intervention?: Intervention;
  kind?: Kind;
  layer?: number;
  head?: number | null;
  view?: View;
}

export interface MapScene {
  model: string;
  text: string;
  target?: string | null;
  pair?: string | null;
  picture?: string | null;
  chat?: Chat | null;
  writing?: Writing;
  intervention?: Intervention;
  kind?: Kind;
  layer?: number;
  head?: number | null;
  view?: View;
  zoom?: [number, number] | null;
}

export interface MarkedPart {
  text: string;
  label: string;
  p: number;
  step: number | null;
}

export interface Mask {
  stack: Stack;
  pattern: "causal" | "window" | "none";
  window?: number;
}

export interface MaskCard {
  mask: PackedFlags;
  output: [string, boolean][];
  p: number | null;
  forced: boolean;
}

export interface MaskScene {
  model: string;
  text: string;
  target?: string | null;
  pair?: string | null;
  picture?: string | null;
  chat?: Chat | null;
  writing?: Writing;
  intervention?: Intervention;
  kind?: Stack;
  layer?: number;
  head?: number | null;
  view?: View;
  choice?: Choice;
  window?: number;
  neighbour?: string;
}

export interface Meaning {
  words: string[];
  word: string;
  nearest: [string, number][][];
  second: SecondMeaning | null;
}

export interface MeaningScene {
  model: string;
  text: string;
  target?: string | null;
  pair?: string | null;
  picture?: string | null;
  chat?: Chat | null;
  writing?: Writing;
  intervention?: Intervention;
  kind?: Kind;
  layer?: number;
  head?: number | null;
  view?: View;
  word?: string;
  other?: string;
}

export interface MeasuredLayer {
  d_model: number;
  heads: number;
  device: string;
}

export interface MergeRule {
  number: number;
  left: string;
  right: string;
}

export interface MergedCell {
  weights: number[];
  rows: number;
  weight: number;
}

export interface MergedPiece {
  label: string;
  start: number;
  made: number;
  joined: number | null;
  id: number | null;
}

export interface MergedText {
  characters: number;
  pieces: MergedPiece[];
}

export interface Merges {
  texts: MergedText[];
  rules: MergeRule[];
  all_rules: number;
}

export interface Message {
  role: "user" | "assistant";
  content: string;
}

export interface ModelDescription {
  can: Capabilities;
  layers: Record<string, number>;
  heads: Record<string, number>;
}

export interface ModelPart {
  role: "embedding" | "positions" | "segments" | "layer_norm" | "rms_norm" | "attention" | "feed" | "add" | "linear" | "tokens";
  where: "before" | "layer" | "after";
  skips: number;
  shape: number[];
  modules: CalledModule[];
  vector: PackedFloats | null;
}

export interface ModelStructure {
  tokens: [string, number][];
  layer: number;
  parts: ModelPart[];
  design: Design;
}

export interface Moment {
  kind: Kind;
  layer: number;
  head: number | null;
  step: number | null;
}

export interface Moved {
  tokens: Axis;
  positions: number[];
  scores: PackedFloats;
  mask: PackedFlags;
  difference: number;
  pairs: TurningPair[];
  layers: number;
  heads: number;
}

export interface MovedHead {
  kind: Kind;
  layer: number;
  head: number | null;
  moved: number;
}

export interface NamedNumber {
  label: string;
  value: number;
  before: number;
}

export interface NewLesson {
  name: string;
  content: string;
  key: string;
}

export interface NextToken {
  label: string;
  text: string;
  own: number;
  chance: number;
}

export interface Odds {
  likeliest: NextToken[];
  draws: NextToken[];
  possible: number;
  vocabulary: number;
}

export interface OfferedModel {
  can: Capabilities;
  layers: Record<string, number>;
  heads: Record<string, number>;
  id: string;
  name: string;
  listed: boolean;
  group: string;
  family: string | null;
  megabytes: number | null;
  downloaded: boolean;
  examples: Examples;
  builds: number | null;
}

export interface OneHead {
  head: HeadMap;
}

export interface OneMask {
  scores: HeadMap;
  weights: HeadMap;
  batch: PaddedBatch | null;
  outcome: Outcome;
}

export interface OneOrder {
  outcome: Outcome;
  before: HeadMap;
  after: HeadMap;
}

export interface OpenCell {
  query: number;
  key: number | null;
}

export interface OpenedBlock {
  formula: string;
  code: Excerpt[];
  tensors: BlockTensor[];
  output: string;
  notices: Record<string, string>;
}

export interface OpenedLesson {
  id: string;
  part: string;
  title: string;
  about: string;
  minutes: number;
  models: string[];
  steps: LessonStep[];
}

export interface Order {
  key: string;
  tab?: string;
  leading?: boolean | null;
  view?: Record<string, any> | null;
  reveal?: LessonPlace | null;
  conceal?: LessonPlace | null;
  new_class?: boolean;
}

export interface OrderGap {
  before: number;
  after: number;
}

export interface OrderScene {
  model: string;
  text: string;
  target?: string | null;
  pair?: string | null;
  picture?: string | null;
  chat?: Chat | null;
  writing?: Writing;
  intervention?: Intervention;
  kind?: Kind;
  layer?: number;
  head?: number | null;
  view?: View;
  other: string;
}

export interface Outcome {
  edited: boolean;
  before: [string, boolean][];
  after: [string, boolean][];
  glosses: Record<string, string | null> | null;
  followed: string | null;
  prompt: string | null;
  given: boolean;
  follows_new: boolean;
  words: Axis;
  labels: LabelShare[];
  marked: MarkedPart[];
  numbers: NamedNumber[];
  steps: StepShare[];
  tokens: Tokens;
  notices: Record<string, string>;
  later: MovedHead | null;
  painting: PackedPainting | null;
}

export interface OutputChoice {
  label: string;
  id: number;
  logit: number;
  probability: number;
}

export interface PackedBytes {
  shape: number[];
  bytes: string;
  steps: number[];
}

export interface PackedFlags {
  shape: number[];
  bits: string;
}

export interface PackedFloats {
  shape: number[];
  floats: string;
}

export interface PackedHalves {
  shape: number[];
  float16: string;
}

export interface PackedPainting {
  url: string;
  rows: number;
  columns: number;
  codes: number[];
  weights: PackedFloats;
  mask: PackedFlags;
  before: string | null;
}

export interface PackedPicture {
  url: string;
  rows: number;
  columns: number;
  first: number;
}

export interface PaddedBatch {
  rows: string[][];
  leak: number;
  repeated: boolean;
}

export interface Page {
  section: "model" | "meaning" | "hand" | "scaling" | "cost" | "live" | "replay" | "break" | "encoding" | "order" | "schemes" | "tokens" | "sampling" | "cache" | "groups" | "rotary" | "story" | "changed" | null;
  calm: boolean;
  blocking: boolean;
  everywhere: boolean;
  glosses: boolean | null;
  zooms: Record<string, [number, number] | null>;
  side: "lines" | "picture" | "painting" | "steps" | "inside" | "change" | null;
  cell: OpenCell | null;
  step: number | null;
  patch: number;
  painted: number | null;
  rank: "none" | "importance" | "entropy" | "distance" | "induction" | "cell" | "push" | "patching";
  contenders: Contenders | null;
  sorted: boolean;
  drawers: ("prune" | "align" | "hide" | "compare" | "lens" | "families" | "sources" | "strongest")[];
  seed: number;
  alignment: ChosenAlignment | null;
  compared: string | null;
  text: TextChoice | null;
  journey: FollowedWord | null;
  part: number | null;
  change: "stacks" | "order" | "norm" | "feed" | "positions" | "keys" | null;
  story: StoryPlace | null;
  arrows: Arrows | null;
  hand: HandRequest | null;
  row: number;
  tokens: number;
  encoding: EncodingRequest | null;
  scheme: "sinusoids" | "bert" | "gpt2" | "vit" | "t5" | "rotary" | null;
  scheme_head: number;
  task: "copy" | "reverse" | "sort" | null;
  live: Moment | null;
  replay: ReplayMoment | null;
  broken: Moment | null;
  variant: string | null;
  mystery: boolean;
  merges: number | null;
  cached: boolean;
  group: number | null;
  unshared: boolean;
  context: number;
  handout: string | null;
}

export interface PageSettings {
  language: string;
  languages: Record<string, string>;
  messages: Record<string, string>;
  themes: Record<string, Theme>;
  heatmap: Figure;
  sides: Record<string, AxisSides>;
  models: OfferedModel[];
  examples: ExampleEdits;
  samples: string[];
  upload_bytes: number;
  replays: string[];
  lessons: LessonSummary[];
  may_train: boolean;
  join_address: string | null;
  join_password: string | null;
}

export interface PageWords {
  language: string;
  languages: Record<string, string>;
  messages: Record<string, string>;
}

export interface Part {
  kind: Kind;
  name: "attention_residual" | "attention_norm" | "feed" | "feed_residual" | "feed_norm";
  layer?: number | null;
}

export interface Patch {
  kind: Kind;
  layer: number;
  head: number;
  text: string;
}

export interface PatchedShares {
  heads: Record<string, number[][]>;
  step: number;
  answer: string;
  rival: string;
  same_answer: boolean;
  giver_tokens: string[];
}

export interface PatchingScene {
  model: string;
  text: string;
  target?: string | null;
  pair?: string | null;
  picture?: string | null;
  chat?: Chat | null;
  writing?: Writing;
  intervention?: Intervention;
  kind?: Kind;
  layer?: number;
  head?: number | null;
  view?: View;
  giver: string;
}

export interface Pruning {
  figure: Figure;
  breaks: Record<string, number | null>;
  order: HeadPlace[];
}

export interface PruningScene {
  model: string;
  text: string;
  target?: string | null;
  pair?: string | null;
  picture?: string | null;
  chat?: Chat | null;
  writing?: Writing;
  intervention?: Intervention;
  kind?: Kind;
  layer?: number;
  head?: number | null;
  view?: View;
  seed?: number;
}

export interface PushScene {
  model: string;
  text: string;
  target?: string | null;
  pair?: string | null;
  picture?: string | null;
  chat?: Chat | null;
  writing?: Writing;
  intervention?: Intervention;
  kind?: Kind;
  layer?: number;
  head?: number | null;
  view?: View;
  contenders?: Contenders;
}

export interface Pushes {
  heads: Record<string, number[][]>;
  step: number;
  answer: string;
  rival: string;
  feed_forward: number[];
  embedding: number;
  biases: number;
  difference: number;
  likeliest: string[];
}

export interface QrCode {
  url: string;
}

export interface QuickRequest {
}

export interface RankedCell {
  cell: CellWeights | null;
}

export interface RankedScene {
  model: string;
  text: string;
  target?: string | null;
  pair?: string | null;
  picture?: string | null;
  chat?: Chat | null;
  writing?: Writing;
  intervention?: Intervention;
  kind?: Kind;
  layer?: number;
  head?: number | null;
  view?: View;
  query: number;
  key: number;
}

export interface RankedSource {
  text: string;
  drop: number;
  attention: number;
  tokens: [number, number];
  typed: TypedPlace | null;
}

export interface RankedSources {
  sources: RankedSource[];
  by_words: boolean;
  notice: string | null;
  answer: string;
}

export interface Recorded {
  task?: "copy" | "reverse" | "sort";
  variant?: string;
}

export interface Replay {
  probes: ReplaySentence[];
  frames: ReplayFrame[];
  figure: Figure;
  guessing: boolean;
}

export interface ReplayFrame {
  step: number;
  probes: ReplayLook[];
}

export interface ReplayLook {
  output: string;
  weights: Record<string, PackedHalves>;
}

export interface ReplayMoment {
  kind: Kind;
  layer: number;
  head: number | null;
  step: number | null;
  model: string;
  sentence: number;
}

export interface ReplayRequest {
  of: string;
}

export interface ReplaySentence {
  source: string;
  answer: string;
  tokens: Tokens;
}

export interface Reply {
  data?: unknown;
  loading?: Download;
  error?: string;
  again?: boolean;
  weights?: [string, string];
  locked?: PageWords;
  progress?: WorkDone;
  part?: unknown;
  server?: string;
}

export interface Request {
}

export interface RoomNews {
  hosted: boolean;
  attendance: Attendance | null;
  tally: Tally | null;
  lead: Led | null;
}

export interface RoomRequest {
  voter: string;
  key?: string;
  tab?: string;
  place?: LessonPlace | null;
  votes?: Vote[];
  left?: string;
  seen?: string;
}

export interface RotaryScene {
  model: string;
  text: string;
  target?: string | null;
  pair?: string | null;
  picture?: string | null;
  chat?: Chat | null;
  writing?: Writing;
  intervention?: Intervention;
  kind?: Kind;
  layer?: number;
  head?: number | null;
  view?: View;
  shift?: number;
  gap?: number;
}

export interface SavedRun {
  settings: SavedSettings;
  pieces: AllHeads;
  words: AllHeads | null;
  outcome: Outcome | null;
  text: string;
  intervention: Intervention;
  place: HeadPlace | null;
  view: View;
  glosses: boolean;
}

export interface SavedSettings {
  themes: Record<string, Theme>;
  heatmap: Figure;
  sides: Record<string, AxisSides>;
  messages: Record<string, string>;
}

export interface SavedText {
  run: TextRun;
  places: ([number | null, number | null])[];
  shown: number;
  rows: PackedHalves;
}

export interface SavedTextPage {
  settings: SavedSettings;
  text: SavedText;
  intervention: Intervention;
}

export interface Scaling {
  keys: number;
  figures: Record<string, Figure>;
}

export interface Scene {
  model: string;
  text: string;
  target?: string | null;
  pair?: string | null;
  picture?: string | null;
  chat?: Chat | null;
  writing?: Writing;
  intervention?: Intervention;
  kind?: Kind;
  layer?: number;
  head?: number | null;
  view?: View;
}

export interface SchemeRequest {
  scheme: "sinusoids" | "bert" | "gpt2" | "vit" | "t5" | "rotary";
  head?: number;
}

export interface SecondMeaning {
  nearest: [string, number][][];
  similarity: number[];
}

export interface Shading {
  weights: PackedFloats;
  heads: number[][];
}

export interface ShadingScene {
  model: string;
  text: string;
  target?: string | null;
  pair?: string | null;
  picture?: string | null;
  chat?: Chat | null;
  writing?: Writing;
  intervention?: Intervention;
  kind?: Kind;
  layer?: number;
  head?: number | null;
  view?: View;
  heads?: Heads;
  span?: [number, number] | null;
  towards?: [number, number] | null;
}

export interface ShownFinding {
  name: string;
  message: string;
  evidence: string;
  lesson: string;
  line: string | null;
  code: string;
  picture: ShownGrid | null;
}

export interface ShownGrid {
  caption: string;
  rows: string[];
  columns: string[];
  cells: ((number | null)[])[];
  shades: number[][];
  marked: boolean[][];
}

export interface Start {
  task?: "copy" | "reverse" | "sort";
  variant?: string;
  key?: string;
  seed?: number;
  digits?: string | null;
}

export interface State {
  tab: "explore" | "anatomy" | "positions" | "masks" | "train" | "lessons";
  scene: Record<string, any> | null;
  page: Page;
  lesson: LessonPlace | null;
  without_picture: boolean;
}

export interface StepShare {
  label: string;
  p: number;
  before: number;
  candidates: [string, number][];
}

export interface Stop {
  kind: Kind;
  layer: number;
  box: "tokens" | "embedding" | "positions" | "attention" | "attention_norm" | "feed" | "feed_norm" | "memory" | "linear" | "softmax" | "answer";
  vectors: Vector[];
  weights?: number[];
}

export interface StopScene {
  model: string;
  text: string;
  target?: string | null;
  pair?: string | null;
  picture?: string | null;
  chat?: Chat | null;
  writing?: Writing;
  intervention?: Intervention;
  kind?: Kind;
  layer?: number;
  head?: number | null;
  view?: View;
}

export interface StoppedReply {
  tokens: number | null;
}

export interface Story {
  kind: Kind;
  layer: number;
  head: number;
  query: number;
  queries: string[];
  keys: string[];
  written: string[] | null;
  special: boolean[];
  query_inputs: PackedFloats;
  key_inputs: PackedFloats | null;
  corners: PackedFloats;
  q: PackedFloats;
  k: PackedFloats;
  v: PackedFloats;
  scores: PackedFloats;
  mask: PackedFlags;
  weights: PackedFloats;
  output: PackedFloats;
}

export interface StoryPlace {
  step: "vector" | "query" | "key" | "score" | "weight" | "value" | "mix";
  word: number | null;
}

export interface StrongCell {
  tokens: string[];
  row: number[];
  query: number | null;
  key: number;
  labels: [string, string];
  weight: number;
}

export interface StrongCells {
  examples: StrongCell[];
}

export interface SurveyRequest {
  model: string;
}

export interface Tally {
  voted: number;
  counts: number[] | null;
  mine: number | null;
  full: boolean;
}

export interface TextCell {
  cell: Arithmetic;
  listed: number[];
  other_keys: number;
  other_powers: number;
  sharing: number[];
}

export interface TextCellScene {
  model: string;
  text: string;
  target?: string | null;
  pair?: string | null;
  picture?: string | null;
  chat?: Chat | null;
  writing?: Writing;
  intervention?: Intervention;
  kind?: Kind;
  layer?: number;
  head?: number | null;
  view?: View;
  span?: [number, number] | null;
  query?: number | null;
  key?: number | null;
}

export interface TextChoice {
  layer: number | null;
  head: number | null;
  span: [number, number] | null;
  source: [number, number] | null;
  side: "heads" | "sources" | "map" | "inside" | "examples";
  zoom: [number, number] | null;
}

export interface TextExportScene {
  model: string;
  text: string;
  target?: string | null;
  pair?: string | null;
  picture?: string | null;
  chat?: Chat | null;
  writing?: Writing;
  intervention?: Intervention;
  kind?: Kind;
  layer?: number;
  head?: number | null;
  view?: View;
  format: "csv" | "npz" | "html";
  caption?: string;
  glosses?: boolean;
  heads?: Heads;
}

export interface TextMap {
  queries: Axis;
  keys: Axis;
  values: PackedFloats;
  mask: PackedFlags;
  zoomed: boolean;
}

export interface TextRun {
  tokens: string[];
  labels: string[];
  words: number[];
  special: number[];
  sinks: number[];
  written: number;
  steps: WrittenToken[];
  reply: string;
  before: string | null;
  ended: boolean;
  on: boolean[][];
  has_maps: boolean;
  notices: string[];
}

export interface Theme {
  ink: string;
  faint: string;
  rule: string;
  card: string;
  query: string;
  key: string;
  value: string;
  sequential: string[];
  diverging: string[];
  series: string[];
  template: Record<string, any>;
}

export interface Tokens {
  source: string[];
  target: string[];
}

export interface TokensScene {
  model: string;
  text: string;
  target?: string | null;
  pair?: string | null;
  picture?: string | null;
  chat?: Chat | null;
  writing?: Writing;
  intervention?: Intervention;
  kind?: Kind;
  layer?: number;
  head?: number | null;
  view?: View;
  other?: string;
}

export interface Toy {
  format_version?: number;
  finished: boolean;
  source: string[];
  target: string[];
  answer: string[];
  masks: Record<string, PackedFlags>;
  frames: ToyFrame[];
}

export interface ToyFrame {
  step: number;
  loss: number;
  accuracy: number;
  output: string[];
  weights: Record<string, PackedHalves>;
}

export interface Toys {
  bugs: Record<string, Bug>;
  steps: number;
  figures: Record<string, Figure>;
}

export interface TurningPair {
  number: number;
  query: number[][];
  key: number[][];
}

export interface TwoOrders {
  sentences: OneOrder[];
  gap: OrderGap | null;
}

export interface TypedPlace {
  box: number;
  start: number;
  end: number;
}

export interface Upload {
  content: string;
}

export interface Uploaded {
  picture: string;
}

export interface Vector {
  role: "token" | "position" | "placed" | "read" | "rest" | "attended" | "hidden" | "fed" | "sum" | "normed";
  values: PackedFloats;
  key?: number;
}

export interface View {
  measure?: Measure;
  words?: boolean;
  hide_special?: boolean;
  hide_first?: boolean;
  rows?: Rows;
  importance?: boolean;
  new_answer?: boolean;
  as_text?: boolean | null;
}

export interface Vote {
  id: string;
  step?: number;
  choice: number;
}

export interface WordAlignment {
  target: Axis;
  source: Axis;
  weights: PackedFloats;
  links: [number, number][];
  accuracy: number | null;
}

export interface WorkDone {
  done: number;
  total: number;
}

export interface Worked {
  dots: number[][];
  divisor: number;
  scores: number[][];
  mask: boolean[][];
  weights: number[][];
  output: number[][];
}

export interface Writing {
  new_tokens?: number;
  temperature?: number;
  top_k?: number;
  top_p?: number;
  seed?: number;
}

export interface WritingStep {
  label: string;
  computed: number;
  seconds: number;
  kept_bytes: number;
}

export interface WrittenToken {
  p: number;
  candidates: [string, number][];
}

export interface WrittenTwice {
  tokens: number;
  uncached: WritingStep[];
  cached: WritingStep[];
  difference: number;
}
