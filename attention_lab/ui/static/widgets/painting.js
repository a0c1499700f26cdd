/** A painter's picture, patch by patch, with the word that each patch read. */
/** @import { Outcome, PackedPainting } from "../core/api.js" */
/** @import { Focus } from "../core/focus.js" */
/** @import { Caption, CellAt, Page, Place } from "../core/types.js" */
import { at, clamped, present } from "../core/arrays.js";
import { axisOf, spotAt, touched } from "../core/focus.js";
import { percent } from "../core/format.js";
import { classes, useChange } from "../core/hooks.js";
import { UNIT } from "../core/matrices.js";
import { say } from "../core/settings.js";
import { swatch } from "../core/theme.js";
import { html } from "../vendor/preact.js";
import { Button, HeadPicker } from "./controls.js";
import { asPatches, inGrid, usePointer } from "./heatmap/pointer.js";
import { outlineOf } from "./outline.js";
import { Scrubber, usePlaying } from "./playing.js";
import { FigureMenu } from "./saving.js";
import { Explained } from "./terms.js";

const PATCH_MILLISECONDS = 220;
const SAVED_WIDTH = 576;
/** The codebook's commonest entry, which is bare paper. */
const BLANK = 0;

/** The answer in one line: the picture and its tokens, and after an edit the one before. @param {{outcome: Outcome}} props */
export function PaintedAnswer({ outcome: { painting, edited, given } }) {
  const { url, before, codes } = present(painting);
  return html`
    <div class="painted-answer" aria-live="polite">
      ${before && html`<img class="before" src=${before} alt=${say("painting.before")} title=${say("painting.before")} />→`}
      <img class="after" src=${url} alt=${say("painting.alt")} />
      <p>
        <b>${say("painting.tokens", { count: codes.length })}</b>
        ${given && html`<span class="tag">${say("outcome.own")}</span>`}
        ${edited && !before && html`<span class="tag">${say("outcome.same")}</span>`}
        <span class="codes">${codes.map((code) => `#${code}`).join(" ")}</span>
      </p>
    </div>`;
}

/** Returns each patch's row of one head, and the word that it reads most. @param {PackedPainting} painting @param {Place} place */
function readings({ weights, mask, codes }, { layer, head }) {
  const column = head ?? weights.shape[1] - 1;
  return codes.map((code, patch) => {
    const shares = at(weights, layer, column, patch);
    const most = Math.max(...shares);
    return { code, shares, allowed: at(mask, layer, column, patch), word: most > 0 ? shares.indexOf(most) : -1 };
  });
}

/**
 * @param {object} props
 * @param {Outcome} props.outcome
 * @param {Place} props.place a head of cross attention
 * @param {Caption} props.caption
 * @param {Focus} props.focus
 * @param {Page} props.page its `patch` is the one that is read out, and `painted` how many are there yet
 * @param {(place: Partial<Place>) => void} props.onPick
 */
export function Painting({ outcome, place, caption: [name, ...details], focus, page, onPick }) {
  const painting = present(outcome.painting);
  const words = outcome.tokens.source;
  const keys = axisOf("source", words);
  const patches = readings(painting, place);
  const count = patches.length;
  const painted = Math.min(page.painted ?? count, count);

  /** Returns null for a patch that is not there yet. @param {CellAt | null} cell */
  function patchAt(cell) {
    const patch = inGrid(cell) ? cell[0] * painting.columns + cell[1] : painted;
    return patch < painted ? patch : null;
  }
  const { frame, pointed, point } = usePointer({
    cellsIn: asPatches(painting),
    onPoint(cell) {
      const patch = patchAt(cell);
      focus.hover(patch === null ? null : { query: { side: "target", rows: [patch] } });
    },
    onCells: ([cell]) => (page.patch = patchAt(cell) ?? page.patch),
  });
  const insideShape = patches.findIndex(({ code }) => code !== BLANK) + painting.columns + 1;
  const chosen = clamped(patchAt(pointed.value) ?? page.patch ?? insideShape, 0, Math.max(0, painted - 1));

  /** @param {number} number of patches */
  const paintUpTo = (number) =>
    Object.assign(page, { painted: number < count ? number : null, patch: Math.max(0, number - 1) });
  const { playing, toggle } = usePlaying(
    painted,
    count,
    PATCH_MILLISECONDS,
    paintUpTo,
    frame.ref.current?.offsetParent !== null,
  );
  // Another picture is shown whole, unless it is being watched.
  useChange(painting.url, () => {
    if (!playing) page.painted = null;
  });

  const { query, key } = focus.now;
  const litRows = query?.side === "target" ? (query.rows ?? query.tokens?.map((token) => token - 1)) : undefined;
  const squares = patches.map(({ code, word }, patch) => {
    const lit = litRows ? litRows.includes(patch) : touched(keys, key).includes(word);
    if (patch >= painted) return html`<i class="to-come" />`;
    return html`
      <i class=${classes(code === BLANK && "blank", lit && "lit", patch === chosen && "chosen")}>
        ${word >= 0 && html`<bdi style=${{ "--letters": words[word].length }}>${words[word]}</bdi>`}
      </i>`;
  });
  const { code, allowed, shares } = patches[chosen];
  const where = { row: Math.floor(chosen / painting.columns), column: chosen % painting.columns };
  const chips = words.map(
    (word, index) => html`
      <span class="word" style=${swatch(UNIT, shares[index])} ...${focus.source({ key: spotAt(keys, index) })}>
        <bdi>${word}</bdi><small>${allowed[index] ? percent(shares[index]) : say("value.blocked")}</small>
      </span>`,
  );
  const about = say(painting.before ? "painting.about_new" : "painting.about", { place: name });
  // A finger leaves its patch pointed at, which would hold the reading there while the picture goes on.
  return html`
    <div class="painting-view">
      <div ...${frame} class="painting-frame drawn" aria-label="${say("side.painting")}. ${say("painting.keys")}">
        <img alt=${say("painting.alt")} draggable=${false} src=${painting.url} />
        <div class="cells" style=${{ "--columns": painting.columns }}>${squares}</div>
      </div>
      <div class="playing" onPointerDown=${() => point(null)}>
        <${Button} class="primary small" onClick=${toggle}>${say(playing ? "painting.pause" : "painting.play")}<//>
        <${Scrubber} name=${say("painting.painted")} index=${painted} last=${count} text="${painted}/${count}" onIndex=${paintUpTo} />
        <${FigureMenu} caption=${[about, ...details]} draw=${() => outlineOf(frame.ref.current, SAVED_WIDTH)} />
      </div>
      <div class=${classes("reading drawn", !painted && "empty")} aria-live=${playing ? "off" : "polite"}>
        <p class="told">${painted ? say("painting.reads", { ...where, code }) : say("painting.empty")}</p>
        <div class="words">${chips}</div>
      </div>
      <${HeadPicker} place=${place} layers=${0} heads=${painting.weights.shape[1] - 1} mean=${false} onChange=${onPick} />
      <p class="note about"><${Explained} text=${about} /></p>
      <details class="real"><summary>${say("painting.real")}</summary><p>${say("painting.real.about")}</p></details>
    </div>`;
}
