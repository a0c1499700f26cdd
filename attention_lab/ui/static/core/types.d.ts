/** The page's own types. Those of what Python sends and takes are generated, in api.d.ts. */
import type { Signal } from "../vendor/preact.js";
import type { Api, Axis, Intervention, Kind, LinkState, Scene, Side, WorkDone } from "./api.js";

/** With every default filled in, as the page holds it. */
export type Whole<T> = T extends (infer Item)[]
  ? Whole<Item>[]
  : T extends object
    ? { [Name in keyof T]-?: Whole<T[Name]> }
    : T;

export type Question<Name extends keyof Api> = Api[Name]["request"];
export type Answer<Name extends keyof Api> = Api[Name]["reply"];

/** `lost`: the server was not reached. `again`: the same request may succeed later. */
export type Failure = { error: string; lost?: boolean; again?: boolean };
export type Result<Data> = { data: Data } | Failure;

/**
 * What a view shows: the last answer together with its question, or null for both before the first. `state` says how
 * they stand to what is asked now: "typed" is a question that has not been submitted, "idle" is no question.
 */
export type Reply<Asked = object, Data = unknown> = (
  | { question: Asked; answer: Data }
  | { question: null; answer: null }
) & {
  state: "idle" | "current" | "working" | "typed" | "refused" | "offline";
  current: boolean;
  failure: Failure | null;
  /** Whether the next answer has been awaited for long enough to fade this one. */
  slow: boolean;
  /** What a handler that streams has told so far of the answer on its way. */
  news: Signal<News>;
  retry(): void;
  /** Asks again although there is an answer, which stays meanwhile. */
  refresh(): void;
};

export type News = { progress?: WorkDone; part?: { reply: string; tokens: number } };

/** What the component of a tab, or of a section of one, is given. */
export interface TabProps {
  name: LinkState["tab"];
  /** Of the link that it was opened from. */
  scene: object | null;
  page: Page;
  /** False while another tab or section is on show. It stays mounted, and keeps its state. */
  active: boolean;
  /** Set by `useStore`: gives the Scene for the address bar, or null while the next is on its way. */
  link: Signal<(() => object | null) | null>;
  report(message: string): void;
  startLesson(id: string): void;
}

/** How an Exchange reaches whoever answers it. The signal says that the answer is no longer wanted. */
export interface Line<Asked, Data> {
  send(question: Asked, signal: AbortSignal, listener: (news: News) => void): Promise<Result<Data>>;
  whenBack(): Promise<void>;
}

export type Edits = Whole<Omit<Intervention, "masks" | "padding_mask">>;
export type FullScene = Whole<Omit<Scene, "intervention">> & { intervention: Edits };
/** What every tab's Scene has. */
export type EditedScene = Pick<FullScene, "model" | "text" | "intervention"> & Partial<FullScene>;
/** A head; with `head` null, a layer's mean. */
export type Place = { kind: Kind; layer: number; head: number | null };

/** What is open or chosen on a tab. Each field is a signal (core/reactive.js), and the whole is the `page` of the tab's link. */
export type Page = Partial<LinkState["page"]>;

/** Places in a sentence, or rows of the model. They differ only where a row carries the token that it predicts. */
export type Spot = { side: Side; tokens?: number[]; rows?: number[] };
export type Spots = { query?: Spot; key?: Spot };

/** One that starts below 0 is drawn in two hues. */
export type Scale = { low: number; high: number };
/** An axis of positions or dimensions, which have numbers and no labels. */
export type Numbered = { count: number };
/** What lies along one side of a heatmap. */
export type Along = Axis | Numbered;
/** [row, column]. -1 is a label. */
export type CellAt = [number, number];

export interface Matrix<Labels = Along> {
  rows: Labels;
  columns: Labels;
  rowTitle: string;
  columnTitle: string;
  /** Row by row. */
  values: Float32Array | Uint8Array;
  /** 0 where blocked. */
  mask?: Float32Array | Uint8Array;
  /** 1 where an edit blocks some of the pieces or heads that a cell joins. */
  partly?: Float32Array | Uint8Array;
  scale: Scale;
  /** What one value is called. */
  name: string;
  /** The values travelled as bytes. */
  approximate?: boolean;
  /** How many decimals are true, if fewer than 4. */
  digits?: number;
  /** Cells stay square, although the axes have no labels. */
  square?: boolean;
  /** Thin columns are never averaged. Whoever sets this gives each column a pixel or more. */
  smooth?: boolean;
  /** The values are a mask's own. */
  flags?: boolean;
  /** A blocked cell still has a value, such as a score. */
  underMask?: boolean;
}

/** What a saved figure says of itself: a title, and then lines of detail. */
export type Caption = string[];
export type Drawing = { width: number; height: number; content: (Element | false)[] };

export type Attributes = Record<string, unknown>;
export type Plot = { data: Attributes[]; layout: Attributes };

declare global {
  var Plotly: {
    react(element: HTMLElement, data: Attributes[], layout: Attributes, config: Attributes): Promise<unknown>;
    restyle(element: HTMLElement, changes: Attributes): Promise<unknown>;
    purge(element: HTMLElement): void;
    toImage(figure: Plot, options: Attributes): Promise<string>;
  };
  interface Uint8ArrayConstructor {
    fromBase64?(text: string): Uint8Array<ArrayBuffer>;
  }
}
