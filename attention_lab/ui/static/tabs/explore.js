/** Explore: every head of one input, and the edits that change them. */
import { alertLine, button, menu, segments } from "../core/controls.js";
import { fill, h, range } from "../core/dom.js";
import { UNEDITED, toggleHeads, toggleKeys } from "../core/edits.js";
import { placeName } from "../core/format.js";
import { createLink } from "../core/link.js";
import { differenceOf, matrixOf } from "../core/matrices.js";
import { channel } from "../core/server.js";
import { createStore } from "../core/store.js";
import { modelOf, say, sayFor, settings, takesPicture } from "../core/words.js";
import { allHeads } from "../views/all-heads.js";
import { chips } from "../views/chips.js";
import { exploreDrawers } from "../views/explore-drawers.js";
import { exportMenu } from "../views/export-menu.js";
import { heatmap } from "../views/heatmap.js";
import { knobs } from "../views/knobs.js";
import { WRITING, modelInputs } from "../views/model-inputs.js";
import { modes } from "../views/modes.js";
import { outcome } from "../views/outcome.js";
import { opening, sentenceBar } from "../views/sentence-bar.js";
import { sidePanel } from "../views/side-panel.js";
import { DEFAULT_VIEW, viewOptions } from "../views/view-options.js";

const FRESH = { target: null, writing: WRITING };

export function mount(root, { scene: linked, page, report }) {
  const [link, alert] = [createLink(), alertLine()];
  /** Python's answer to `store.shown`. Moving between its heads needs nothing more, unless the input is long. */
  let data;
  let kind = "cross";
  /** The layer and head last picked in each kind, for the model in `picked.model`. */
  let picked = {};
  const { kind: linkedKind, layer: linkedLayer, head: linkedHead, ...linkedInput } = linked ?? {};
  /** A head to pick, and a view to open beside it, when the next answer comes. */
  let arriving = linked ? { kind: linkedKind, layer: linkedLayer, head: linkedHead, side: page.side } : null;

  const store = createStore({
    handler: "every_head",
    owner: root,
    scene: { ...opening(true), ...FRESH, pair: null, picture: null, view: DEFAULT_VIEW },
    alert,
    onData: take,
    onRefused: () => ((arriving = null), bar.keep(store.shown), data && drawControls()),
  });

  function run(fields) {
    const { model, text, writing, picture } = store.wanted;
    if (fields.model !== model) return store.change({ ...fields, ...FRESH, pair: null, picture: takesPicture(fields.model) ? picture : null });
    const fresh = { ...fields, target: null, writing: { ...writing, new_tokens: 1 } };
    return store.change(fields.text.trim() === text.trim() ? {} : fresh);
  }

  function tryEdit({ model, text, intervention, ...place }) {
    arriving = { ...place, side: "change" };
    store.change({ ...bar.set({ model, text }), ...FRESH, pair: null, picture: null, intervention: { ...UNEDITED, ...intervention } });
  }

  async function findInduction() {
    const { model } = store.shown;
    const found = await heads.induction();
    if (!found || store.wanted.model !== model) return;
    arriving = { kind: "decoder", ...found.best, side: "lines" };
    store.change({ ...bar.set({ model, text: found.text }), ...FRESH });
  }

  const tries = menu(say("try"), () => settings.examples.edits.map((each) => [say(`try.${each.id}`), () => tryEdit(each)]), "accent");
  const inputs = modelInputs({ store, alert, typed: () => bar.typed(), onInduction: findInduction });
  const bar = sentenceBar(run, { any: true, extras: [inputs.chooser, tries, inputs.buttons, exportMenu(() => data && scene(), alert)] });

  const mode = modes(root, store, () => data && drawKind(), page.blocking);
  const onHide = (tokens) => store.edit((edits) => toggleKeys(edits, "encoder", tokens));
  const side = sidePanel({ link, blocking: () => mode.blocking, onHide, title: headName });
  const answer = outcome({ link, onStep: side.openStep, onJump: (head) => (side.prefer("change"), pick(head)) });
  const kinds = segments(say("kind"), [], (next) => pick({ kind: next }));
  const options = viewOptions(store);
  const heads = allHeads({ link, store, alert, onPick: pick, page });
  const [dials, active] = [knobs(store), chips(store, say("edits.hint"))];
  const [title, guide] = [h("h2"), h("p.guide")];
  const power = button("", () => store.edit((edits) => toggleHeads(edits, kind, place().layer, headsPicked())), "small");
  // On a phone the list of edits is a screen away from the picture.
  const undo = button(say("undo"), store.undo, "small.narrow-only");
  const map = heatmap({ name: say("heatmap.name"), title: headName, link, height: 362, blocking: () => mode.blocking, onCells: act });
  const headCard = h(".card.one-head", h(".heading", title, undo, power), map);
  const drawers = exploreDrawers({ store, link, page });
  const fetchExact = channel("one_head", headCard, ({ head }) => drawMaps(head), alert.set);

  const maps = () => data.kinds[kind];
  /** Rollout has a mean and no heads. */
  const place = () => ({ kind, layer: picked[kind].layer, head: maps().columns.length > 1 ? picked[kind].head : null });
  const scene = () => ({ ...store.shown, ...place() });
  const headsPicked = () => (place().head === null ? range(maps().on[0].length) : [place().head]);

  function headName() {
    return placeName(place()) + (place().head === null && maps().measure !== "rollout" ? `, ${say("mean")}` : "");
  }

  function take(next) {
    const { model } = store.shown;
    const { task } = Object.assign(modelOf(model), next.model);
    if (next.outcome.edited && !data?.outcome.edited && !next.picture) side.prefer("change");
    data = next;
    if (picked.model !== model) {
      const clearest = Object.entries(data.kinds).map(([name, each]) => [name, { layer: each.clearest[0], head: each.clearest[1] }]);
      picked = { model, ...Object.fromEntries(clearest) };
      kind = "cross" in data.kinds ? "cross" : Object.keys(data.kinds)[0];
      // A patch's own neighbours are the clearest thing in a picture, but what [CLS] reads last is what decides.
      if (data.picture) picked.encoder = { layer: data.kinds.encoder.on.length - 1, head: null };
      if (!data.outcome.edited) side.prefer(data.picture ? "picture" : task === "continue" ? "steps" : "lines");
    }
    const row = arriving && data.kinds[arriving.kind]?.on[arriving.layer];
    if (row && (arriving.head ?? 0) < row.length) [kind, picked[arriving.kind]] = [arriving.kind, { layer: arriving.layer, head: arriving.head }];
    if (arriving?.side) side.prefer(arriving.side);
    arriving = null;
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
    const { task } = modelOf(store.shown.model);
    kinds.offer(Object.keys(data.kinds).map((name) => [name, sayFor(task, `kind.${name}`)]));
    kinds.set(kind);
    inputs.show(data);
    options.show(kind, maps().measure, Boolean(data.picture) && kind === "encoder");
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
    const { view, model } = store.shown;
    const off = headsPicked().every((each) => !maps().on[layer][each]);
    fill(title, headName(), off && h("span.tag.off", say("off")));
    power.textContent = say(`power.${head === null ? "layer" : "head"}.${off ? "on" : "off"}`);
    headCard.classList.toggle("off", off);
    const special = view.hide_special && maps().measure !== "scores" ? ` ${say("guide.special")}` : "";
    const reading = maps().measure !== "weights" ? maps().measure : kind === "cross" ? `cross.${view.rows}` : kind;
    guide.textContent = mode.blocking ? say("guide.block") : sayFor(modelOf(model).task, `guide.${reading}`) + special;
    drawers.show(scene());
    // A thumbnail is no picture of the head, so the last one stays, faded, until this one comes.
    headCard.classList.toggle("waiting", maps().pooled);
    if (maps().pooled || "bytes" in maps().values) fetchExact(scene());
    else fetchExact.cancel();
    if (!maps().pooled) return drawMaps(maps(), layer, maps().columns.indexOf(head));
  }

  function drawMaps(source, ...at) {
    const matrix = matrixOf(source, ...at);
    headCard.classList.remove("waiting");
    drawers.compare(scene(), matrix, data.outcome);
    side.show({ scene: scene(), data, matrix, change: source.difference && differenceOf(source, ...at), read: picked.cross });
    return map.show(matrix);
  }

  fill(
    root,
    bar,
    inputs.rows,
    alert,
    h(
      ".results",
      h(".card", answer),
      h(".toolbar", kinds, mode, options),
      guide,
      h(".panels", h(".card.left", heads, h(".editing", dials, active)), headCard, side),
      drawers.elements,
      h("p.note.footnote", say("explore.footnote")),
    ),
  );
  bar.follow(() => store.shown);
  store.start(linked && linkedInput, { onScene: bar.set, report });
  return () => data && store.settled && { scene: scene(), page: { blocking: mode.blocking, side: side.opened(), ...heads.state(), ...drawers.state() } };
}
