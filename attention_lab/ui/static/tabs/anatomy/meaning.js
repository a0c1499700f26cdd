/** What a vector means: a word's nearest words at each depth, and how two sentences pull it apart. */
/** @import { Meaning as Found, OfferedModel } from "../../core/api.js" */
/** @import { TabProps } from "../../core/types.js" */
import { useStore } from "../../core/asking.js";
import { fixed, isolated } from "../../core/format.js";
import { modelOf, say } from "../../core/settings.js";
import { html } from "../../vendor/preact.js";
import { Bar, Button, TextBox } from "../../widgets/controls.js";
import { Diagram } from "../../widgets/diagram.js";
import { opening, SentenceBar, typeInto } from "../../widgets/sentence-bar.js";
import { Explained } from "../../widgets/terms.js";
import { marked, WhyOld } from "../../widgets/why-old.js";
import { WordTable } from "../../widgets/word-table.js";

const BANKS = { text: "We sat on the river bank.", other: "She asked for a bank loan.", word: "bank" };

/** @param {OfferedModel} model */
const offers = ({ can }) => can.nearest_words;

/** @param {number} depth */
const depthName = (depth) => (depth ? say("depth.layer", { layer: depth - 1 }) : say("push.embedding"));

/** @param {{name: string, nearest: Found["nearest"], word: string, model: string, text: string}} props */
function Nearest({ name, nearest, word, model, text }) {
  const words = {
    corner: say("meaning.nearest"),
    columns: nearest[0].map((_, place) => String(place + 1)),
    rows: nearest.map((found, depth) => ({
      name: depthName(depth),
      cells: found.map(([word, value]) => ({ word, value, number: fixed(value, 2) })),
    })),
  };
  const caption = [say("meaning.caption", { word }), `${modelOf(model).name} · “${text}”`, say("meaning.cosine")];
  return html`<${WordTable} name="${name}: ${say("meaning.nearest")}" words=${words} caption=${caption} />`;
}

/** @param {{word: string, similarity: number[], texts: string[]}} props */
function Likeness({ word, similarity, texts }) {
  const title = say("meaning.likeness", { word });
  const bars = similarity.map(
    (value, depth) => html`<div class="label-bar">
      <span>${depthName(depth)}</span><${Bar} share=${Math.max(0, value)} /><b>${fixed(value, 2)}</b>
    </div>`,
  );
  return html`<div class="card likeness drawn">
    <h3>${title}</h3><${Diagram} caption=${[title, ...texts]} class="labels">${bars}<//>
  </div>`;
}

/** @param {TabProps} tab */
export function Meaning(tab) {
  const store = useStore(tab, "meaning", () => ({ ...opening(offers), word: "", other: "" }));
  const { asked, reply } = store;

  /** @param {Found} found @param {typeof asked} question */
  function results({ words, word: chosen, nearest, second }, { model, text, other }) {
    const word = isolated(chosen);
    const choices = words.map(
      (each) =>
        html`<button type="button" class="word" data-id=${each} aria-pressed=${each === chosen} onClick=${() => store.ask({ word: each })}><bdi>${each}</bdi></button>`,
    );
    return html`
      <div class="halves">
        <div class="card">
          <div class="words drawn">${choices}</div>
          <${Nearest} name=${say("compare.first")} ...${{ nearest, word, model, text }} />
        </div>
        <div class="card">
          <${TextBox} name=${say("compare.other")} value=${asked.other} submit=${say("compare.run")} placeholder=${say("meaning.placeholder")}
            onText=${(/** @type {string} */ other, /** @type {boolean} */ submitted) => typeInto(store, { other }, submitted)} />
          ${
            second
              ? html`<${Nearest} name=${say("compare.other")} nearest=${second.nearest} word=${word} model=${model} text=${other} />`
              : html`<p class="note drawn">${say(other.trim() ? "meaning.absent" : "meaning.second", { word })}</p>`
          }
        </div>
      </div>
      ${second && html`<${Likeness} word=${word} similarity=${second.similarity} texts=${[text, other]} />`}
      <p class="note">${say("meaning.cosine")}</p>`;
  }

  return html`<section ...${marked(reply, "anatomy-section", "meaning")}>
    <${SentenceBar} store=${store} active=${tab.active} offers=${offers} />
    <${WhyOld} reply=${reply} floating=${Boolean(reply.answer)} />
    <p class="guide">
      <${Explained} text=${say("meaning.guide")} />${" "}
      <${Button} class="textual" onClick=${() => store.ask(BANKS)}>${say("meaning.example")}<//>
    </p>
    ${reply.answer && results(reply.answer, reply.question)}
  </section>`;
}
