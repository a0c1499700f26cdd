/** Explore: every head of one sentence, and the edits that change them. */
import { alertLine, button, menu, segments, textBox } from "../core/controls.js";
import { fill, h, range } from "../core/dom.js";
import { UNEDITED, toggleHeads } from "../core/edits.js";
import { placeName } from "../core/format.js";
import { createLink } from "../core/link.js";
import { differenceOf, matrixOf } from "../core/matrices.js";
import { channel, say, settings } from "../core/server.js";
import { createStore } from "../core/store.js";
import { alignment } from "../views/alignment.js";
import { allHeads } from "../views/all-heads.js";
import { chips } from "../views/chips.js";
import { compare } from "../views/compare.js";
import { heatmap } from "../views/heatmap.js";
import { hiding } from "../views/hiding.js";
import { knobs } from "../views/knobs.js";
import { modes } from "../views/modes.js";
import { outcome } from "../views/outcome.js";
import { pruning } from "../views/pruning.js";
import { opening, sentenceBar } from "../views/sentence-bar.js";
import { sidePanel } from "../views/side-panel.js";
import { DEFAULT_VIEW, viewOptions } from "../views/view-options.js";

export function mount(root) {
  const [link, alert] = [createLink(), alertLine()];
  /** Python's answer to `store.shown`. Moving between its heads needs nothing more. */
  let data;
  let kind = "cross";
  /** The layer and head last picked in each kind, for the model in `picked.model`. */
  let picked = {};
  /** An example's head, to be picked when its answer comes. */
  let arriving = null;

  const store = createStore({
    handler: "every_head",
    owner: root,
    scene: { ...opening(), target: null, view: DEFAULT_VIEW },
    alert,
    onData: take,
    onRefused: () => ((arriving = null), bar.keep(store.shown), data && drawControls()),
  });

  function run(fields) {
    const fresh = fields.text.trim() !== store.wanted.text.trim() || fields.model !== store.wanted.model;
    return store.change(fresh ? { ...fields, target: null } : {});
  }

  function tryEdit({ model, text, intervention, ...place }) {
    arriving = place;
    store.change({ ...bar.set({ model, text }), target: null, intervention: { ...UNEDITED, ...intervention } });
  }

  const tries = menu(say("try"), () => settings.examples.edits.map((each) => [say(`try.${each.id}`), () => tryEdit(each)]), "accent");
  const targetBox = textBox(say("target"), (target) => store.change({ text: bar.typed(), target: target.trim() || null }), {
    submit: say("target.use"),
    placeholder: say("target.placeholder"),
  });
  const targetButton = button(say("target.open"), () => {
    targetBox.hidden = !targetBox.hidden;
    targetButton.ariaExpanded = String(!targetBox.hidden);
    if (!targetBox.hidden) targetBox.input.focus();
    else if (store.wanted.target) store.change({ target: null });
  });
  [targetBox.hidden, targetButton.ariaExpanded] = [true, "false"];
  const bar = sentenceBar(run, tries, targetButton);

  const side = sidePanel({ link });
  const answer = outcome({ link, onStep: side.openStep, onJump: (head) => (side.prefer("change"), pick(head)) });
  const kinds = segments(say("kind"), [], (next) => pick({ kind: next }));
  const mode = modes(root, store, () => data && drawKind());
  const options = viewOptions(store);
  const heads = allHeads({ link, store, onPick: pick });
  const [dials, active] = [knobs(store), chips(store, say("edits.hint"))];
  const [title, guide] = [h("h3"), h("p.guide")];
  const power = button("", () => store.edit((edits) => toggleHeads(edits, kind, place().layer, headsPicked())), "small");
  // On a phone the list of edits is a screen away from the picture.
  const undo = button(say("undo"), store.undo, "small.narrow-only");
  const map = heatmap({ name: say("heatmap.name"), link, height: 366, blocking: () => mode.blocking, onCells: act });
  const headCard = h(".card.one-head", h(".heading", title, undo, power), map);
  const drawers = { prune: pruning(store), align: alignment({ link }), hide: hiding({ link }), compare: compare({ link }) };
  const fetchExact = channel("one_head", headCard, ({ head }) => drawMaps(head), alert.set);

  const maps = () => data.kinds[kind];
  /** Rollout has a mean and no heads. */
  const place = () => ({ kind, layer: picked[kind].layer, head: maps().columns.length > 1 ? picked[kind].head : null });
  const headsPicked = () => (place().head === null ? range(maps().on[0].length) : [place().head]);

  function take(next) {
    if (next.outcome.edited && (!data?.outcome.edited || arriving)) side.prefer("change");
    data = next;
    const { model, target } = store.shown;
    if (picked.model !== model) {
      const clearest = Object.entries(data.kinds).map(([name, each]) => [name, { layer: each.clearest[0], head: each.clearest[1] }]);
      picked = { model, ...Object.fromEntries(clearest) };
      kind = "cross" in data.kinds ? "cross" : "encoder";
    }
    if (arriving) [kind, picked[arriving.kind], arriving] = [arriving.kind, { layer: arriving.layer, head: arriving.head }, null];
    if (!target && document.activeElement !== targetBox.input) targetBox.set("");
    const translates = Boolean(data.reading);
    targetButton.hidden = drawers.align.hidden = !translates;
    targetBox.hidden ||= !translates;
    drawers.hide.hidden = translates;
    answer.show(data.outcome);
    root.classList.add("ready");
    return drawKind();
  }

  function pick({ kind: next = kind, ...head }) {
    const sameKind = next === kind;
    kind = next;
    if ("layer" in head) picked[kind] = { layer: head.layer, head: head.head };
    return sameKind ? (heads.select(place()), drawHead()) : drawKind();
  }

  function act(cells, matrix) {
    if (mode.blocking) return mode.apply(cells, matrix, { ...place(), causal: kind === "decoder" });
    const [row, column] = cells[0];
    if (row >= 0) side.openCell({ query: matrix.rows.groups[row].pieces[0], key: matrix.columns.groups[column]?.pieces[0] ?? null });
  }

  function drawControls() {
    kinds.offer(Object.keys(data.kinds).map((name) => [name, say(`kind.${name}`)]));
    kinds.set(kind);
    options.show(kind, maps().measure);
    dials.show();
    active.show(data.outcome.tokens);
    undo.hidden = !store.canUndo;
  }

  function drawKind() {
    drawControls();
    heads.show({ maps: maps(), kind, blocking: mode.blocking }, place());
    return drawHead();
  }

  function drawHead() {
    const { layer, head } = place();
    const scene = { ...store.shown, ...place() };
    const off = headsPicked().every((each) => !maps().on[layer][each]);
    fill(title, placeName(place()), head === null && maps().measure !== "rollout" && `, ${say("mean")}`, off && h("span.tag.off", say("off")));
    power.textContent = say(`power.${head === null ? "layer" : "head"}.${off ? "on" : "off"}`);
    headCard.classList.toggle("off", off);
    const special = store.shown.view.hide_special && maps().measure !== "scores" ? ` ${say("guide.special")}` : "";
    const reading = maps().measure !== "weights" ? maps().measure : kind === "cross" ? `cross.${store.shown.view.rows}` : kind;
    guide.textContent = mode.blocking ? say("guide.block") : say(`guide.${reading}`) + special;
    for (const each of [drawers.prune, drawers.align, drawers.hide]) each.hidden || each.show(scene);
    if ("bytes" in maps().values) fetchExact(scene);
    else fetchExact.cancel();
    return drawMaps(maps(), layer, maps().columns.indexOf(head));
  }

  function drawMaps(source, ...at) {
    const scene = { ...store.shown, ...place() };
    const matrix = matrixOf(source, ...at);
    drawers.compare.show(scene, matrix, data.outcome);
    side.show({ scene, data, matrix, change: source.difference && differenceOf(source, ...at), crossHead: picked.cross });
    return map.show(matrix);
  }

  fill(
    root,
    bar,
    targetBox,
    alert,
    h(
      ".results",
      h(".card", answer),
      h(".toolbar", kinds, mode, options),
      guide,
      h(".panels", h(".card.left", heads, h(".editing", dials, active)), headCard, side),
      Object.values(drawers),
      h("p.note.footnote", say("explore.footnote")),
    ),
  );
  bar.set(store.wanted);
  bar.follow(() => store.shown);
  store.change({});
}
