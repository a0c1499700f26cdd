/** Masks: what each one blocks, and what the model then answers. */
import { at, unpack } from "../core/arrays.js";
import { alertLine, captioned, headPicker, segments, slider, textBox } from "../core/controls.js";
import { fill, h, range, refill } from "../core/dom.js";
import { percent, placeName } from "../core/format.js";
import { createLink } from "../core/link.js";
import { differenceOf, maskOf, matrixOf } from "../core/matrices.js";
import { channel } from "../core/server.js";
import { modelOf, say, settings } from "../core/words.js";
import { createStore } from "../core/store.js";
import { onTheme } from "../core/theme.js";
import { chips } from "../views/chips.js";
import { familyMasks } from "../views/family-masks.js";
import { heatmap } from "../views/heatmap.js";
import { modes } from "../views/modes.js";
import { markedWords, outcome } from "../views/outcome.js";
import { opening, sentenceBar } from "../views/sentence-bar.js";
import { drawThumbnail } from "../views/thumbnail.js";

const START = { kind: "encoder", choice: "causal", layer: 0, head: 0 };
const isPadded = ({ choice }) => choice === "padding" || choice === "leak";

function batchTable({ rows }) {
  const longest = Math.max(...rows.map((row) => row.length));
  const cell = (label) => (label ? h("td", h("bdi", label)) : h("td.pad", "<pad>"));
  return h(".scroller", { tabIndex: 0, role: "group", ariaLabel: say("masks.batch") }, h("table.batch", rows.map((row) => h("tr", range(longest).map((index) => cell(row[index]))))));
}

export function mount(root, { scene: linked, page, report }) {
  const [link, alert] = [createLink(), alertLine()];
  let data, cards, cardsAsked;
  const store = createStore({
    handler: "one_mask",
    owner: root,
    scene: { ...opening(), ...START, window: 1, neighbour: settings.examples.neighbour },
    alert,
    placesOf: (scene) => isPadded(scene) && scene.neighbour,
    onData: (next) => ((data = next), draw()),
    onRefused: () => (bar.keep(store.shown), data && draw()),
  });
  const bar = sentenceBar((fields) => store.change(fields.model === store.wanted.model ? fields : { ...fields, ...START }));
  const stacks = segments(say("masks.stack"), [], (kind) => store.change({ kind, layer: 0, choice: kind === "decoder" ? "none" : "causal" }));
  const head = headPicker(store.change);
  const reach = slider(say("masks.window"), range(9), (window) => store.change({ window, choice: "window" }));
  const mode = modes(root, store, () => data && draw(), page.blocking);
  const choices = h(".mask-choices", { role: "group", ariaLabel: say("tab.masks") });
  const fetchCards = channel("every_mask", choices, (next, { kind }) => ((cards = { kind, next }), drawCards()), (error) => ((cardsAsked = null), alert.set(error)));

  const onCells = (cells, matrix) =>
    mode.blocking && mode.apply(cells, matrix, { ...store.shown, causal: store.shown.kind === "decoder" && store.shown.choice !== "none" });
  const parts = ["scores", "mask", "weights", "change"].map((name) => {
    const map = heatmap({ name: say(`masks.${name}`), link, height: 290, blocking: () => mode.blocking, onCells });
    return Object.assign(h(`.part.${name}`, h("h3", say(`masks.${name}`)), map), { map });
  });
  const [title, guide, answer, active] = [h("h2"), h("p.guide"), outcome({ link }), chips(store, say("edits.hint"))];
  const neighbour = textBox(say("masks.neighbour"), (text) => store.change({ neighbour: text }), { submit: say("masks.batch.run") });
  const families = familyMasks();
  const batchBody = h("div");
  const batch = h(".card.batch-card", h("h3", say("masks.batch")), batchBody, neighbour);

  function drawCards() {
    if (cards?.kind !== store.shown.kind) return;
    const card = ([choice, { mask, output, p, forced }]) => {
      const picture = drawThumbnail(h("canvas"), maskOf({ mask: at(mask) }), ...unpack(mask).shape);
      return h(
        "button.card.mask-choice",
        { type: "button", ariaPressed: String(choice === store.shown.choice), dataset: { id: choice }, onclick: () => store.change({ choice }) },
        picture,
        h("b", say(`masks.${cards.kind}.${choice}`)),
        h("span.output", forced ? h("em", say("masks.forced")) : markedWords(output), p !== null && ` ${percent(p, 1)}`),
      );
    };
    refill(choices, Object.entries(cards.next).map(card));
  }

  function draw() {
    const scene = store.shown;
    const { kind, choice } = scene;
    const offered = ["encoder", "decoder"].filter((stack) => stack in modelOf(scene.model).layers);
    stacks.offer(offered.map((stack) => [stack, say(`kind.${stack}`)]));
    stacks.set(kind);
    head.set(scene);
    reach.set(scene.window);
    reach.hidden = choice !== "window";
    title.textContent = say("masks.title", { mask: say(`masks.${kind}.${choice}`), stack: say(`stack.${kind}`), place: placeName(scene) });
    fill(guide, say(`masks.${kind}.${choice}.about`, scene), mode.blocking && h("span.note", ` ${say("guide.block")}`));
    answer.show(data.outcome);
    active.show(data.outcome.tokens);
    families.show(scene);
    batch.hidden = !data.batch;
    if (data.batch) {
      const [own, other] = data.batch.rows;
      const verdict = own.length < other.length ? say("masks.batch.leak", { share: percent(data.batch.leak, 1) }) : say("masks.batch.longest");
      fill(batchBody, batchTable(data.batch), h("p.verdict", verdict));
    }
    const question = { ...scene, choice: isPadded(scene) ? "padding" : "none", layer: 0, head: 0 };
    if (JSON.stringify(question) !== cardsAsked) {
      cardsAsked = JSON.stringify(question);
      fetchCards(question);
    }
    drawCards();
    root.classList.add("ready");
    const weights = matrixOf(data.weights);
    const matrices = [{ ...matrixOf(data.scores), mask: null }, maskOf(weights), weights, data.weights.difference && differenceOf(data.weights)];
    parts[3].hidden = !matrices[3];
    return Promise.all(matrices.map((matrix, index) => matrix && parts[index].map.show(matrix)));
  }

  fill(
    root,
    bar,
    alert,
    h(
      ".results",
      h(".toolbar", captioned(say("masks.stack"), stacks), head, mode),
      choices,
      h(".card", h(".heading", title, reach), guide, h(".parts", parts), answer),
      batch,
      h(".card", active),
      families,
    ),
  );
  onTheme(drawCards);
  bar.follow(() => store.shown);
  families.open = Boolean(page.drawers?.includes("families"));
  if (families.open) families.revealWhenDrawn();
  store.start(linked && { ...linked, neighbour: linked.neighbour || settings.examples.neighbour }, { onScene: (scene) => (bar.set(scene), neighbour.set(scene.neighbour)), report });
  return () => data && store.settled && { scene: store.shown, page: { blocking: mode.blocking, drawers: families.open ? ["families"] : [] } };
}
