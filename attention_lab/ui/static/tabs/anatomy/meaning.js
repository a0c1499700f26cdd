/** What a vector means: a word's nearest words at each depth, and how two sentences pull it apart. */
/** @import { Meaning as Found, OfferedModel } from "../../core/api.js" */
/** @import { TabProps } from "../../core/types.js" */
/** @import { Shown } from "../../widgets/scene-section.js" */
import { useStore } from "../../core/asking.js";
import { fixed, isolated } from "../../core/format.js";
import { modelOf, say } from "../../core/settings.js";
import { html } from "../../vendor/preact.js";
import { LabelBars } from "../../widgets/bars.js";
import { typing } from "../../widgets/binding.js";
import { Button, TextBox } from "../../widgets/controls.js";
import { Diagram } from "../../widgets/diagram.js";
import { SceneSection } from "../../widgets/scene-section.js";
import { opening } from "../../widgets/sentence-bar.js";
import { Explained } from "../../widgets/terms.js";
import { WordTable } from "../../widgets/word-table.js";

const BANKS = { text: "We sat on the river bank.", other: "She asked for a bank loan.", word: "bank" };

/** @param {OfferedModel} model */
const offers = ({ can }) => can.nearest_words;

/** @param {number} depth */
const depthName = (depth) => (depth ? say("depth.layer", { layer: depth - 1 }) : say("push.embedding"));

/** @param {{name: string, nearest: Found["nearest"], word: string, model: string, text: string}} props */
function Nearest({ name, nearest, word, model, text }) {
  const rows = nearest.map((found, depth) => ({
    name: depthName(depth),
    cells: found.map(([word, value]) => ({ word, value, number: fixed(value, 2) })),
  }));
  const words = { corner: say("meaning.nearest"), columns: nearest[0].map((_, place) => String(place + 1)), rows };
  const caption = [say("meaning.caption", { word }), `${modelOf(model).name} · “${text}”`, say("meaning.cosine")];
  return html`<${WordTable} name="${name}: ${say("meaning.nearest")}" words=${words} caption=${caption} />`;
}

/** @param {{word: string, similarity: number[], texts: string[]}} props */
function Likeness({ word, similarity, texts }) {
  const title = say("meaning.likeness", { word });
  const rows = similarity.map((value, at) => ({
    label: depthName(at),
    share: Math.max(0, value),
    text: fixed(value, 2),
  }));
  return html`
    <div class="card likeness drawn"><h3>${title}</h3><${Diagram} caption=${[title, ...texts]}><${LabelBars} rows=${rows} /><//></div>`;
}

/** @param {Shown<Found, typeof BANKS>} props */
function Neighbours({ answer, question: { model, text, other }, store }) {
  const { words, nearest, second } = answer;
  const word = isolated(answer.word);
  /** @param {string} each */
  const choice = (each) => html`
    <button type="button" class="word" data-id=${each} aria-pressed=${each === answer.word} onClick=${() => store.ask({ word: each })}><bdi>${each}</bdi></button>`;
  const beside = second
    ? html`<${Nearest} name=${say("compare.other")} nearest=${second.nearest} word=${word} model=${model} text=${other} />`
    : html`<p class="note drawn">${say(other.trim() ? "meaning.absent" : "meaning.second", { word })}</p>`;
  return html`
    <p class="guide">
      <${Explained} text=${say("meaning.guide")} />${" "}
      <${Button} class="textual" onClick=${() => store.ask(BANKS)}>${say("meaning.example")}<//>
    </p>
    <div class="halves">
      <div class="card">
        <div class="words drawn">${words.map(choice)}</div>
        <${Nearest} name=${say("compare.first")} ...${{ nearest, word, model, text }} />
      </div>
      <div class="card">
        <${TextBox} name=${say("compare.other")} value=${store.asked.other} submit=${say("compare.run")}
          placeholder=${say("meaning.placeholder")} onText=${typing(store, "other")} />
        ${beside}
      </div>
    </div>
    ${second && html`<${Likeness} word=${word} similarity=${second.similarity} texts=${[text, other]} />`}
    <p class="note">${say("meaning.cosine")}</p>`;
}

/** @param {TabProps} tab */
export function Meaning(tab) {
  const store = useStore(tab, "meaning", () => ({ ...opening(offers), word: "", other: "" }));
  return html`<${SceneSection} tab=${tab} store=${store} class="meaning" offers=${offers} results=${Neighbours} />`;
}
