/** For a classifier: where a head looks, beside what each word really does to the answer. */
import { at, largest, sum, unpack } from "../core/arrays.js";
import { bar } from "../core/controls.js";
import { fill, h } from "../core/dom.js";
import { fixed, isolated, percent, placeName, signed } from "../core/format.js";
import { light, spotAt, touched } from "../core/link.js";
import { say } from "../core/words.js";
import { drawer } from "./drawer.js";

export function hiding({ link }) {
  let found, place;
  let rows = [];
  const [table, verdict, method] = [h("table.effects"), h("p.verdict"), h("p.note")];

  function draw() {
    if (!found) return;
    const { words, change, label } = found;
    const attention = at(found.attention, place.layer, place.head ?? unpack(found.attention).shape[1] - 1);
    const most = (values) => values.findIndex((value) => Math.abs(value) === largest(values));
    const [read, needed] = [most(attention), most(change)];
    rows = words.groups.map((word, index) =>
      h(
        "tr",
        link.source({ key: spotAt(words, index) }),
        h("th", { scope: "row" }, h("bdi", word.label)),
        h(`td.${index === read ? "most" : ""}`, h("div", bar(attention[index]), h("span", fixed(attention[index], 2)))),
        h(`td.${index === needed ? "most" : ""}`, h("div", bar(Math.abs(change[index]), change[index] < 0 ? "negative" : ""), h("span", signed(100 * change[index], 1)))),
      ),
    );
    const heading = [say("hiding.word"), say("hiding.attention", { place: placeName(place) }), say("hiding.effect", { label })];
    fill(table, h("thead", h("tr", heading.map((text) => h("th", text)))), h("tbody", rows));
    const name = (index) => isolated(words.groups[index].label);
    verdict.textContent = say(read === needed ? "hiding.agree" : "hiding.disagree", { read: name(read), needed: name(needed) });
    method.textContent = say("hiding.method", { share: percent(sum(attention)) });
  }

  const content = h(".beside", table, h(".explain", verdict, method));
  const element = drawer("hiding", "hiding", content, (data, request) => ((found = { ...data, model: request.model }), draw()));
  element.show = ({ model, text, pair, intervention, kind, layer, head }) => {
    place = { kind, layer, head };
    if (found?.model === model) draw();
    element.request({ model, text, pair, intervention });
  };
  link.on(({ key }) => found && light(rows, touched(found.words, key)));
  return element;
}
