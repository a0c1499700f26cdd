/** The controls with which a Scene is edited. They show what is asked. */
/** @import { Stack, Tokens } from "../core/api.js" */
/** @import { CellAt, EditedScene, Matrix, Page, Place } from "../core/types.js" */
/** @import { Store } from "../core/store.js" */

import { namedEdits } from "../core/captions.js";
import { isEdited, paint, toggleKeys, UNEDITED, withPositions } from "../core/edits.js";
import { useElement, useLastFit } from "../core/hooks.js";
import { modelOf, say } from "../core/settings.js";
import { html } from "../vendor/preact.js";
import { Button, Segments, Slider, Toggle } from "./controls.js";

const TEMPERATURES = [0.05, 0.1, 0.2, 0.3, 0.5, 0.7, 1, 1.5, 2, 3, 5, 10, 20];
/** @type {Stack[]} */
const STACKS = ["encoder", "decoder"];

/** @typedef {Store<any, any> & {asked: EditedScene}} AnyStore */

/** Look or Cut, and where a cut applies. The tab's root needs the class "blocking". @param {{page: Page}} props */
export function Modes({ page }) {
  /** @param {"blocking" | "everywhere"} field @param {string} name @param {string[]} labels */
  const choice = (field, name, labels) => html`
    <${Segments} class=${name} name=${say(name)} value=${Boolean(page[field])}
      options=${labels.map((label, on) => [Boolean(on), say(`${name}.${label}`)])}
      onChange=${(/** @type {boolean} */ on) => (page[field] = on)} />`;
  return html`
    <div class="row">
      ${choice("blocking", "mode", ["inspect", "block"])}
      ${page.blocking && choice("everywhere", "scope", ["head", "everywhere"])}
    </div>`;
}

/**
 * Makes the edit that a click or a stroke on a heatmap of `place` stands for in Cut.
 * @param {AnyStore} store @param {CellAt[]} cells @param {Matrix} matrix
 * @param {{place: Place, causal: boolean, everywhere?: boolean}} where
 */
export function block(store, cells, { rows, columns }, { place, causal, everywhere = false }) {
  if (!("groups" in rows && "groups" in columns)) return;
  const [row, column] = cells[0];
  if (row < 0) return store.edit((edits) => toggleKeys(edits, place.kind, columns.groups[column].pieces));
  const touched = column < 0 ? columns.groups.map((_, index) => [row, index]) : cells;
  const pairs = touched
    .flatMap(([r, c]) => rows.groups[r].pieces.flatMap((query) => columns.groups[c].pieces.map((key) => [query, key])))
    .filter(([query, key]) => !causal || key <= query);
  if (pairs.length) store.edit((edits) => paint(edits, place, everywhere, pairs));
}

/** @param {{store: AnyStore}} props */
export function PositionSwitches({ store }) {
  const { model, intervention } = store.asked;
  const { can, layers } = modelOf(model);
  const switches = STACKS.filter((stack) => can.movable_positions && stack in layers).map(
    (stack) => html`
      <${Toggle} name=${say(`knob.positions.${stack}`)} on=${!intervention.positions_off.includes(stack)}
        onChange=${(/** @type {boolean} */ on) => store.adjust((edits) => withPositions(edits, stack, on))} />`,
  );
  return html`<div class="row">${switches}</div>`;
}

/** The edits that apply to the whole model: positions, scaling and temperature. @param {{store: AnyStore}} props */
export function Knobs({ store }) {
  const { model, intervention } = store.asked;
  /** @param {boolean} scaling */
  const scale = (scaling) => store.adjust((edits) => ({ ...edits, scaling }));
  /** @param {number} temperature @param {object} drag */
  const heat = (temperature, drag) => store.adjust((edits) => ({ ...edits, temperature }), drag);
  return html`
    <div class="knobs">
      <${PositionSwitches} store=${store} />
      <div class="row">
        ${modelOf(model).can.scaled && html`<${Toggle} name=${say("knob.scaling")} on=${intervention.scaling} onChange=${scale} />`}
        <${Slider} name=${say("knob.temperature")} stops=${TEMPERATURES} value=${intervention.temperature} onChange=${heat} />
      </div>
    </div>`;
}

/** @param {{store: AnyStore, class?: string}} props */
export const Undo = ({ store, class: style = "" }) =>
  html`<${Button} class="small ${style}" aria-disabled=${!store.canUndo} onClick=${() => store.undo()}>${say("undo")}<//>`;

/**
 * The edits, each with a way to take it back. `tokens` are those on show, and `hint` says how to make a first edit.
 * @param {{store: AnyStore, tokens: Tokens, hint?: string}} props
 */
export function Chips({ store, tokens, hint = "" }) {
  const element = useElement();
  // An example's edits name tokens that have not come yet, so until they do the earlier list stays.
  const known = store.reply.state !== "working" || store.takesEdits;
  const listed = useLastFit(known ? namedEdits(store.asked, tokens) : [], known);
  const edited = isEdited(store.asked.intervention);
  const note = store.cleared ? say("edits.cleared") : !edited && `${say("edits.none")} ${hint}`;

  /** @param {ReturnType<typeof namedEdits>[number]} edit */
  function chip({ text, remove }) {
    function onClick() {
      store.adjust(remove);
      element.current.querySelector("button")?.focus({ preventScroll: true });
    }
    return html`
      <li><span>${text}</span><button type="button" aria-label=${say("chip.remove", { text })} onClick=${onClick}>×</button></li>`;
  }
  return html`
    <div ref=${element} class="chips">
      <div class="heading">
        <h3>${listed.length ? `${say("edits")} (${listed.length})` : say("edits")}</h3>
        <${Undo} store=${store} />
        <${Button} class="small" aria-disabled=${!edited} onClick=${() => store.adjust(() => UNEDITED)}>${say("reset")}<//>
      </div>
      <ul class="chip-list" tabindex="0" aria-label=${say("edits")}>
        ${listed.map(chip)}${note && html`<li class="none">${note}</li>`}
      </ul>
    </div>`;
}
