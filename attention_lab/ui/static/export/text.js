/** A saved conversation or long text, with no server: exports/page.py puts this and what it imports into one file. */
/** @import { SavedTextPage } from "../core/api.js" */
/** @import { EditedScene } from "../core/types.js" */
/** @import { Span } from "../widgets/text/words.js" */
import { at } from "../core/arrays.js";
import { editsLine } from "../core/captions.js";
import { say, settings } from "../core/settings.js";
import { html, render, useMemo, useState } from "../vendor/preact.js";
import { Select } from "../widgets/controls.js";
import { Legend, ShadedText } from "../widgets/text/shaded-text.js";
import { headsName, shadesOf, spanOr, tokensIn } from "../widgets/text/words.js";
import { opened } from "./opening.js";

/** @param {SavedTextPage} props */
function SavedText({ text: { run, places, shown, rows }, intervention }) {
  const [place, setPlace] = useState(shown);
  const [chosen, setChosen] = useState(/** @type {Span | null} */ (null));
  const span = spanOr(run, chosen);
  const heads = places.map(([layer, head]) => ({ layer, head }));
  const shades = useMemo(() => {
    const read = tokensIn(span).map((token) => at(rows, place, token - run.written));
    const mean = Float32Array.from(read[0], (_, key) => read.reduce((total, row) => total + row[key], 0) / read.length);
    return shadesOf(run, mean, span);
  }, [place, String(span)]);
  const scene = /** @type {EditedScene} */ ({ model: "", text: "", intervention });
  return html`
    <div class="card">
      <div class="heading">
        <p class="note">${say("text.saved")}</p>
        <${Select} name=${say("text.side.heads")} value=${place} onChange=${setPlace}
          options=${heads.map((each, index) => [index, headsName(each)])} />
      </div>
      <${ShadedText} run=${run} shades=${shades} span=${chosen} onSpan=${setChosen} replyOnly
        hidden=${intervention.hidden?.map(({ position }) => position)} />
      <${Legend} run=${run} shades=${shades} span=${span} heads=${heads[place]} />
      <p class="note">${editsLine(scene, { source: run.labels, target: run.labels })}</p>
      ${run.notices.map((notice) => html`<p class="notice">${notice}</p>`)}
    </div>`;
}

/** @type {{root: HTMLElement, saved: SavedTextPage}} */
const { root, saved } = await opened();
Object.assign(settings, saved.settings, { models: [{ heads: { decoder: saved.text.run.on[0].length }, can: {} }] });
render(html`<${SavedText} ...${saved} />`, root);
