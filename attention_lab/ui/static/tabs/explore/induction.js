/** The search for a GPT's induction heads. */
/** @import { Explorer } from "./explorer.js" */
/** @import { Input } from "./types.js" */
import { useAnswer } from "../../core/asking.js";
import { modelOf, say } from "../../core/settings.js";
import { html, useLayoutEffect, useState } from "../../vendor/preact.js";
import { Button } from "../../widgets/controls.js";
import { PLAIN } from "./explorer.js";

/** The test's random tokens need a Hugging Face tokenizer, which a wrapped module may lack. @param {string} model */
export const hasInduction = (model) => modelOf(model).can.answers === "continuation" && !modelOf(model).can.diagnosable;

/** Colours the grid by induction, and opens the best head on a text that shows what it does. @param {{explorer: Explorer}} props */
export function FindInduction({ explorer }) {
  const { store } = explorer;
  // What was asked at the click. Anything typed since outweighs the click.
  const [seeking, setSeeking] = useState(/** @type {Input | null} */ (null));
  const { current, answer, state } = useAnswer("induction", seeking === store.asked && { model: store.asked.model });
  useLayoutEffect(() => {
    if (!current || !answer) return;
    const [flat, heads] = [answer.scores.flat(), answer.scores[0].length];
    const best = flat.indexOf(Math.max(...flat));
    store.ask({ text: answer.text, ...PLAIN, view: { ...store.asked.view, as_text: false } });
    explorer.arriveAt({ kind: "decoder", layer: Math.floor(best / heads), head: best % heads }, "lines");
  }, [current]);
  function seek() {
    explorer.rankBy("induction");
    setSeeking(store.asked);
  }
  return html`<${Button} class="accent" aria-busy=${state === "working"} onClick=${seek}>${say("induction.find")}<//>`;
}
