/** The grid with its colouring, its sorting and the heads' roles. */
import { captioned, select, toggle } from "../core/controls.js";
import { h } from "../core/dom.js";
import { toggleHeads } from "../core/edits.js";
import { percent } from "../core/format.js";
import { ask, say } from "../core/server.js";
import { grid } from "./grid.js";

const RANKS = ["none", "importance", "entropy", "distance"];

export function allHeads({ link, store, onPick }) {
  let shown, place;
  let rank = "none";
  const roles = new Map();
  const tiles = grid({ link, onPick, onSwitch: (layer, heads) => store.edit((edits) => toggleHeads(edits, shown.kind, layer, heads)) });
  const ranking = select(say("rank"), RANKS.map((name) => [name, say(`rank.${name}`)]), (name) => {
    rank = name;
    const importance = name === "importance";
    if (importance !== store.wanted.view.importance) store.change({ view: { ...store.wanted.view, importance } });
    draw();
  });
  const sorting = toggle(say("rank.sort"), draw);
  const colouring = captioned(say("rank"), ranking);
  const note = h("p.note.about-head");
  const element = h(".all-heads", h(".heading", h("h3", say("grid.name")), colouring, sorting), tiles, note);

  const hasHeads = () => shown.maps.columns.length > 1;
  const rolesNow = () => roles.get(store.shown.model)?.[shown.kind];

  function draw() {
    colouring.hidden = !hasHeads();
    sorting.hidden = rank === "none" || !hasHeads();
    tiles.show({ ...shown, rank, sorted: sorting.input.checked, roles: rolesNow() });
    describe();
  }

  function describe() {
    if (!place) return;
    const [role, share, labelled] = (place.head !== null && rolesNow()?.heads[place.layer][place.head]) || [];
    const values = role && { sign: say(`role.sign.${role}`), name: say(`role.name.${role}`), key: say(`role.key.${role}`) };
    const habit = role && say(labelled ? "role.has" : "role.none", { ...values, share: percent(share), sentences: rolesNow().sentences });
    note.textContent = !hasHeads() ? say("grid.rollout") : rank !== "none" ? say(`rank.${rank}.about`) : habit || say("grid.about");
  }

  /** @param {{maps: object, kind: string, blocking: boolean}} next */
  element.show = (next, selected) => {
    [shown, place] = [next, selected];
    tiles.select(selected);
    draw();
    const { model } = store.shown;
    if (roles.has(model)) return;
    roles.set(model, null);
    ask("roles", { model }).then(({ data }) => (data ? (roles.set(model, data), draw()) : roles.delete(model)));
  };
  element.select = (selected) => ((place = selected), tiles.select(selected), describe());
  return element;
}
