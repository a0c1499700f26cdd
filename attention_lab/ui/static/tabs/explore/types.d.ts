import type { AsText, Axis, EveryHead, KindOfHeads, TextRun } from "../../core/api.js";
import type { Store } from "../../core/store.js";
import type { Caption, FullScene, Matrix, Page, Place, Reply, Scale } from "../../core/types.js";
import type { ComponentChildren } from "../../vendor/preact.js";
import type { Explorer } from "./explorer.js";

/** One answer holds every head, so the head on show is no part of the question. */
export type Input = Omit<FullScene, keyof Place>;

/** A conversation or a long text is answered as text, with no maps. */
export type Exploring = Store<Input, EveryHead | AsText>;

export type TextChoice = Required<NonNullable<Page["text"]>>;

/** What each view of a text is given. `question` is the one that `run` answers, and `details` are for a file. */
export interface TextProps {
  explorer: Explorer;
  question: Input;
  run: TextRun;
  choice: TextChoice;
  choose(fields: Partial<TextChoice>): void;
  details: Caption;
}

/** Everything on Explore, its link and its files are drawn from one of these. */
export interface Shown {
  /** The question that is answered, with the head on show. */
  scene: FullScene;
  /** The same for a view that depends neither on the head nor on how maps are drawn. It says which answer is meant. */
  question: Omit<Input, "view"> & { view: { new_answer: boolean } };
  data: EveryHead;
  /** Those of `scene.kind`. */
  maps: KindOfHeads;
  /** For a file: the head, and whether it is off. */
  title: string;
  /** For a file: the view's options, the model, the input and the edits. */
  details: Caption;
}

/** With the picked head's own numbers. */
export type ShownHead = Shown & { matrix: Matrix<Axis>; change: Matrix<Axis> | null };

/** What each of Explore's views is given. */
export type ViewProps<What = Shown> = { explorer: Explorer; shown: What };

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
