/** The active edits, each with a way to take it back. */
import { button } from "../core/controls.js";
import { fill, h } from "../core/dom.js";
import { isEdited, withPositions } from "../core/edits.js";
import { isolated, placeName } from "../core/format.js";
import { modelOf, say, sayFor } from "../core/words.js";

/** More edits than this in one place share a chip. */
const LISTED = 3;

/** @returns {[string, (edits: object) => object][]} each chip's text, and how to remove its edit */
function describe({ model, intervention: edits, view }, { source, target }) {
  const without = (name, items) => (now) => ({ ...now, [name]: now[name].filter((each) => !items.includes(each)) });
  const grouped = (items, keyOf) => [...Map.groupBy(items, keyOf).values()];
  const heads = grouped(edits.heads_off, ({ kind, layer }) => `${kind} ${layer}`).flatMap((group) =>
    group.length === modelOf(model).heads[group[0].kind]
      ? [[say("chip.off", { place: placeName({ ...group[0], head: null }) }), without("heads_off", group)]]
      : group.length > LISTED
        ? [[say("chip.heads", { count: group.length, place: placeName({ ...group[0], head: null }) }), without("heads_off", group)]]
        : group.map((head) => [say("chip.off", { place: placeName(head) }), without("heads_off", [head])]),
  );
  const cellChip = (cell) => {
    const shift = Number(cell.kind === "cross" && view?.rows === "predicted");
    const query = isolated(cell.kind === "encoder" ? source[cell.query] : target[cell.query + shift]);
    const key = isolated((cell.kind === "decoder" ? target : source)[cell.key]);
    return [say("chip.cell", { query, key, place: placeName(cell) }), without("blocked", [cell])];
  };
  const cells = grouped(edits.blocked, placeName).flatMap((group) =>
    group.length > LISTED
      ? [[say("chip.cells", { count: group.length, place: placeName(group[0]) }), without("blocked", group)]]
      : group.map(cellChip),
  );
  return [
    ...heads,
    ...cells,
    ...(edits.hidden.length > 2 * LISTED
      ? [[sayFor(modelOf(model).task, "chip.many_hidden", { count: edits.hidden.length }), without("hidden", edits.hidden)]]
      : edits.hidden.map((key) => [say("chip.hidden", { token: isolated((key.stack === "encoder" ? source : target)[key.position]) }), without("hidden", [key])])),
    ...edits.positions_off.map((stack) => [say(`chip.positions.${stack}`), (now) => withPositions(now, stack, true)]),
    ...(edits.scaling ? [] : [[say("chip.scaling"), (now) => ({ ...now, scaling: true })]]),
    ...(edits.temperature === 1 ? [] : [[say("chip.temperature", edits), (now) => ({ ...now, temperature: 1 })]]),
  ];
}

/** `hint` says how to make a first edit. */
export function chips(store, hint = "") {
  const title = h("h3");
  const list = h("ul.chip-list", { tabIndex: 0, ariaLabel: say("edits") });
  const [undo, reset] = [button(say("undo"), store.undo, "small"), button(say("reset"), store.reset, "small")];
  const element = h(".chips", h(".heading", title, undo, reset), list);
  /** @param {{source: string[], target: string[]}} tokens */
  element.show = (tokens) => {
    const chip = ([text, remove]) =>
      h("li", h("span", text), h("button", { type: "button", ariaLabel: say("chip.remove", { text }), onclick: () => (store.edit(remove), undo.focus({ preventScroll: true })) }, "×"));
    const edited = isEdited(store.shown.intervention);
    const listed = describe(store.shown, tokens);
    const note = store.cleared ? say("edits.cleared") : !edited && `${say("edits.none")} ${hint}`;
    title.textContent = listed.length ? `${say("edits")} (${listed.length})` : say("edits");
    fill(list, listed.map(chip), note && h("li.none", note));
    [undo.ariaDisabled, reset.ariaDisabled] = [String(!store.canUndo), String(!edited)];
  };
  return element;
}
