/** A Scene in words: for the list of edits, and for saved files, which must say what they show. */
/** @import { Intervention, Measure, Tokens } from "./api.js" */
/** @import { Caption, EditedScene, Edits, Place } from "./types.js" */
import { grouped } from "./arrays.js";
import { UNEDITED } from "./edits.js";
import { isolated, placeName } from "./format.js";
import { modelOf, say, sayFor } from "./settings.js";

/** More edits than this in one place are counted, not listed. */
const LISTED = 3;

/** @typedef {{text: string, remove: (edits: Edits) => Edits}} NamedEdit */

/**
 * @param {"heads_off" | "blocked" | "hidden" | "patches" | "parts_off" | "positions_off"} list
 * @param {unknown[]} items @param {string} text @returns {NamedEdit}
 */
const entry = (list, items, text) => ({
  text,
  remove: (edits) => ({ ...edits, [list]: edits[list].filter((each) => !items.includes(each)) }),
});

/** @param {EditedScene} scene @param {number} most */
function headsOff({ model, intervention }, most) {
  return grouped(intervention.heads_off, ({ kind, layer }) => `${kind} ${layer}`).flatMap((group) => {
    const count = group.length;
    const place = placeName({ ...group[0], head: null });
    if (count === modelOf(model).heads[group[0].kind]) return entry("heads_off", group, say("chip.off", { place }));
    if (count > most) return entry("heads_off", group, say("chip.heads", { count, place }));
    return group.map((head) => entry("heads_off", [head], say("chip.off", { place: placeName(head) })));
  });
}

/** @param {EditedScene} scene @param {Tokens} tokens @param {number} most */
function cutCells({ intervention, view }, { source, target }, most) {
  return grouped(intervention.blocked, placeName).flatMap((group) => {
    const place = placeName(group[0]);
    if (group.length > most) return entry("blocked", group, say("chip.cells", { count: group.length, place }));
    return group.map((cell) => {
      const shift = Number(cell.kind === "cross" && view?.rows === "predicted");
      const query = isolated((cell.kind === "encoder" ? source[cell.query] : target[cell.query + shift]) ?? "…");
      const key = isolated((cell.kind === "decoder" ? target : source)[cell.key]);
      return entry("blocked", [cell], say("chip.cell", { query, key, place }));
    });
  });
}

/** @param {EditedScene} scene @param {Tokens} tokens @param {number} most */
function hiddenKeys({ model, intervention: { hidden } }, { source, target }, most) {
  if (hidden.length > 2 * most)
    return [entry("hidden", hidden, sayFor(model, "chip.many_hidden", { count: hidden.length }))];
  return hidden.map((key) => {
    const token = isolated((key.stack === "encoder" ? source : target)[key.position]);
    return entry("hidden", [key], say("chip.hidden", { token }));
  });
}

/** @param {Edits["parts_off"][number]} part */
export function partName({ kind, name, layer }) {
  const place =
    layer === null ? say("place.layers", { kind: say(`kind.${kind}`) }) : placeName({ kind, layer, head: null });
  return `${say(`block.${name}.title`)} (${place})`;
}

/** Returns each edit with its name and a way to take it back. @param {EditedScene} scene @param {Tokens} tokens @returns {NamedEdit[]} */
export function namedEdits(scene, tokens, most = LISTED) {
  const { intervention } = scene;
  /** @param {"mean_ablation" | "scaling" | "temperature"} name @param {string} key @returns {NamedEdit[]} */
  const setting = (name, key) =>
    intervention[name] === UNEDITED[name]
      ? []
      : [{ text: say(key, intervention), remove: (edits) => ({ ...edits, [name]: UNEDITED[name] }) }];
  return [
    ...headsOff(scene, most),
    ...setting("mean_ablation", "chip.means"),
    ...intervention.patches.map((patch) =>
      entry("patches", [patch], say("chip.patch", { place: placeName(patch), text: isolated(patch.text) })),
    ),
    ...intervention.parts_off.map((part) => entry("parts_off", [part], say("chip.part", { part: partName(part) }))),
    ...cutCells(scene, tokens, most),
    ...hiddenKeys(scene, tokens, most),
    ...intervention.positions_off.map((stack) => entry("positions_off", [stack], say(`chip.positions.${stack}`))),
    ...setting("scaling", "chip.scaling"),
    ...setting("temperature", "chip.temperature"),
  ];
}

/**
 * Returns every edit in one line, or "" if there is none. Only Python can set a mask's pattern or drop the padding mask.
 * @param {EditedScene & {intervention: Intervention}} scene @param {Tokens} tokens
 */
export function editsLine(scene, tokens) {
  const { masks = [], padding_mask = true } = scene.intervention;
  const texts = [
    ...namedEdits(scene, tokens, 4 * LISTED).map(({ text }) => text),
    ...masks.map(({ stack, pattern }) => `${say(`kind.${stack}`)}: ${say(`masks.${stack}.${pattern}`)}`),
    ...(padding_mask ? [] : [say("masks.encoder.leak")]),
  ];
  return texts.length ? say("caption.edits", { edits: texts.join("; ") }) : "";
}

/** Shortens a long text to its start and its end. @param {string} text */
const shortened = (text) => text.replace(/^(.{200}).{200,}(.{200})$/su, "$1 … $2");

/** Returns the lines that name the model, its input and the edits. @param {EditedScene} scene @param {Tokens} tokens @returns {Caption} */
export function sceneLines(scene, tokens) {
  const { model, text, pair, target, picture, writing } = scene;
  const texts = [text, pair].flatMap((each) => (each ? `“${shortened(each)}”` : []));
  return [
    [modelOf(model).name, picture?.startsWith("upload-") ? say("picture.yours") : picture, ...texts]
      .filter(Boolean)
      .join(" · "),
    target ? `${say("target")}: “${target}”` : "",
    writing?.temperature ? say("caption.sampling", writing) : "",
    editsLine(scene, tokens),
  ].filter(Boolean);
}

/** @param {Place} place @param {Measure} measure */
export const headName = (place, measure) =>
  placeName(place) + (place.head === null && measure !== "rollout" ? `, ${say("mean")}` : "");

/**
 * Returns the line that says which numbers a map holds, and under which options.
 * @param {EditedScene["view"]} view @param {Measure} measure @param {Place["kind"]} kind
 */
export function optionsLine(view, measure, kind) {
  const options = [
    say(`measure.${measure}`),
    view && kind === "cross" && `${say("rows")}: ${say(`rows.${view.rows}`)}`,
    view?.words && measure !== "scores" && say("view.words"),
    view?.hide_special && say("view.special"),
    view?.hide_first && kind === "decoder" && say("view.first"),
  ];
  return options.filter(Boolean).join(" · ");
}
