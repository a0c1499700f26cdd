/** The first screen: the sentence, the answer, a few heads, and one large map, all in whole words. */
/** @import { Axis } from "../../core/api.js" */
/** @import { CellAt, Matrix } from "../../core/types.js" */
/** @import { ShownHead, ViewProps } from "./types.js" */
import { clamped, sum } from "../../core/arrays.js";
import { headName } from "../../core/captions.js";
import { spotAt, touched, useResting } from "../../core/focus.js";
import { useChange, useElement, useWidth } from "../../core/hooks.js";
import { say } from "../../core/settings.js";
import { typeScale } from "../../core/theme.js";
import { html, useLayoutEffect, useState } from "../../vendor/preact.js";
import { ModelAnswer } from "../../widgets/outcome.js";
import { Explained } from "../../widgets/terms.js";
import { marked, WhyOld } from "../../widgets/why-old.js";
import { textsOf } from "./explorer.js";
import { guideTo } from "./guide.js";
import { HeadStrip } from "./head-strip.js";
import { clearestLook, lookInWords, lookOf } from "./looks.js";
import { MapNotes, rowsAreOld } from "./map-notes.js";
import { HeadHeatmap, useHead } from "./one-head.js";
import { SentenceWords } from "./sentence-words.js";
import { SIDES, sidesFor } from "./side-panel.js";

/** The map's least and greatest height, and what is left free under it. */
const MAP = { least: 200, most: 520, under: 30 };
/** The room that the old answer takes, as a share of the new one's: it is in smaller type, with no line of glosses. */
const OLD_ANSWER = { glossed: 0.55, plain: 0.85 };

/** The row that holds the character after `start` others of the answer, spaces aside. @param {Axis} rows @param {number} start */
function rowAt({ groups }, start) {
  let end = 0;
  return groups.findIndex(({ label }) => {
    end += label.replace(/^·(?=.)/, "").length;
    return end > start;
  });
}

/**
 * The answer keeps one height through every edit, with room for the old one under it, so that the map stays still.
 * Gives the height that the window then leaves for the map.
 * @param {{current: HTMLElement}} card @param {{current: HTMLElement}} map @param {unknown} texts
 */
function useSteadyLayout(card, map, texts) {
  const [width, [height, setHeight]] = [useWidth(card), useState(MAP.least)];
  useLayoutEffect(() => {
    const outcome = card.current.querySelector(".outcome");
    if (!(outcome instanceof HTMLElement) || !outcome.offsetParent) return;
    outcome.style.height = "";
    const now = outcome.querySelector(".answer:not(:has(.was)) .now")?.getBoundingClientRect().height ?? 0;
    const share = outcome.querySelector(".glossed") ? OLD_ANSWER.glossed : OLD_ANSWER.plain;
    outcome.style.height = `${Math.ceil(outcome.getBoundingClientRect().height + share * now)}px`;
    const free = document.documentElement.clientHeight - (map.current?.getBoundingClientRect().top ?? 0) - scrollY;
    setHeight(clamped(Math.round(free / typeScale() - MAP.under), MAP.least, MAP.most));
  }, [JSON.stringify(texts), width, typeScale()]);
  return height;
}

/** What one row says, in a sentence that follows the pointer. @param {ViewProps<ShownHead>} props */
function Look({ explorer: { focus }, shown: { matrix, maps } }) {
  const [row] = touched(matrix.rows, focus.now.query);
  const text = lookInWords(matrix, row === undefined ? clearestLook(matrix) : lookOf(matrix, row));
  return html`<p class="look drawn" aria-live="polite">${maps.measure === "weights" && html`<${Explained} text=${text} names=${[]} />`}</p>`;
}

/** The sentence, with each word's weight in the row that is pointed at. @param {ViewProps & {head: ShownHead | null}} props */
function WeightedWords({ head, ...props }) {
  const [{ words }, matrix] = [props.shown.data.outcome, head?.matrix];
  const [row] = matrix ? touched(matrix.rows, props.explorer.focus.now.query) : [];
  /** @param {Matrix<Axis>} from @param {number} index */
  const weightOn = ({ columns, values }, index) =>
    sum(touched(columns, spotAt(words, index)).map((column) => values[row * columns.groups.length + column]));
  const weights = matrix && row !== undefined ? words.groups.map((_, index) => weightOn(matrix, index)) : undefined;
  return html`<${SentenceWords} ...${props} weights=${weights} />`;
}

/** @param {ViewProps} props */
export function FirstScreen(props) {
  const [{ explorer, shown }, { page, focus }] = [props, props.explorer];
  const [{ scene, data }, { head, exact, waiting }] = [shown, useHead(shown)];
  const [card, map] = [useElement(), useElement()];
  const height = useSteadyLayout(card, map, textsOf(scene));
  // The word of the answer that was pressed, by the characters before it, or a row of the map.
  const [chosen, choose] = useState(/** @type {{start: number} | {row: number} | null} */ (null));
  useChange(textsOf(scene), () => choose(null));
  const rows = head?.matrix.rows;
  const row = !chosen || !rows ? -1 : "row" in chosen ? chosen.row : rows.shift ? rowAt(rows, chosen.start) : -1;
  useResting(focus, rows && row >= 0 ? { query: spotAt(rows, row) } : null);

  /** @type {import("../../widgets/outcome.js").WordPress} */
  const press = {
    isChosen: (start, old) =>
      Boolean(rows?.shift) && old === rowsAreOld(shown) && row >= 0 && rows !== undefined && rowAt(rows, start) === row,
    onWord(start, old) {
      if (old !== rowsAreOld(shown)) explorer.changeView({ new_answer: !old });
      if (scene.kind !== "cross") explorer.pick(explorer.opening);
      choose({ start });
    },
  };
  /** A press on a key's label hides it, and any other reads out its row. @param {CellAt} cell @param {Matrix} matrix @param {boolean} explained */
  function onCell([down, across], { columns }, explained) {
    if (down >= 0) choose({ row: down });
    else if (!explained && "groups" in columns) explorer.hide(scene.kind, columns.groups[across].pieces);
  }

  const pressable = "cross" in data.kinds && !data.outcome.given && !scene.view.hide_special;
  const side = head && sidesFor(head)[0];
  const plain = shown.maps.measure === "weights" && !data.picture && !scene.view.hide_special && !scene.view.hide_first;
  const striped = head?.matrix.mask?.some((open) => !open) ? ` ${say("how.striped")}` : "";
  const how = plain ? [say(rows?.shift ? "how.writing" : "how.reading") + striped, say("how.head")] : [guideTo(shown)];
  const onHead = { explorer, shown: head };
  const heatmap = html`
    <${HeadStrip} ...${props} />
    <div ref=${map} class="map"><${WhyOld} reply=${exact} floating />${head && html`<${HeadHeatmap} ...${onHead} height=${height} onCell=${onCell} />`}</div>
    <div class="about-map">
      <div class="heading"><h3 class="lead">${say("look.title")}</h3><h2><${Explained} text=${headName(scene, shown.maps.measure)} /></h2></div>
      ${head && html`<${Look} ...${onHead} /><${MapNotes} ...${onHead} />`}
      ${how.map((text) => html`<p class="how"><${Explained} text=${text} /></p>`)}
    </div>`;
  const picture =
    side &&
    side !== "lines" &&
    html`<div class="card side"><${SIDES[side]} ...${onHead} /><${MapNotes} ...${onHead} /></div>`;
  return html`
    <div ref=${card} class="card sentence-card">
      <${WeightedWords} ...${props} head=${head} />
      <${ModelAnswer} outcome=${data.outcome} page=${page} press=${pressable ? press : undefined} brief />
      ${pressable && !data.outcome.painting && html`<p class="note gloss-note drawn">${say(data.outcome.glosses ? "answer.tap_glossed" : "answer.tap")}</p>`}
    </div>
    ${picture || html`<div ...${marked(exact, "card one-head", waiting && "waiting")}>${heatmap}</div>`}`;
}
