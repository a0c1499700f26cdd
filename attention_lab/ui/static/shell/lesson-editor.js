/** The teacher's editor, above the live tab: any view becomes a step, and the steps become a lesson's file. */
/** @import { LinkState, OpenedLesson } from "../core/api.js" */
/** @import { State } from "./address.js" */
/** @import { Lesson } from "./lesson.js" */
/** @import { Draft } from "./lesson-draft.js" */
import { useElement } from "../core/hooks.js";
import { ask } from "../core/server.js";
import { say } from "../core/settings.js";
import { html, useState } from "../vendor/preact.js";
import { Button, Menu, Segments } from "../widgets/controls.js";
import { download } from "../widgets/saving.js";

const [LEAST_CHOICES, MOST_CHOICES] = [2, 5];
const MOST_FILE_BYTES = 1e6;

/** @param {{name: string, value: string, onText: (text: string) => void, lines?: number}} props */
function Field({ name, value, onText, lines }) {
  /** @param {{currentTarget: HTMLInputElement}} event */
  const onInput = ({ currentTarget }) => onText(currentTarget.value);
  return html`
    <label class="field">
      <span>${name}</span><${lines ? "textarea" : "input"} rows=${lines} dir="auto" value=${value} onInput=${onInput} />
    </label>`;
}

/** @param {{draft: Draft}} props */
function Choices({ draft }) {
  const { choices, answer } = draft.kept.file.steps[draft.kept.selected];
  /** @param {string} text @param {number} index */
  function row(text, index) {
    const name = say("editor.choice", { number: index + 1 });
    /** @param {{currentTarget: HTMLInputElement}} event */
    const onInput = ({ currentTarget }) => draft.changeStep({ choices: choices.with(index, currentTarget.value) });
    const remove = html`
      <${Button} class="small" aria-label=${say("editor.remove_choice", { name })} onClick=${() => draft.removeChoice(index)}>×<//>`;
    return html`
      <div class="choice-row">
        <input type="radio" name="right-choice" aria-label=${say("editor.right", { name })} checked=${index === answer}
          onChange=${() => draft.changeStep({ answer: index })} />
        <input dir="auto" aria-label=${name} placeholder=${name} value=${text} onInput=${onInput} />
        ${choices.length > LEAST_CHOICES && remove}
      </div>`;
  }
  const add = () => draft.changeStep({ choices: [...choices, ""] });
  return html`
    <div class="field" role="group" aria-label=${say("editor.choices")}>
      <span>${say("editor.choices")}</span>
      ${choices.map(row)}
      ${choices.length < MOST_CHOICES && html`<${Button} class="textual" onClick=${add}>${say("editor.add_choice")}<//>`}
    </div>`;
}

/**
 * The words and the two views of the selected step.
 * @param {{draft: Draft, lesson: Lesson, withView: (use: (view: LinkState) => void) => void}} props
 */
function StepForm({ draft, lesson, withView }) {
  const step = draft.kept.file.steps[draft.kept.selected];
  /** @param {"predict" | "do" | "explain"} part */
  const text = (part) => html`
    <${Field} name=${say(`editor.${part}`)} lines=${3} value=${step[part]}
      onText=${(/** @type {string} */ typed) => draft.changeStep({ [part]: typed })} />`;
  /** @param {"show" | "done"} part */
  function view(part) {
    const [name, state] = [say(`editor.${part}`), step[part]];
    const summary = state && [say(`tab.${state.tab}`), state.scene?.text].filter(Boolean).join(": ");
    return html`
      <div class="row step-view" role="group" aria-label=${name}>
        <span class="note">${name}</span>
        ${state && html`<${Button} class="textual" onClick=${() => lesson.show(state)}>${summary}<//>`}
        <${Button} class="small" onClick=${() => withView((now) => draft.changeStep({ [part]: now }))}>${say("editor.use_view")}<//>
        ${part === "done" && state && html`<${Button} class="small" onClick=${() => draft.changeStep({ done: null })}>${say("editor.no_view")}<//>`}
      </div>`;
  }
  return html`
    <div class="step-form">${text("predict")}<${Choices} draft=${draft} />${text("do")}${text("explain")}</div>
    <div class="step-views">${view("show")}${view("done")}</div>`;
}

/** @param {File} file @returns {Promise<string>} */
const inBase64 = (file) =>
  new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result).split(",")[1] ?? "");
    reader.onerror = reject;
    reader.readAsDataURL(file);
  });

/** `viewNow` gives null while a view is on its way. @param {{draft: Draft, lesson: Lesson, viewNow: () => State | null}} props */
export function LessonEditor({ draft, lesson, viewNow }) {
  const [[message, setMessage], chooser] = [useState({ text: "", style: "" }), useElement()];
  const { file, open, selected, saved } = draft.kept;
  if (!open || lesson.progress) return null;
  const count = file.steps.length;
  const tell = (text = "", style = "alert") => setMessage({ text, style });
  const mayReplace = () => saved || confirm(say("editor.replace_sure"));

  /** @param {(view: LinkState) => void} use */
  function withView(use) {
    const now = viewNow();
    if (!now) return tell(say("editor.view_busy"));
    if (now.tab === "lessons") return tell(say("editor.no_steps"));
    if (String(now.scene?.picture).startsWith("upload-")) return tell(say("editor.upload"));
    tell();
    use(/** @type {LinkState} */ ({ tab: now.tab, scene: now.scene, page: now.page }));
  }

  /** Goes on only with a whole lesson, and otherwise turns to what is missing. @param {() => void} then */
  const whenWhole = (then) => () => {
    const gap = draft.gap();
    tell(gap?.text);
    if (gap) draft.set({ selected: gap.step ?? selected });
    else then();
  };

  function save() {
    download(file.title, "json", new Blob([`${JSON.stringify(file, null, 2)}\n`], { type: "application/json" }));
    draft.set({ saved: true });
    tell(say("editor.saved"), "note");
  }

  /** @param {{currentTarget: HTMLInputElement}} event */
  async function openFile({ currentTarget }) {
    const [chosen] = currentTarget.files ?? [];
    if (!chosen) return;
    const reading = chosen.size <= MOST_FILE_BYTES && inBase64(chosen);
    currentTarget.value = "";
    if (!reading) return tell(say("editor.too_large", { name: chosen.name }));
    const result = await ask("lesson_file", { name: chosen.name, content: await reading });
    tell("error" in result ? result.error : "");
    if ("data" in result && mayReplace()) draft.replace(result.data);
  }

  /** @param {number} step */
  function select(step) {
    draft.set({ selected: step });
    lesson.show(file.steps[step].show);
  }

  /** @param {string} name @param {boolean} possible @param {() => void} act */
  const small = (name, possible, act) =>
    html`<${Button} class="small" aria-disabled=${!possible} onClick=${() => possible && act()}>${say(name)}<//>`;
  const tryIt = () => lesson.go(/** @type {OpenedLesson} */ ({ ...file, id: "", part: "own", models: [] }), 0);
  const more = [
    [say("editor.try"), whenWhole(tryIt)],
    [say("editor.open"), () => chooser.current.click()],
    [say("editor.new"), () => mayReplace() && draft.replace()],
  ];
  /** @param {{currentTarget: HTMLInputElement}} event */
  const onMinutes = ({ currentTarget }) =>
    currentTarget.value && currentTarget.validity.valid && draft.change({ minutes: currentTarget.valueAsNumber });
  return html`
    <section class="view card lesson-editor" aria-label=${say("editor")}>
      <div class="heading">
        <h2>${say("editor")}</h2>
        <${Button} class="small" onClick=${whenWhole(save)}>${say("editor.save")}<//>
        <${Menu} name=${say("editor.more")} button="small" actions=${more} />
        <${Button} class="small" onClick=${() => draft.set({ open: false })}>${say("editor.close")}<//>
        <input ref=${chooser} type="file" accept=".json,application/json" hidden onChange=${openFile} />
      </div>
      <p class=${message.style || "note"} role="status">${message.text}</p>
      <div class="lesson-fields">
        <${Field} name=${say("editor.title")} value=${file.title} onText=${(/** @type {string} */ title) => draft.change({ title })} />
        <${Field} name=${say("editor.about")} value=${file.about} onText=${(/** @type {string} */ about) => draft.change({ about })} />
        <label class="field">
          <span>${say("editor.minutes")}</span><input type="number" min="1" max="600" value=${file.minutes} onChange=${onMinutes} />
        </label>
      </div>
      <div class="row">
        <${Button} class="primary" onClick=${(/** @type {MouseEvent} */ { detail }) => detail > 1 || withView((view) => draft.add(view))}>${say("editor.add")}<//>
        ${
          count === 0
            ? html`<span class="note">${say("editor.guide")}</span>`
            : html`
              <${Segments} name=${say("editor.steps")} value=${selected} onChange=${select}
                options=${file.steps.map((_, step) => [step, say("handout.step", { step: step + 1 })])} />
              ${small("editor.earlier", selected > 0, () => draft.move(-1))}
              ${small("editor.later", selected < count - 1, () => draft.move(1))}
              ${small("editor.remove", true, () => confirm(say("editor.remove_sure", { step: selected + 1 })) && draft.removeStep())}`
        }
      </div>
      ${count > 0 && html`<${StepForm} draft=${draft} lesson=${lesson} withView=${withView} />`}
    </section>`;
}
