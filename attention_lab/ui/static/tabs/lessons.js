/** Lessons: the list. A lesson itself runs above the other tabs. */
import { fill, h, onResize } from "../core/dom.js";
import { remembered } from "../core/memory.js";
import { say, settings } from "../core/words.js";

export function mount(root, { startLesson }) {
  const card = ({ id, title, about, minutes }, index) =>
    h(
      "li",
      h(
        "button.card",
        { type: "button", onclick: () => startLesson(id) },
        h("span.count", String(index + 1)),
        h("b", title),
        h("span", about),
        h("span.note", say("lessons.minutes", { minutes }), remembered(`lesson.${id}`) && h("span.tag", say("lessons.done"))),
      ),
    );
  const draw = () => fill(root, h("p.guide", say("lessons.about")), h("ol.lesson-list", settings.lessons.map(card)));
  // Again whenever the tab is shown, for the lessons that were finished meanwhile.
  onResize(root, draw);
  draw();
  return () => ({});
}
