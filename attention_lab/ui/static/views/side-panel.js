/** The views beside the heatmap: Lines or Picture, Steps, Inside and Change. One shows at a time. */
import { largest } from "../core/arrays.js";
import { segments } from "../core/controls.js";
import { h } from "../core/dom.js";
import { say } from "../core/words.js";
import { heatmap } from "./heatmap.js";
import { inside } from "./inside.js";
import { lines } from "./lines.js";
import { picture } from "./picture.js";
import { steps } from "./steps.js";

export function sidePanel({ link, blocking, onHide, title }) {
  let shown;
  let open = "lines";
  const [difference, changeNote] = [heatmap({ name: say("side.change"), title: () => `${title()}: ${say("value.change")}`, link, height: 296 }), h("p.note")];
  const views = { lines: lines({ link, title }), picture: picture({ link, blocking, onHide, title }), steps: steps({ link }), inside: inside({ link }), change: h(".change", difference, changeNote) };
  const tabs = segments(say("side"), [], (name) => ((open = name), draw()));
  const element = h(".card.side", tabs, h(".side-body", { tabIndex: 0, role: "group", ariaLabel: say("side") }, Object.values(views)));

  function draw() {
    if (!shown) return;
    const { scene, data, matrix, change, read } = shown;
    const offered = [data.picture && scene.kind === "encoder" ? "picture" : "lines", data.outcome.steps.length && "steps", "inside", change && "change"].filter(Boolean);
    if (!offered.includes(open)) [open] = offered;
    tabs.offer(offered.map((name) => [name, say(`side.${name}`)]));
    tabs.set(open);
    for (const [name, view] of Object.entries(views)) view.hidden = name !== open;
    if (open === "steps") return views.steps.show({ ...data, ...read });
    if (open === "inside") {
      const { source, target } = data.outcome.tokens;
      const { shift } = matrix.rows;
      return views.inside.show(scene, scene.kind === "encoder" ? source : target.slice(shift), matrix);
    }
    link.rest(null);
    if (open === "picture") return views.picture.show({ picture: data.picture, matrix });
    if (open === "lines") return views.lines.show(matrix);
    changeNote.textContent = say(largest(change.values) < 5e-5 ? "change.none" : "change.about");
    if (scene.kind !== "encoder" && !scene.target && data.outcome.steps.length) changeNote.append(` ${say("change.rows")}`);
    return difference.show(change);
  }

  element.show = (next) => ((shown = next), draw());
  /** Takes effect at the next `show`. */
  element.prefer = (name) => (open = name);
  element.opened = () => open;
  element.openStep = (step) => ((open = "steps"), draw(), views.steps.go(step));
  element.openCell = (cell) => ((open = "inside"), views.inside.open(cell), draw());
  return element;
}
