/** Lights up the same tokens in every view. */

/**
 * @typedef {{side: string, shift: number, groups: {label: string, pieces: number[]}[]}} Axis
 * @typedef {{side: string, tokens?: number[], rows?: number[]}} Spot Places in a sentence, or rows of the model.
 *   They differ only where a decoder's rows carry the token predicted.
 * @typedef {{query?: Spot, key?: Spot}} Focus
 */

export function createLink() {
  const listeners = [];
  let hovered = null;
  let resting = null;
  const link = {
    now: () => hovered ?? resting ?? {},
    on: (listener) => void listeners.push(listener),
    /** @param {Focus | null} focus */
    hover: (focus) => ((hovered = focus), tell()),
    /** What stays lit when nothing is hovered. */
    rest: (focus) => ((resting = focus), tell()),
    /** Properties that make an element light `focus` under the mouse or the keyboard. */
    source: (focus) => {
      const [enter, leave] = [() => link.hover(focus), () => link.hover(null)];
      return { onpointerenter: enter, onpointerleave: leave, onfocus: enter, onblur: leave };
    },
  };
  const tell = () => listeners.forEach((listener) => listener(link.now()));
  return link;
}

/** @param {Axis} axis @returns {Spot | undefined} */
export function spotAt(axis, index) {
  const rows = axis.groups?.[index]?.pieces;
  return rows && { side: axis.side, rows, tokens: rows.map((row) => row + axis.shift) };
}

/** The groups of an axis that a spot touches. @returns {number[]} */
export function touched(axis, spot) {
  if (!spot || spot.side !== axis.side) return [];
  const rows = spot.tokens?.map((token) => token - axis.shift) ?? spot.rows;
  return axis.groups.flatMap(({ pieces }, index) => (pieces.some((piece) => rows.includes(piece)) ? [index] : []));
}

/** An axis with one group for each label. */
export const axisOf = (side, labels, shift = 0) => ({
  side,
  shift,
  groups: labels.map((label, index) => ({ label, pieces: [index] })),
});

/** Gives the class "lit" to the elements that stand for those groups. */
export const light = (elements, indices) =>
  elements.forEach((element, index) => element.classList.toggle("lit", indices.includes(index)));
