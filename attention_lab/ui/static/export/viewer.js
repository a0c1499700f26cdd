/** A saved Run, with no server: exports/page.py puts this and what it imports into one file. */
/** @import { Kind, SavedRun } from "../core/api.js" */
/** @import { EditedScene, Page, Place } from "../core/types.js" */
import { editsLine, headName, optionsLine } from "../core/captions.js";
import { Focus } from "../core/focus.js";
import { differenceOf, isOff, matrixOf } from "../core/matrices.js";
import { reactive } from "../core/reactive.js";
import { say, settings } from "../core/settings.js";
import { html, render, useMemo, useState } from "../vendor/preact.js";
import { named, Segments, Toggle } from "../widgets/controls.js";
import { Grid } from "../widgets/grid.js";
import { Heatmap } from "../widgets/heatmap/heatmap.js";
import { Lines } from "../widgets/lines.js";
import { ModelAnswer } from "../widgets/outcome.js";
import { Painting } from "../widgets/painting.js";
import { Picture } from "../widgets/picture.js";
import { opened, unzipped } from "./opening.js";

/** Nothing says which stack someone else's tensors are from. */
function neutralWords() {
  const kind = say("export.kind");
  const query = say("inside.query");
  const key = say("inside.key");
  return { "kind.encoder": kind, "axis.query.source": query, "axis.query.read": query, "axis.key.source": key };
}

/** @param {{saved: SavedRun}} props */
function Viewer({ saved }) {
  const { outcome, text, pieces, words, intervention } = saved;
  const offered = /** @type {Kind[]} */ (Object.keys(pieces.kinds));
  /** @param {Kind} kind @returns {Place} */
  const clearest = (kind) => ({ kind, layer: pieces.kinds[kind].clearest[0], head: pieces.kinds[kind].clearest[1] });
  const [picked, pick] = useState(saved.place ?? clearest(offered[pieces.picture ? 0 : offered.length - 1]));
  const [merged, setMerged] = useState(Boolean(words && saved.view.words));
  const [changed, setChanged] = useState(false);
  const focus = useMemo(() => new Focus(), []);
  const page = useMemo(() => reactive(/** @type {Page} */ ({ glosses: saved.glosses })), []);

  const maps = ((merged && words) || pieces).kinds[picked.kind];
  const place = { ...picked, head: maps.columns.includes(picked.head) ? picked.head : null };
  const indices = [place.layer, maps.columns.indexOf(place.head)];
  const matrix = (changed && differenceOf(maps, ...indices)) || matrixOf(maps, ...indices);
  const scene = /** @type {EditedScene} */ ({ model: "", text, intervention, view: { ...saved.view, words: merged } });
  const edits = outcome ? editsLine(scene, outcome.tokens) : "";
  const name = `${headName(place, maps.measure)}: ${matrix.name}`;
  const off = isOff(maps, place) ? ` (${say("off")})` : "";
  const about = [text && `“${text}”`, edits];
  const details = [optionsLine(scene.view, maps.measure, place.kind), ...about];
  const drawn = { matrix, focus, page, caption: [name + off, ...details] };
  /** @param {Partial<Place>} fields */
  const onPick = (fields) => pick({ ...place, ...fields });

  function beside() {
    if (place.kind === "encoder" && pieces.picture) return html`<${Picture} ...${drawn} picture=${pieces.picture} />`;
    if (place.kind !== "cross" || !outcome?.painting) return html`<${Lines} ...${drawn} />`;
    const caption = [headName(place, "weights") + off, ...about];
    return html`<${Painting} ...${drawn} outcome=${outcome} place=${place} caption=${caption} onPick=${onPick} />`;
  }
  const answer = html`
    <div class="card">
      ${text && !outcome?.prompt && html`<p class="guide">${text}</p>`}
      <${ModelAnswer} outcome=${outcome} page=${page} focus=${focus} />
      ${edits && html`<p class="edits">${edits}</p>`}
    </div>`;
  const kinds = html`
    <${Segments} name=${say("kind")} value=${place.kind} options=${named("kind", offered)}
      onChange=${(/** @type {Kind} */ kind) => pick(clearest(kind))} />`;
  return html`
    ${outcome && answer}
    <div class="toolbar">
      ${offered.length > 1 && kinds}
      ${words && html`<${Toggle} name=${say("view.words")} on=${merged} onChange=${setMerged} />`}
      ${outcome?.edited && html`<${Toggle} name=${say("export.change")} on=${changed} onChange=${setChanged} />`}
      <span class="note">${say("grid.about")}</span>
    </div>
    <div class="panels">
      <div class="card left"><${Grid} heads=${{ maps, kind: place.kind }} selected=${place} focus=${focus} onPick=${onPick} /></div>
      <div class="card one-head">
        <h2>${name}${off && html`<span class="tag off">${say("off")}</span>`}</h2>
        <${Heatmap} ...${drawn} name=${say("heatmap.name")} />
      </div>
      <div class="card side">${beside()}</div>
    </div>`;
}

/** @type {[string, {root: HTMLElement, saved: SavedRun}]} */
const [plotly, { root, saved }] = await Promise.all([unzipped("plotly"), opened()]);
document.head.append(Object.assign(document.createElement("script"), { text: plotly }));
const { kinds, picture } = saved.pieces;
const heads = Object.fromEntries(Object.entries(kinds).map(([kind, { on }]) => [kind, on[0].length]));
Object.assign(settings, saved.settings, { models: [{ heads, can: { purpose: picture ? "picture" : "" } }] });
if (!saved.outcome) Object.assign(settings.messages, neutralWords());
render(html`<${Viewer} saved=${saved} />`, root);
