/** What a model takes beside its text: a target, a second sentence, a picture, or a way to go on writing. */
import { button, captioned, select, slider, textBox } from "../core/controls.js";
import { h } from "../core/dom.js";
import { ask } from "../core/server.js";
import { modelOf, say, sayFor, settings } from "../core/words.js";

export const WRITING = { new_tokens: 1, temperature: 0, top_k: 50, seed: 0 };
const MOST_NEW_TOKENS = 64;

/** A box for `field`, behind a button. */
function secondText(field, store, typed) {
  const box = textBox(say(field), (text) => store.change({ text: typed(), [field]: text.trim() || null }), { submit: say("target.use") });
  const reveal = (open) => ([box.hidden, opener.ariaExpanded] = [!open, String(open)]);
  const opener = button(say(`${field}.open`), () => {
    reveal(box.hidden);
    if (!box.hidden) box.input.focus();
    else if (store.wanted[field]) store.change({ [field]: null });
  });
  reveal(false);
  const show = (offered) => {
    const text = store.shown[field];
    opener.hidden = !offered;
    box.input.placeholder = sayFor(modelOf(store.shown.model).task, `${field}.placeholder`);
    if (document.activeElement !== box.input) box.set(text ?? "");
    if (text || !offered) reveal(offered);
  };
  return { box, opener, show };
}

function writing(store, onInduction) {
  const change = (fields) => store.change({ writing: { ...store.wanted.writing, ...fields } });
  const more = (count) => change({ new_tokens: Math.max(1, Math.min(MOST_NEW_TOKENS, store.wanted.writing.new_tokens + count)) });
  const [back, next] = [button(say("writing.back"), () => more(-1)), button(say("writing.next"), () => more(1), "primary")];
  const temperature = slider(say("writing.temperature"), [0, 0.3, 0.5, 0.7, 1, 1.3, 1.6, 2], (value) => change({ temperature: value }));
  const topK = slider(say("writing.top_k"), [1, 2, 3, 5, 10, 20, 50, 100, 1000], (value) => change({ top_k: value }));
  const again = button(say("writing.again"), () => change({ seed: store.wanted.writing.seed + 1 }));
  const show = () => {
    const now = store.shown.writing;
    temperature.set(now.temperature);
    topK.set(now.top_k);
    topK.hidden = again.hidden = !now.temperature;
    [back.ariaDisabled, next.ariaDisabled] = [String(now.new_tokens === 1), String(now.new_tokens === MOST_NEW_TOKENS)];
  };
  return Object.assign(h(".toolbar.writing", next, back, temperature, topK, again, button(say("induction.find"), onInduction, "accent")), { show });
}

function pictures(store, alert) {
  const samples = select(say("picture.sample"), [], (picture) => store.change({ picture }));
  const captions = select(say("picture.caption"), [], (target) => store.change({ target }));
  const captionField = captioned(say("picture.caption"), captions);
  const file = h("input", { type: "file", accept: "image/png,image/jpeg,image/webp,image/gif,image/bmp,image/avif", hidden: true, onchange: upload });
  const element = h(".toolbar.pictures", captioned(say("picture.sample"), samples), button(say("picture.upload"), () => file.click()), file, captionField);

  async function upload() {
    const [chosen] = file.files;
    if (!chosen) return;
    file.value = "";
    if (chosen.size > settings.upload_bytes) return alert.set(say("error.upload_size", { limit: settings.upload_bytes / 1e6 }));
    element.ariaBusy = "true";
    const url = await new Promise((done) => Object.assign(new FileReader(), { onloadend: ({ target }) => done(target.result ?? "") }).readAsDataURL(chosen));
    const { data, error } = await ask("upload", { content: url.split(",")[1] ?? "" });
    error ? alert.set(error) : store.change(data);
    element.ariaBusy = "false";
  }

  element.show = ({ labels, followed }) => {
    const picture = store.shown.picture ?? settings.samples[0];
    samples.offer([...settings.samples.map((name) => [name, say(`sample.${name}`)]), ...(settings.samples.includes(picture) ? [] : [[picture, say("picture.yours")]])]);
    samples.set(picture);
    captionField.hidden = followed === null;
    captions.offer(labels.map(({ label }) => [label, label]));
    captions.set(followed);
  };
  return element;
}

/** @param {() => string} typed what is in the sentence's box */
export function modelInputs({ store, alert, typed, onInduction }) {
  const [target, pair] = ["target", "pair"].map((field) => secondText(field, store, typed));
  const [writer, chooser] = [writing(store, onInduction), pictures(store, alert)];
  for (const each of [pair.opener, writer, chooser]) each.hidden = true;
  const show = (data) => {
    const { accepts } = modelOf(store.shown.model);
    target.show(accepts.includes("target") && !data.picture);
    pair.show(accepts.includes("pair"));
    [writer.hidden, chooser.hidden] = [!accepts.includes("new_tokens"), !data.picture];
    writer.show();
    if (data.picture) chooser.show(data.outcome);
  };
  return { chooser, buttons: [target.opener, pair.opener], rows: [target.box, pair.box, writer], show };
}
