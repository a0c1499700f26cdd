/** What a model takes beside its text: a target, a second sentence, a picture, or a way to go on writing. */
/** @import { AsText, EveryHead } from "../../core/api.js" */
/** @import { Explorer, Exploring, Input } from "./types.js" */
import { base64Of, clamped } from "../../core/arrays.js";
import { useChange, useElement, useLastFit } from "../../core/hooks.js";
import { ask } from "../../core/server.js";
import { modelOf, say, sayFor, settings } from "../../core/settings.js";
import { html, useState } from "../../vendor/preact.js";
import { Button, named, Select, Slider, TextBox } from "../../widgets/controls.js";
import { typeInto } from "../../widgets/sentence-bar.js";
import { ChatControls, ChatSwitch } from "./chat/conversation.js";
import { FindInduction, hasInduction } from "./induction.js";

const MOST_NEW_TOKENS = 64;
const TEMPERATURES = [0, 0.3, 0.5, 0.7, 1, 1.3, 1.6, 2];
const TOP_KS = [1, 2, 3, 5, 10, 20, 50, 100, 1000];
const PICTURE_TYPES = "image/png,image/jpeg,image/webp,image/gif,image/bmp,image/avif";

/**
 * Returns a box, and the button that opens it. While it is closed its text is not asked, but it is kept.
 * @param {Exploring} store @param {"target" | "pair"} field
 */
export function useSecondText(store, field) {
  const { model, [field]: asked } = store.asked;
  const place = useElement();
  // With no text to ask, only this says that the box is open.
  const [blank, setBlank] = useState(/** @type {string | null} */ (null));
  const { accepts, reads } = modelOf(model).can;
  const text = asked ?? blank;
  const kept = useLastFit(text ?? "", text !== null);
  const [opened, setOpened] = useState(0);
  useChange(opened, () => place.current?.querySelector("input")?.focus());
  if (!accepts.includes(field) || reads !== "text") return {};

  /** @param {string | null} typed null closes the box @param {boolean} submitted */
  function onText(typed, submitted) {
    const next = typed?.trim() ? typed : null;
    setBlank(next ? null : typed);
    if (next !== asked || (submitted && next)) typeInto(store, { [field]: next }, submitted);
  }
  function toggle() {
    onText(text === null ? kept : null, true);
    if (text === null) setOpened(opened + 1);
  }
  const box = html`
    <div ref=${place} class="second-text">
      <${TextBox} name=${say(field)} value=${text} onText=${onText} submit=${say("target.use")}
        placeholder=${sayFor(model, `${field}.placeholder`)} />
    </div>`;
  const opener = html`<${Button} aria-expanded=${text !== null} onClick=${toggle}>${say(`${field}.open`)}<//>`;
  return { opener, box: text !== null && box };
}

/** Returns how many tokens a GPT has written. @param {EveryHead | AsText} answer */
const writtenIn = (answer) =>
  "text" in answer
    ? answer.text.steps.length
    : answer.outcome.tokens.target.length - answer.outcome.tokens.source.length;

/** The controls of a model that writes on. @param {Explorer} explorer */
export function Writing(explorer) {
  const { store, page, shown, changeView } = explorer;
  const { model, text, writing, chat } = store.asked;
  const { current, state, question, answer } = store.reply;
  // Fewer than were asked for, once the model has ended its text.
  const written = current && answer ? writtenIn(answer) : writing.new_tokens;
  const ended = written < writing.new_tokens;
  /** @param {Partial<Input["writing"]>} fields */
  const change = (fields) => store.ask({ writing: { ...writing, ...fields } });
  /** A text that has not been run yet gets its first token. @param {number} by */
  const step = (by) =>
    change({
      new_tokens: state === "typed" && text !== question?.text ? 1 : clamped(written + by, 1, MOST_NEW_TOKENS),
    });
  /** @param {"temperature" | "top_k"} name @param {number[]} stops */
  const slider = (name, stops) => html`
    <${Slider} name=${say(`writing.${name}`)} stops=${stops} value=${writing[name]}
      onChange=${(/** @type {number} */ value) => change({ [name]: value })} />`;
  const again = html`<${Button} onClick=${() => change({ seed: writing.seed + 1 })}>${say("writing.again")}<//>`;
  const sampling = [slider("temperature", TEMPERATURES), writing.temperature > 0 && [slider("top_k", TOP_KS), again]];
  const template = !page.calm && html`<${ChatSwitch} store=${store} />`;
  if (chat)
    return html`<div class="toolbar writing"><${ChatControls} store=${store} />${!page.calm && sampling}${template}</div>`;
  const asText = html`<${Button} onClick=${() => changeView({ as_text: true })}>${say("text.as_text")}<//>`;
  return html`
    <div class="toolbar writing">
      <${Button} class="primary" aria-disabled=${ended || writing.new_tokens === MOST_NEW_TOKENS} onClick=${() => step(1)}>
        ${say("writing.next")}
      <//>
      <${Button} aria-disabled=${written <= 1} onClick=${() => step(-1)}>${say("writing.back")}<//>
      ${ended && html`<span class="note ended">${say("writing.ended")}</span>`}
      ${!page.calm && [sampling, template, shown.value?.outcome.prompt && asText]}
      ${!page.calm && hasInduction(modelOf(model).can) && html`<${FindInduction} ...${explorer} />`}
    </div>`;
}

/** The labels of the pictures that were uploaded from this page, by their ids. @type {Map<string, string>} */
const uploads = new Map();

/** @param {Explorer} props */
export function Pictures({ store, shown, report }) {
  const file = /** @type {{current: HTMLInputElement}} */ (useElement());
  const [busy, setBusy] = useState(false);
  const { model, target } = store.asked;
  const picture = store.asked.picture ?? settings.samples[0];
  if (!settings.samples.includes(picture) && !uploads.has(picture)) uploads.set(picture, say("picture.yours"));

  async function upload() {
    const chosen = file.current.files?.[0];
    const before = store.asked.picture;
    if (!chosen) return;
    file.current.value = "";
    if (chosen.size > settings.upload_bytes)
      return report(say("error.upload_size", { limit: settings.upload_bytes / 1e6 }));
    setBusy(true);
    const result = await ask("upload", { content: await base64Of(chosen) });
    setBusy(false);
    report("error" in result ? result.error : "");
    if ("error" in result) return;
    uploads.set(result.data.picture, `${say("picture.yours")}: ${chosen.name}`);
    // A picture or a model that was chosen meanwhile stays.
    if (file.current && store.asked.picture === before) store.ask(result.data);
  }

  /** @param {string} name @param {"picture" | "target"} field @param {string | null} value @param {unknown[]} options */
  const choice = (name, field, value, options) => html`
    <${Select} captioned name=${say(name)} value=${value} options=${options} onChange=${(/** @type {string} */ next) => store.ask({ [field]: next })} />`;
  const scored =
    shown.value?.input.model === model && shown.value.can.accepts.includes("captions") && shown.value.outcome;
  const captions = scored ? scored.labels.map(({ label }) => [label, label]) : [];
  return html`
    <div class="toolbar pictures" aria-busy=${busy}>
      ${choice("picture.sample", "picture", picture, [...named("sample", settings.samples), ...uploads])}
      <${Button} onClick=${() => file.current.click()}>${say("picture.upload")}<//>
      <input ref=${file} type="file" accept=${PICTURE_TYPES} hidden onChange=${upload} />
      ${scored && choice("picture.caption", "target", target ?? scored.followed, captions)}
    </div>`;
}
