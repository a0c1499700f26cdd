import type { AsText, Axis, EveryHead, KindOfHeads, OfferedModel, Outcome, TextRun } from "../../core/api.js";
import type { Store } from "../../core/store.js";
import type { Caption, FullScene, Matrix, Page, Place, Reply, Scale } from "../../core/types.js";
import type { ComponentChildren } from "../../vendor/preact.js";
import type { explorerOf } from "./explorer.js";

/** One answer holds every head, so the head on show is no part of the question. */
export type Input = Omit<FullScene, keyof Place>;

/** A conversation or a long text is answered as text, with no maps. */
export type Exploring = Store<Input, EveryHead | AsText>;

/** The store, the page and the moves. They stay the same objects for as long as the tab lasts. */
export type Explorer = ReturnType<typeof explorerOf>;

/** The answer on show, and what follows from it. Picking another head changes none of this. */
export interface Answered {
  input: Input;
  /** The same for a view that does not depend on how maps are drawn. It says which answer is meant. */
  question: Omit<Input, "view"> & { view: { new_answer: boolean } };
  data: EveryHead;
  outcome: Outcome;
  can: OfferedModel["can"];
  /** The head that the model opened on. */
  opening: Place;
  /** Whether there is an answer that can be traced to the heads. */
  traceable: boolean;
  /** Whether the edited model was led along its answer from before the edits. */
  forced: boolean;
  /** Whether the rows then carry tokens that it no longer writes. */
  oldRows: boolean;
  /** For a file: the model, the input and the edits. */
  about: Caption;
}

/** With the head on show. Everything on Explore, its link and its files are drawn from one of these. */
export interface Shown extends Answered {
  /** The input and the head. */
  scene: FullScene;
  /** Those of `scene.kind`. */
  maps: KindOfHeads;
  /** For a file: the head, and whether it is off. */
  title: string;
  /** For a file: the view's options, and then `about`. */
  details: Caption;
}

/** A view takes the least of these three that it can, and is drawn again only when one of its props changes. */
export type AnswerProps = Explorer & Answered;
export type ViewProps = Explorer & Shown;
export type HeadProps = ViewProps & { matrix: Matrix<Axis>; change: Matrix<Axis> | null };

export type TextChoice = Required<NonNullable<Page["text"]>>;

/** What each view of a text is given. `question` is the one that `run` answers, and `details` are for a file. */
export interface TextProps extends Explorer {
  question: Input;
  run: TextRun;
  choice: TextChoice;
  choose(fields: Partial<TextChoice>): void;
  details: Caption;
  /** By layer and head, the share of the chosen words' weight that goes to the text, or to a source. */
  shares?: number[][];
}

/** Numbers for the heads of the kind on show, and what a saved grid says of them. */
export interface Colouring {
  scores: number[][];
  caption: Caption;
  scale?: Scale;
  feed?: number[];
  /** The text that a click on a head takes a patch from. */
  giver?: string;
}

/** A question that colours the grid, once it is answered. Its `account` stands under the grid. */
export type Ranking = { reply: Reply; colouring?: Colouring; account: ComponentChildren };
