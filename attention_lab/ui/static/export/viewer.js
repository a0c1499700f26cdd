/** A saved Run, with no server: exports/page.py puts this and what it imports into one file. */
import { segments, toggle } from "../core/controls.js";
import { fill, h } from "../core/dom.js";
import { placeName } from "../core/format.js";
import { createLink } from "../core/link.js";
import { differenceOf, matrixOf } from "../core/matrices.js";
import { say, settings } from "../core/words.js";
import { grid } from "../views/grid.js";
import { heatmap } from "../views/heatmap.js";
import { lines } from "../views/lines.js";
import { outcome } from "../views/outcome.js";
import { picture } from "../views/picture.js";

export function view(root, saved) {
  Object.assign(settings, saved.settings);
  // Nothing says which stack someone else's tensors are from.
  if (!saved.outcome) Object.assign(settings.messages, { "kind.encoder": say("export.kind"), "axis.query.source": say("inside.query"), "axis.key.source": say("inside.key"), "axis.query.read": say("inside.query") });
  let data = saved.views.pieces;
  const opening = (kind) => ({ kind, layer: data.kinds[kind].clearest[0], head: data.kinds[kind].clearest[1] });
  let place = saved.place ?? opening(Object.keys(data.kinds).at(data.picture ? 0 : -1));
  const [link, title] = [createLink(), h("h2")];
  const named = () => placeName(place) + (place.head === null ? `, ${say("mean")}` : "");
  const kinds = segments(say("kind"), Object.keys(data.kinds).map((kind) => [kind, say(`kind.${kind}`)]), (kind) => ((place = opening(kind)), drawKind()));
  const words = toggle(say("view.words"), (on) => ((data = saved.views[on ? "words" : "pieces"]), drawKind()));
  const changed = toggle(say("export.change"), drawHead);
  const tiles = grid({ link, onPick: (head) => (Object.assign(place, head), drawHead()) });
  const [map, joins, overlay, answer] = [heatmap({ name: say("heatmap.name"), link, title: named }), lines({ link, title: named }), picture({ link, title: named }), outcome({ link })];

  function drawKind() {
    tiles.show({ maps: data.kinds[place.kind], kind: place.kind, rank: "none" });
    kinds.set(place.kind);
    drawHead();
  }

  function drawHead() {
    const maps = data.kinds[place.kind];
    const matrix = (changed.input.checked ? differenceOf : matrixOf)(maps, place.layer, maps.columns.indexOf(place.head));
    fill(title, named(), place.head !== null && !maps.on[place.layer][place.head] && h("span.tag.off", say("off")));
    tiles.select(place);
    joins.hidden = Boolean(data.picture) && place.kind === "encoder";
    overlay.hidden = !joins.hidden;
    joins.hidden ? overlay.show({ picture: data.picture, matrix }) : joins.show(matrix);
    map.show(matrix);
  }

  [words.hidden, changed.hidden, kinds.hidden] = [!saved.views.words, !saved.outcome?.edited, Object.keys(data.kinds).length < 2];
  fill(
    root,
    saved.outcome && h(".card", saved.text && !saved.outcome.prompt && h("p.guide", saved.text), answer),
    h(".toolbar", kinds, words, changed, h("span.note", say("grid.about"))),
    h(".panels", h(".card.left", tiles), h(".card.one-head", title, map), h(".card.side", joins, overlay)),
  );
  if (saved.outcome) answer.show(saved.outcome);
  drawKind();
}
