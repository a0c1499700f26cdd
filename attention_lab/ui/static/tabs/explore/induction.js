/** The search for a GPT's induction heads. */
/** @import { Answered, Explorer, Input } from "./types.js" */
import { useAnswer } from "../../core/asking.js";
import { rankedHeads } from "../../core/matrices.js";
import { say } from "../../core/settings.js";
import { html, useLayoutEffect, useState } from "../../vendor/preact.js";
import { Button } from "../../widgets/controls.js";
import { PLAIN } from "./explorer.js";

/** The test's random tokens need a Hugging Face tokenizer, which a wrapped module may lack. @param {Answered["can"]} can */
export const hasInduction = (can) => can.continues && !can.diagnosable;

/** Colours the grid by induction, and opens the best head on a text that shows what it does. @param {Explorer} props */
export function FindInduction({ store, arriveAt, rankBy }) {
  // What was asked at the click. Anything typed since outweighs the click.
  const [seeking, setSeeking] = useState(/** @type {Input | null} */ (null));
  const { current, answer, state } = useAnswer("induction", seeking === store.asked && { model: store.asked.model });
  useLayoutEffect(() => {
    if (!current || !answer) return;
    const [{ layer, head }] = rankedHeads(answer.scores);
    store.ask({ text: answer.text, ...PLAIN, view: { ...store.asked.view, as_text: false } });
    arriveAt({ kind: "decoder", layer, head }, "lines");
  }, [current]);
  function seek() {
    rankBy("induction");
    setSeeking(store.asked);
  }
  return html`<${Button} class="accent" aria-busy=${state === "working"} onClick=${seek}>${say("induction.find")}<//>`;
}
