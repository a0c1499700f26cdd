/** The tokens that the user points at, which light up in every view. */
/** @import { Axis, Side } from "./api.js" */
/** @import { Numbered, Spot, Spots } from "./types.js" */

import { computed, signal, useLayoutEffect } from "../vendor/preact.js";
import { same } from "./arrays.js";

export class Focus {
  #hovered = signal(/** @type {Spots | null} */ (null));
  #resting = signal(/** @type {Spots | null} */ (null));
  #now = computed(() => this.#hovered.value ?? this.#resting.value ?? {});

  /** A component that reads this is drawn again as the pointer moves, so keep it small. @returns {Spots} */
  get now() {
    return this.#now.value;
  }

  /** @param {Spots | null} spots */
  hover(spots) {
    this.#hovered.value = spots;
  }

  /** Sets what stays lit when nothing is hovered. @param {Spots | null} spots */
  rest(spots) {
    if (!same(spots, this.#resting.peek())) this.#resting.value = spots;
  }

  /** Returns the properties that make an element light `spots` under the mouse or the keyboard. @param {Spots} spots */
  source(spots) {
    const enter = () => this.hover(spots);
    const leave = () => this.hover(null);
    return { onpointerenter: enter, onpointerleave: leave, onfocus: enter, onblur: leave };
  }
}

/** Keeps `spots` lit for as long as the component lasts. @param {Focus} focus @param {Spots | null} spots */
export function useResting(focus, spots) {
  useLayoutEffect(() => {
    focus.rest(spots);
    return () => focus.rest(null);
  }, [JSON.stringify(spots)]);
}

/** @param {Axis | Numbered} axis @param {number} index @returns {Spot | undefined} */
export function spotAt(axis, index) {
  if (!("groups" in axis) || !axis.groups[index]) return undefined;
  const rows = axis.groups[index].pieces;
  return { side: axis.side, rows, tokens: rows.map((row) => row + axis.shift) };
}

/** Returns the groups of an axis that a spot touches. @param {Axis | Numbered} axis @param {Spot} [spot] */
export function touched(axis, spot) {
  if (!("groups" in axis) || spot?.side !== axis.side) return [];
  const rows = spot.tokens?.map((token) => token - axis.shift) ?? spot.rows ?? [];
  return axis.groups.flatMap(({ pieces }, index) => (pieces.some((piece) => rows.includes(piece)) ? [index] : []));
}

/**
 * Returns the group that holds a row or column of the model, or -1 if it is left out.
 * @param {Axis} axis @param {number} piece
 */
export const groupOf = (axis, piece) => axis.groups.findIndex(({ pieces }) => pieces.includes(piece));

/** Returns an axis with one group for each label. @param {Side} side @param {string[]} labels @returns {Axis} */
export const axisOf = (side, labels, shift = 0) => ({
  side,
  shift,
  groups: labels.map((label, index) => ({ label, pieces: [index] })),
});
