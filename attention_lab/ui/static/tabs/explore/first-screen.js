/** The first screen: the sentence, the answer, a few heads, and one large map, all in whole words. */
/** @import { Axis } from "../../core/api.js" */
/** @import { CellAt, Matrix } from "../../core/types.js" */
/** @import { HeadProps, ViewProps } from "./types.js" */
import { clamped, keysOf, sum } from "../../core/arrays.js";
import { headName } from "../../core/captions.js";
import { spotAt, touched, useResting } from "../../core/focus.js";
import { useChange, useElement, useWidth } from "../../core/hooks.js";
import { say } from "../../core/settings.js";
import { typeScale } from "../../core/theme.js";
import { html, useLayoutEffect, useState } from "../../vendor/preact.js";
import { joined, ModelAnswer } from "../../widgets/outcome.js";
import { Explained } from "../../widgets/terms.js";
import { marked, WhyOld } from "../../widgets/why-old.js";
import { textsOf } from "./explorer.js";
import { HeadStrip } from "./head-strip.js";
import { clearestLook, lookInWords, lookOf } from "./looks.js";
import { guideTo, MapNotes } from "./map-notes.js";
import { HeadHeatmap, useHead } from "./one-head.js";
import { SentenceWords } from "./sentence-words.js";
import { SIDES, sidesFor } from "./side-panel.js";

/** The map's least and greatest height, and what is left free under it. */
const MAP = { least: 200, most: 520, under: 30 };
/** The room that the old answer takes, as a share of the new one's: it is in smaller type, with no line of glosses. */
const OLD_ANSWER = { glossed: 0.55, plain: 0.85 };

/** Returns the row that holds the character after `start` others of the answer, spaces aside. @param {Axis} rows @param {number} start */
function rowAt({ groups }, start) {
  let end = 0;
  return groups.findIndex(({ label }) => {
    end += label.replace(/^·(?=.)/, "").length;
    return end > start;
  });
}

/**
 * The answer keeps one height through every edit, with room for the old one under it, so that the map stays still.
 * Returns the height that the window then leaves for the map.
 * @param {{current: HTMLElement}} card @param {{current: HTMLElement}} map @param {unknown} texts
 */
function useSteadyLayout(card, map, texts) {
  const width = useWidth(card);
  const [height, setHeight] = useState(MAP.least);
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

/** What one row says, in a sentence that follows the pointer. @param {HeadProps} props */
function Look({ focus, matrix, maps }) {
  const [row] = touched(matrix.rows, focus.now.query);
  const text = lookInWords(matrix, row === undefined ? clearestLook(matrix) : lookOf(matrix, row));
  return html`<p class="look drawn" aria-live="polite">${maps.measure === "weights" && html`<${Explained} text=${text} names=${[]} />`}</p>`;
}

/** The sentence, with each word's weight in the row that is pointed at. @param {ViewProps & {matrix?: Matrix<Axis>}} props */
function WeightedWords({ matrix, ...props }) {
  const { words } = props.outcome;
  const [row] = matrix ? touched(matrix.rows, props.focus.now.query) : [];
  /** @param {Matrix<Axis>} from @param {number} index */
  const weightOn = ({ columns, values }, index) =>
    sum(touched(columns, spotAt(words, index)).map((column) => values[row * columns.groups.length + column]));
  const weights = matrix && row !== undefined ? words.groups.map((_, index) => weightOn(matrix, index)) : undefined;
  return html`<${SentenceWords} ...${props} weights=${weights} />`;
}

/** Returns the paragraphs that say how to read the map. @param {ViewProps} props @param {Matrix<Axis>} [matrix] */
function howToRead(props, matrix) {
  const { data, maps, scene } = props;
  if (maps.measure !== "weights" || data.picture || scene.view.hide_special || scene.view.hide_first)
    return [guideTo(props)];
  const striped = matrix?.mask?.some((open) => !open) ? ` ${say("how.striped")}` : "";
  return [say(matrix?.rows.shift ? "how.writing" : "how.reading") + striped, say("how.head")];
}

/** @param {ViewProps} props */
export function FirstScreen(props) {
  const { page, focus, pick, hide, changeView, data, outcome, opening, oldRows, scene, maps } = props;
  const { head, exact, waiting } = useHead(props);
  const card = useElement();
  const map = useElement();
  const height = useSteadyLayout(card, map, textsOf(scene));
  // The word of the answer that was pressed, by the characters before it, or a row of the map.
  const [chosen, choose] = useState(/** @type {{start: number} | {row: number} | null} */ (null));
  useChange(textsOf(scene), () => choose(null));
  const rows = head?.matrix.rows;
  /** Only rows that carry the word being written belong to a word of the answer. @param {number} start */
  const rowOfWord = (start) => (rows?.shift ? rowAt(rows, start) : -1);
  const row = !chosen ? -1 : "row" in chosen ? chosen.row : rowOfWord(chosen.start);
  useResting(focus, rows && row >= 0 ? { query: spotAt(rows, row) } : null);

  /** @type {import("../../widgets/outcome.js").WordPress} */
  const press = {
    isChosen: (start, old) => old === oldRows && row >= 0 && rowOfWord(start) === row,
    onWord(start, old) {
      if (old !== oldRows) changeView({ new_answer: !old });
      if (scene.kind !== "cross") pick(opening);
      choose({ start });
    },
  };
  /** A press on a key's label hides it, and any other reads out its row. @param {CellAt} cell @param {Matrix} matrix @param {boolean} explained */
  function onCell([down, across], { columns }, explained) {
    if (down >= 0) choose({ row: down });
    else if (!explained && "groups" in columns) hide(scene.kind, columns.groups[across].pieces);
  }

  const pressable = "cross" in data.kinds && !outcome.given && !scene.view.hide_special;
  const invites =
    pressable &&
    !outcome.painting &&
    joined(outcome.before) === joined(outcome.after) &&
    !keysOf(outcome.notices).length;
  const side = head ? sidesFor(head)[0] : "lines";
  const heatmap = html`
    <div ...${marked(exact, "card one-head", waiting && "waiting")}>
      <${HeadStrip} ...${props} />
      <div ref=${map} class="map"><${WhyOld} reply=${exact} floating />${head && html`<${HeadHeatmap} ...${head} height=${height} onCell=${onCell} />`}</div>
      <div class="about-map">
        <div class="heading"><h3 class="lead">${say("look.title")}</h3><h2><${Explained} text=${headName(scene, maps.measure)} /></h2></div>
        ${head && html`<${Look} ...${head} /><${MapNotes} ...${head} />`}
        ${howToRead(props, head?.matrix).map((text) => html`<p class="how"><${Explained} text=${text} /></p>`)}
      </div>
    </div>`;
  return html`
    <div ref=${card} class="card sentence-card">
      <${WeightedWords} ...${props} matrix=${head?.matrix} />
      <${ModelAnswer} outcome=${outcome} page=${page} press=${pressable ? press : undefined} brief />
      ${invites && html`<p class="note gloss-note drawn">${say(outcome.glosses ? "answer.tap_glossed" : "answer.tap")}</p>`}
    </div>
    ${side === "lines" ? heatmap : html`<div class="card side"><${SIDES[side]} ...${head} /><${MapNotes} ...${head} /></div>`}`;
}
