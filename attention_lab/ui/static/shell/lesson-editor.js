/** The teacher's editor, above the live tab: any view becomes a step, and the steps become a lesson. */
/** @import { LessonStep, LinkState } from "../core/api.js" */
import { base64Of } from "../core/arrays.js";
import { useElement } from "../core/hooks.js";
import { ask } from "../core/server.js";
import { say } from "../core/settings.js";
import { html, signal, useMemo } from "../vendor/preact.js";
import { Button, Menu, Segments } from "../widgets/controls.js";
import { Onward } from "../widgets/playing.js";
import { download } from "../widgets/saving.js";
import { closeLesson, goToStep, progress } from "./lesson.js";
import { change, changeStep, draft, gapIn, keep, readDraft, replace } from "./lesson-draft.js";
import { hostKey, roomLine } from "./room-line.js";
import { show, TABS, turnTo, viewNow } from "./tabs.js";

const [LEAST_CHOICES, MOST_CHOICES] = [2, 5];
const MOST_FILE_BYTES = 1e6;
const NEW_STEP = { predict: "", choices: ["", ""], answer: -1, do: "", done: null, explain: "" };

/** @typedef {{currentTarget: HTMLInputElement}} Typed */

const message = signal({ text: "", style: "alert" });
const tell = (text = "", style = "alert") => (message.value = { text, style });

export function editLesson() {
  closeLesson();
  tell();
  keep({ open: true });
  turnTo(TABS[0]);
}

/** Passes on the view below the editor, or says why it cannot be a step's. @param {(view: LinkState) => void} use */
function withView(use) {
  const view = viewNow();
  if (!view) return tell(say("editor.view_busy"));
  if (view.tab === "lessons") return tell(say("editor.no_steps"));
  if (String(view.scene?.picture).startsWith("upload-")) return tell(say("editor.upload"));
  tell();
  use(/** @type {LinkState} */ (view));
}

/** Returns an action that goes on only with a whole lesson, and otherwise turns to what is missing. @param {() => void} then */
const whenWhole = (then) => () => {
  const gap = gapIn(draft.value.file);
  tell(gap?.text);
  if (gap) keep({ selected: gap.step ?? draft.value.selected });
  else then();
};

const mayReplace = () => draft.value.saved || confirm(say("editor.replace_sure"));

const asFile = () => new Blob([`${JSON.stringify(draft.value.file, null, 2)}\n`], { type: "application/json" });

function save() {
  download(draft.value.file.title, "json", asFile());
  keep({ saved: true });
  tell(say("editor.saved"), "note");
}

/** Adds the lesson to the server's course, and starts it. */
async function teach() {
  const name = draft.value.file.title.slice(0, 100);
  const result = await ask("add_lesson", { key: hostKey(), name, content: await base64Of(asFile()) });
  if ("error" in result) return tell(result.error);
  keep({ open: false });
  goToStep(result.data, 0);
}

/** @param {Typed} event */
async function openFile({ currentTarget }) {
  const [chosen] = currentTarget.files ?? [];
  if (!chosen) return;
  const reading = chosen.size <= MOST_FILE_BYTES && base64Of(chosen);
  currentTarget.value = "";
  if (!reading) return tell(say("editor.too_large", { name: chosen.name }));
  const result = await ask("lesson_file", { name: chosen.name, content: await reading });
  tell("error" in result ? result.error : "");
  if ("data" in result && mayReplace()) replace(result.data);
}

/** A box for the field of that name. @param {string} name @param {string} value @param {(fields: object) => void} onChange */
const field = (name, value, onChange, lines = 0) => html`
  <label class="field">
    <span>${say(`editor.${name}`)}</span>
    <${lines ? "textarea" : "input"} rows=${lines || null} dir="auto" value=${value}
      onInput=${(/** @type {Typed} */ { currentTarget }) => onChange({ [name]: currentTarget.value })} />
  </label>`;

/** @param {string} name @param {() => unknown} act */
const small = (name, act, possible = true) =>
  html`<${Button} class="small" aria-disabled=${!possible} onClick=${() => possible && act()}>${say(`editor.${name}`)}<//>`;

/** @param {LessonStep} step */
function Choices({ choices, answer }) {
  /** @param {string} text @param {number} index */
  function row(text, index) {
    const name = say("editor.choice", { number: index + 1 });
    /** @param {Typed} event */
    const onInput = ({ currentTarget }) => changeStep({ choices: choices.with(index, currentTarget.value) });
    /** The right answer stays with its choice. */
    const remove = () =>
      changeStep({
        choices: choices.toSpliced(index, 1),
        answer: answer === index ? -1 : answer - Number(answer > index),
      });
    return html`
      <div class="choice-row">
        <input type="radio" name="right-choice" aria-label=${say("editor.right", { name })} checked=${index === answer}
          onChange=${() => changeStep({ answer: index })} />
        <input dir="auto" aria-label=${name} placeholder=${name} value=${text} onInput=${onInput} />
        ${choices.length > LEAST_CHOICES && html`<${Button} class="small" aria-label=${say("editor.remove_choice", { name })} onClick=${remove}>×<//>`}
      </div>`;
  }
  const add = () => changeStep({ choices: [...choices, ""] });
  return html`
    <div class="field" role="group" aria-label=${say("editor.choices")}>
      <span>${say("editor.choices")}</span>
      ${choices.map(row)}
      ${choices.length < MOST_CHOICES && html`<${Button} class="textual" onClick=${add}>${say("editor.add_choice")}<//>`}
    </div>`;
}

/** The words and the two views of the selected step. @param {LessonStep} step */
function StepForm(step) {
  /** @param {"predict" | "do" | "explain"} part */
  const text = (part) => field(part, step[part], changeStep, 3);
  /** @param {"show" | "done"} part @param {LinkState | null} state */
  function view(part, state) {
    const text = String(state?.scene?.text ?? "").replace(/^(.{40}).{4,}/su, "$1…");
    const summary = state && [say(`tab.${state.tab}`), text].filter(Boolean).join(": ");
    return html`
      <div class="row step-view" role="group" aria-label=${say(`editor.${part}`)}>
        <span class="note">${say(`editor.${part}`)}</span>
        ${state && html`<${Button} class="textual" onClick=${() => show(state)}>${summary}<//>`}
        ${small("use_view", () => withView((now) => changeStep({ [part]: now })))}
        ${part === "done" && state && small("no_view", () => changeStep({ done: null }))}
      </div>`;
  }
  return html`
    <div class="step-form">${text("predict")}<${Choices} ...${step} />${text("do")}${text("explain")}</div>
    <div class="step-views">${view("show", step.show)}${view("done", step.done)}</div>`;
}

/** Chooses a step, moves it or deletes it. @param {{steps: LessonStep[], selected: number}} props */
function StepList({ steps, selected }) {
  const others = steps.toSpliced(selected, 1);
  /** @param {number} step */
  function select(step) {
    keep({ selected: step });
    show(steps[step].show);
  }
  /** @param {number} to */
  const move = (to) => change({ steps: others.toSpliced(to, 0, steps[selected]) }, to);
  const remove = () =>
    confirm(say("editor.remove_sure", { step: selected + 1 })) && change({ steps: others }, Math.max(0, selected - 1));
  return html`
    <${Segments} name=${say("editor.steps")} value=${selected} onChange=${select}
      options=${steps.map((_, step) => [step, say("handout.step", { step: step + 1 })])} />
    ${small("earlier", () => move(selected - 1), selected > 0)}
    ${small("later", () => move(selected + 1), selected < others.length)}
    ${small("remove", remove)}`;
}

export function LessonEditor() {
  const chooser = useElement();
  useMemo(readDraft, []);
  const { file, open, selected } = draft.value;
  if (!open || progress.value) return null;
  const { steps } = file;
  const add = () => withView((view) => change({ steps: [...steps, { show: view, ...NEW_STEP }] }, steps.length));
  const more = [
    [say("editor.try"), whenWhole(() => goToStep({ ...file, id: "", part: "own", models: [] }, 0))],
    [say("editor.open"), () => chooser.current.click()],
    [say("editor.new"), () => mayReplace() && replace()],
  ];
  /** @param {Typed} event */
  const onMinutes = ({ currentTarget }) =>
    currentTarget.value && currentTarget.validity.valid && change({ minutes: currentTarget.valueAsNumber });
  return html`
    <section class="view card lesson-editor" aria-label=${say("editor")}>
      <div class="heading">
        <h2>${say("editor")}</h2>
        ${roomLine.value?.isHost && small("teach", whenWhole(teach))}
        ${small("save", whenWhole(save))}
        <${Menu} name=${say("editor.more")} button="small" actions=${more} />
        ${small("close", () => keep({ open: false }))}
        <input ref=${chooser} type="file" accept=".json,application/json" hidden onChange=${openFile} />
      </div>
      <p class=${message.value.style} role="status">${message.value.text}</p>
      <div class="lesson-fields">
        ${field("title", file.title, change)}${field("about", file.about, change)}
        <label class="field">
          <span>${say("editor.minutes")}</span><input type="number" min="1" max="600" value=${file.minutes} onChange=${onMinutes} />
        </label>
      </div>
      <div class="row">
        <${Onward} class="primary" act=${add}>${say("editor.add")}<//>
        ${steps.length ? html`<${StepList} steps=${steps} selected=${selected} />` : html`<span class="note">${say("editor.guide")}</span>`}
      </div>
      ${steps.length > 0 && html`<${StepForm} ...${steps[selected]} />`}
    </section>`;
}
