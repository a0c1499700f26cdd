/** The edits that apply to the whole model: positions, scaling and temperature. */
import { slider, toggle } from "../core/controls.js";
import { h } from "../core/dom.js";
import { withPositions } from "../core/edits.js";
import { modelOf, say } from "../core/words.js";

const TEMPERATURES = [0.05, 0.1, 0.2, 0.3, 0.5, 0.7, 1, 1.5, 2, 3, 5, 10, 20];

export function positionSwitches(store) {
  const switches = ["encoder", "decoder"].map((stack) => [
    stack,
    toggle(say(`knob.positions.${stack}`), (on) => store.edit((edits) => withPositions(edits, stack, on))),
  ]);
  const show = () => {
    for (const [stack, control] of switches) {
      control.set(!store.shown.intervention.positions_off.includes(stack));
      const { own, layers } = modelOf(store.shown.model);
      control.hidden = !own || !(stack in layers);
    }
  };
  return Object.assign(h(".row", switches.map(([, control]) => control)), { show });
}

export function knobs(store) {
  const positions = positionSwitches(store);
  const scaling = toggle(say("knob.scaling"), (on) => store.edit((edits) => ({ ...edits, scaling: on })));
  const temperature = slider(say("knob.temperature"), TEMPERATURES, (value) =>
    store.edit((edits) => ({ ...edits, temperature: value }), "temperature"),
  );
  const show = () => {
    positions.show();
    scaling.hidden = !modelOf(store.shown.model).scaled;
    scaling.set(store.shown.intervention.scaling);
    temperature.set(store.shown.intervention.temperature);
  };
  return Object.assign(h(".knobs", positions, h(".row", scaling, temperature)), { show });
}
