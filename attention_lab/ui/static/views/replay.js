/** A real model's training, as its trainer recorded it. */
import { alertLine, select } from "../core/controls.js";
import { fill, h, refill } from "../core/dom.js";
import { frameMatrix } from "../core/frames.js";
import { chart } from "../core/plot.js";
import { channel } from "../core/server.js";
import { modelOf, say, settings } from "../core/words.js";
import { heatmap } from "./heatmap.js";
import { marked, placePicker, scrubber } from "./toy-parts.js";

export function replay() {
  let recorded, index;
  let probe = 0;
  const place = { kind: "cross", layer: 99, head: null };
  const [element, alert] = [h("section.card.replay"), alertLine()];
  const load = channel("replay", element, (data) => (alert.set(""), ([recorded, index, probe] = [data, data.frames.length - 1, 0]), draw()), alert.set);
  const label = (id) => (id === modelOf(id).task ? say(`task.${id}`) : id);
  const models = select(say("model"), settings.replays.map((id) => [id, label(id)]), (of) => load({ of }));
  const [time, picker] = [scrubber((next) => ((index = next), draw())), placePicker(place, draw)];
  const [sentences, loss] = [h(".probes", { role: "group", ariaLabel: say("replay.sentences") }), chart(say("toy.loss.title"), 220)];
  const map = heatmap({ name: say("heatmap.name"), height: 400 });

  function draw() {
    const { probes, frames, figure } = recorded;
    const frame = frames[index];
    const card = ({ source, answer }, at) =>
      h(
        "button.card.probe",
        { type: "button", ariaPressed: String(at === probe), dataset: { id: `probe-${at}` }, onclick: () => ((probe = at), draw()) },
        h("span.note", source),
        h("b", frame.probes[at].output || h("em", say("outcome.nothing"))),
        frame.probes[at].output !== answer && h("span.note", say("replay.wanted", { answer })),
      );
    refill(sentences, probes.map(card));
    time.set(index, frames.length - 1, frame.step);
    if (!probes.length) return loss.show(marked(figure, frame.step));
    const { weights } = frame.probes[probe];
    picker.show(weights);
    return Promise.all([loss.show(marked(figure, frame.step)), map.show(frameMatrix(weights[place.kind], probes[probe].tokens, place))]);
  }

  fill(element, h(".heading", h("h2", say("replay.title")), models), alert, time, h(".halves", h(".part", sentences, loss), h(".part", picker, map)), h("p.guide", say("replay.about")));
  if (settings.replays.length) load({ of: settings.replays[0] });
  else alert.set(say("replay.none"));
  return element;
}
