/** A lesson's step, above the live tab that it has set: predict, do, and read why. */
import { button } from "../core/controls.js";
import { fill, h } from "../core/dom.js";
import { remember } from "../core/memory.js";
import { ask } from "../core/server.js";
import { say, settings } from "../core/words.js";

/** @param {(state: object) => void} onShow @param {(toList: boolean) => void} onClose */
export function lessonPanel({ onShow, onClose, onError }) {
  let lesson, index, chosen, stage;
  const element = h("section.view.card.lesson", { hidden: true, tabIndex: -1, ariaLabel: say("lesson") });

  function begin(step) {
    [index, chosen, stage] = [step, null, "predict"];
    draw();
  }

  function go(step) {
    begin(step);
    scrollTo({ top: 0 });
    element.focus({ preventScroll: true });
    onShow(lesson.steps[step].show);
  }

  function close(toList) {
    [lesson, element.hidden] = [null, true];
    onClose(toList);
  }

  const advance = (next) => ((stage = next), draw(), element.focus({ preventScroll: true }));

  function finish() {
    remember(`lesson.${lesson.id}`, "done");
    const next = settings.lessons[settings.lessons.findIndex(({ id }) => id === lesson.id) + 1];
    return next ? element.start(next.id) : close(true);
  }

  function content() {
    const step = lesson.steps[index];
    if (stage === "predict") return [step.predict, step.choices.map((text, choice) => button(text, () => ((chosen = choice), advance("do")), "choice"))];
    if (stage === "do") return [step.do, [step.done && button(say("lesson.show"), () => onShow(step.done)), button(say("lesson.why"), () => advance("explain"), "primary")]];
    const verdict = say(chosen === step.answer ? "lesson.right" : "lesson.wrong", { chosen: step.choices[chosen], answer: step.choices[step.answer] });
    const last = index === lesson.steps.length - 1;
    const onward = !last ? "lesson.next" : settings.lessons.at(-1).id === lesson.id ? "lesson.finish" : "lesson.next_lesson";
    return [[h("b", verdict), " ", step.explain], button(say(onward), () => (last ? finish() : go(index + 1)), "primary")];
  }

  function draw() {
    const [text, actions] = content();
    const back = index > 0 && button(say("lesson.back"), () => go(index - 1), "small");
    fill(
      element,
      h(".heading", h("h2", lesson.title, h("span.tag", say("lesson.step", { step: index + 1, steps: lesson.steps.length }))), back, button(say("lesson.close"), () => close(false), "small")),
      h(".lesson-body", h("p", { ariaLive: "polite" }, h(`span.stage.${stage}`, say(`lesson.${stage}`)), " ", text), h(".row", actions)),
    );
    element.hidden = false;
  }

  async function fetched(id) {
    const { data, error } = lesson?.id === id ? { data: lesson } : await ask("lesson", { id });
    if (error) onError(error);
    return (lesson = data);
  }

  element.start = async (id) => (await fetched(id)) && go(0);
  /** For a link or Back, which bring their own Scene. */
  element.resume = async (place) => {
    if (place && lesson?.id === place.id && index === place.step) return;
    if (place && (await fetched(place.id))) return begin(Math.min(place.step, lesson.steps.length - 1));
    [lesson, element.hidden] = [null, true];
  };
  element.place = () => (lesson ? { id: lesson.id, step: index } : null);
  return element;
}
