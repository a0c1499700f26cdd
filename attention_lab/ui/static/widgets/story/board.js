/** The words of the story with arcs between them, and under each word its vector, query, key, score, weight and value. */
/** @import { Story } from "../../core/api.js" */
/** @import { Row, Step } from "./telling.js" */
import { at, largest, sum } from "../../core/arrays.js";
import { fixed, percent } from "../../core/format.js";
import { classes, useElement } from "../../core/hooks.js";
import { say } from "../../core/settings.js";
import { html, useLayoutEffect, useState } from "../../vendor/preact.js";
import { Bars } from "../bars.js";
import { colourOf, inputOf, STEPS } from "./telling.js";

/** In rem: the column of the lanes' names, the narrowest word, and one letter. */
const [NAMES, NARROWEST, LETTER] = [9.25, 2.9, 0.56];
/** An arc of less weight than this has no number on it. */
const LABELLED = 0.1;

/** The lanes that a narrow board has room for at each step. @type {Record<Step, Step[]>} */
const IN_PLAY = {
  vector: ["vector"],
  query: ["vector", "query"],
  key: ["vector", "query", "key"],
  score: ["query", "key", "score"],
  weight: ["key", "score", "weight"],
  value: ["vector", "weight", "value"],
  mix: ["weight", "value", "mix"],
};

/** @param {string} label */
const roomFor = (label) => Math.max(NARROWEST, LETTER * label.length + 0.9);

/** In cross attention the query is no word of the sentence, so it gets a place before them. @param {Story} story @param {Row} row */
const labelsOf = ({ kind, keys }, { word }) => (kind === "cross" ? [word, ...keys] : keys);

/** Returns the width in rem that the words need to stand side by side. @param {Story} story @param {Row} row */
export const widthNeeded = (story, row) => NAMES + sum(labelsOf(story, row).map(roomFor));

/**
 * Curves between the asking word and the others. `middles` are shares of the board's length.
 * As arcs they leave the words and come back; as a funnel they run from the values down to the mix.
 * @param {{middles: number[], from: number, to: {place: number, weight: number}[], upright: boolean,
 *   weighed: boolean, funnel?: boolean, style: object}} props
 */
function Curves({ middles, from, to, upright, weighed, funnel = false, style }) {
  const element = useElement();
  const [[width, height], setSize] = useState([0, 0]);
  useLayoutEffect(() => {
    const observer = new ResizeObserver(([{ contentRect }]) => setSize([contentRect.width, contentRect.height]));
    observer.observe(element.current);
    return () => observer.disconnect();
  }, []);
  const [length, depth] = upright ? [height, width] : [width, height];
  /** @param {number} along @param {number} across */
  const point = (along, across) => (upright ? [across, along] : [along, across]);
  const start = middles[from] * length;
  const curves = to.map(({ place, weight }) => {
    const end = middles[place] * length;
    const loop = place === from ? 20 : 0;
    const rise = (depth - (upright ? 8 : 26)) * Math.min(1, 0.3 + Math.sqrt(Math.abs(end - start) / length));
    const top = depth - rise / 0.75;
    const d = funnel
      ? `M${point(end, 0)}C${point(end, depth * 0.7)} ${point(start, depth * 0.3)} ${point(start, depth)}`
      : `M${point(start, depth)}C${point(start - loop, top)} ${point(end + loop, top)} ${point(end, depth)}`;
    const pen = weighed ? { strokeWidth: 1 + 9 * weight, strokeOpacity: 0.22 + 0.7 * Math.sqrt(weight) } : {};
    const labelled = weighed && !funnel && !upright && !loop && weight >= LABELLED;
    return html`<g key=${place}>
      <path d=${d} style=${pen} />
      ${labelled && html`<text x=${(start + end) / 2} y=${depth - rise - 5 - 4.5 * weight}>${percent(weight)}</text>`}
    </g>`;
  });
  return html`<div ref=${element} class="curves ${funnel ? "as-value" : "as-query"} ${weighed ? "" : "asking"}" style=${style}>
    <svg aria-hidden="true">${length > 0 && curves}</svg>
  </div>`;
}

/** Returns what a lane holds for one word. `key` is below 0 for a query that is no key. @param {Story} story @param {Row} row @param {Step} lane @param {number} key @param {boolean} asks */
function contentOf(story, row, lane, key, asks) {
  const { query, scores, weights, mask } = row;
  if (lane === "vector") return html`<${Bars} values=${inputOf(story, row, key)} />`;
  if (lane === "query" || lane === "mix")
    return asks && html`<${Bars} values=${at(lane === "query" ? story.q : story.output, query)} />`;
  if (key < 0) return false;
  const vectors = lane === "key" ? story.k : lane === "value" && story.v;
  if (vectors) return html`<${Bars} values=${at(vectors, key)} limit=${largest(at(vectors)) || 1} />`;
  if (lane === "score") return html`<b>${mask[key] ? fixed(scores[key], 1) : "−∞"}</b>`;
  return html`<b>${percent(weights[key])}</b><span class="share"><i style=${{ width: percent(weights[key], 1) }} /></span>`;
}

/**
 * With no `step` it has only the words and the arcs. `upright` stacks the words, for a phone or a long sentence.
 * @param {{story: Story, row: Row, step: Step | null, chosen: number, upright: boolean, narrow: boolean,
 *   onQuery: (query: number) => void, onChoose: (key: number) => void}} props
 */
export function Board({ story, row, step, chosen, upright, narrow, onQuery, onChoose }) {
  const labels = labelsOf(story, row);
  const shift = labels.length - story.keys.length;
  const asker = shift ? 0 : row.query;
  /** @param {Step} lane */
  const isReached = (lane) => step !== null && STEPS.indexOf(lane) <= STEPS.indexOf(step);
  const lanes = !step ? [] : narrow ? IN_PLAY[step] : STEPS;
  const rooms = labels.map((label) => (upright ? 1 : roomFor(label)));
  const middles = rooms.map((room, place) => (sum(rooms.slice(0, place)) + room / 2) / sum(rooms));

  const tracks = ["arcs", "words", ...lanes.flatMap((lane) => (lane === "mix" ? ["funnel", lane] : [lane]))];
  /** @param {string} track @param {string | number} along */
  function area(track, along = "2 / -1") {
    const places = [String(tracks.indexOf(track) + 1), String(along)];
    const [gridRow, gridColumn] = upright ? places.toReversed() : places;
    return { gridRow, gridColumn };
  }
  const sizes = tracks.map((track) => `var(--${track}-size, var(--lane-size))`).join(" ");
  const template = upright
    ? `auto repeat(${labels.length}, var(--word-size)) / ${sizes}`
    : `${sizes} / ${step ? NAMES : 0}rem ${rooms.map((room) => `minmax(0, ${room}fr)`).join(" ")}`;

  const to = row.ranked.toReversed().map((key) => ({ place: key + shift, weight: row.weights[key] }));
  const curves = { middles, from: asker, upright, weighed: !step || isReached("weight") };

  /** @param {Step} lane @param {number} place */
  function cell(lane, place) {
    const key = place - shift;
    const content = contentOf(story, row, lane, key, place === asker);
    if (!content) return null;
    const single = lane === "query" || lane === "mix";
    const picked = lane === step && (single || key === chosen);
    const faded = step === "mix" && lane === "value" ? { opacity: 0.3 + 0.7 * Math.sqrt(row.weights[key]) } : {};
    return html`
      <button type="button" key="${lane} ${place}" tabindex=${lane === step && !single ? 0 : -1}
        class=${classes(`cell ${lane}-lane`, colourOf(lane), picked && "picked")}
        aria-label="${say(`story.lane.${lane}`)}: ${labels[place]}${lane === "weight" ? `, ${percent(row.weights[key])}` : ""}"
        style=${{ ...area(lane, place + 2), ...faded }} onClick=${() => single || onChoose(key)}>${content}</button>`;
  }

  /** @param {Step} lane */
  const laneOf = (lane) => html`
    <div key=${lane} class=${classes("lane-name", colourOf(lane), !isReached(lane) && "ahead unsaved")} style=${area(lane, 1)}>
      <b>${say(`story.lane.${lane}`)}</b><small>${say(`story.role.${lane}`)}</small>
    </div>
    ${isReached(lane) && labels.map((_, place) => cell(lane, place))}`;

  /** @param {string} label @param {number} place */
  const word = (label, place) => html`
    <button type="button" class="story-word" aria-pressed=${place === asker} style=${area("words", place + 2)}
      onClick=${() => (shift ? onChoose(place - shift) : onQuery(place))}><bdi>${label}</bdi></button>`;

  return html`
    <div class=${classes("board", upright ? "upright" : "level", narrow && "narrow")} style=${{ gridTemplate: template }}>
      ${step && html`<div class="band" style=${area(step, "1 / -1")} />`}
      <${Curves} ...${curves} to=${!step || isReached("score") ? to : []} style=${area("arcs")} />
      ${labels.map(word)}${lanes.map(laneOf)}
      ${step === "mix" && html`<${Curves} ...${curves} to=${to} funnel style=${area("funnel")} />`}
    </div>`;
}
