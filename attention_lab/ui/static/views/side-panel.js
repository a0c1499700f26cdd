/** The views beside the heatmap: Lines, Steps, Inside and Change. One shows at a time. */
import { largest } from "../core/arrays.js";
import { segments } from "../core/controls.js";
import { h } from "../core/dom.js";
import { say } from "../core/server.js";
import { heatmap } from "./heatmap.js";
import { inside } from "./inside.js";
import { lines } from "./lines.js";
import { steps } from "./steps.js";

export function sidePanel({ link }) {
  let shown;
  let open = "lines";
  const [difference, changeNote] = [heatmap({ name: say("side.change"), link, height: 330 }), h("p.note")];
  const views = { lines: lines({ link }), steps: steps({ link }), inside: inside({ link }), change: h(".change", difference, changeNote) };
  const tabs = segments(say("side"), [], (name) => ((open = name), draw()));
  const element = h(".card.side", tabs, h(".side-body", Object.values(views)));

  function draw() {
    const { scene, data, matrix, change, crossHead } = shown;
    const offered = ["lines", data.reading && "steps", "inside", change && "change"].filter(Boolean);
    if (!offered.includes(open)) open = "lines";
    tabs.offer(offered.map((name) => [name, say(`side.${name}`)]));
    tabs.set(open);
    for (const [name, view] of Object.entries(views)) view.hidden = name !== open;
    if (open === "steps") return views.steps.show({ ...data, ...crossHead });
    if (open === "inside") {
      const { source, target } = data.outcome.tokens;
      const { shift } = matrix.rows;
      return views.inside.show(scene, scene.kind === "encoder" ? source : target.slice(shift, target.length - 1 + shift), matrix);
    }
    link.rest(null);
    if (open === "lines") return views.lines.show(matrix);
    changeNote.textContent = say(largest(change.values) < 5e-5 ? "change.none" : "change.about");
    if (scene.kind !== "encoder" && !scene.target) changeNote.append(` ${say("change.rows")}`);
    return difference.show(change);
  }

  element.show = (next) => ((shown = next), draw());
  /** Takes effect at the next `show`. */
  element.prefer = (name) => (open = name);
  element.openStep = (step) => ((open = "steps"), draw(), views.steps.go(step));
  element.openCell = (cell) => ((open = "inside"), views.inside.open(cell), draw());
  return element;
}
