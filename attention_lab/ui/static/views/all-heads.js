/** The grid with its colouring, its sorting and the heads' roles. */
import { captioned, select, toggle } from "../core/controls.js";
import { h } from "../core/dom.js";
import { toggleHeads } from "../core/edits.js";
import { percent } from "../core/format.js";
import { hasOwnScale } from "../core/matrices.js";
import { ask } from "../core/server.js";
import { modelOf, say, sayFor } from "../core/words.js";
import { grid } from "./grid.js";

const RANKS = ["none", "importance", "entropy", "distance"];

export function allHeads({ link, store, alert, onPick, page }) {
  let shown, place;
  let rank = page.rank ?? "none";
  /** By handler and model: what is measured once over many inputs. */
  const [asked, measured] = [new Map(), new Map()];
  const tiles = grid({ link, onPick, onSwitch: (layer, heads) => store.edit((edits) => toggleHeads(edits, shown.kind, layer, heads)) });
  const ranking = select(say("rank"), [], setRank);
  const sorting = toggle(say("rank.sort"), draw);
  const colouring = captioned(say("rank"), ranking);
  const note = h("p.note.about-head");
  const element = h(".all-heads", h(".heading", h("h2", say("grid.name")), colouring, sorting, tiles.menu), tiles, note);
  sorting.set(Boolean(page.sorted));

  const hasHeads = () => shown.maps.columns.length > 1;
  const known = (name) => measured.get(`${name} ${store.shown.model}`);

  function measure(name) {
    const { model } = store.shown;
    const key = `${name} ${model}`;
    if (!asked.has(key)) {
      const taken = ({ data, error }) => (data ? (measured.set(key, data), draw()) : (asked.delete(key), name === "induction" && alert.set(error)), data);
      asked.set(key, ask(name, { model }).then(taken));
    }
    return asked.get(key);
  }

  function setRank(name) {
    rank = name;
    const importance = name === "importance";
    if (importance !== store.wanted.view.importance) store.change({ view: { ...store.wanted.view, importance } });
    if (name === "induction") measure(name);
    draw();
  }

  function draw() {
    const offered = [...RANKS, ...(modelOf(store.shown.model).task === "continue" ? ["induction"] : [])];
    if (!offered.includes(rank)) rank = "none";
    ranking.offer(offered.map((name) => [name, say(`rank.${name}`)]));
    ranking.set(rank);
    colouring.hidden = !hasHeads();
    sorting.hidden = rank === "none" || !hasHeads();
    tiles.show({ ...shown, scores: rank === "induction" ? known(rank)?.scores : shown.maps[rank], sorted: sorting.input.checked, roles: known("roles")?.[shown.kind] });
    describe();
  }

  function describe() {
    if (!place) return;
    const roles = known("roles")?.[shown.kind];
    const { task } = modelOf(store.shown.model);
    const [role, share, labelled] = (place.head !== null && roles?.heads[place.layer][place.head]) || [];
    const values = role && { sign: say(`role.sign.${role}`), name: say(`role.name.${role}`), key: say(`role.key.${role}`) };
    const habit = role && say(labelled ? "role.has" : "role.none", { ...values, share: percent(share), inputs: sayFor(task, "role.inputs", roles) });
    const unranked = rank === "importance" && store.shown.view.importance && !shown.maps.importance;
    note.textContent = !hasHeads() ? say("grid.rollout") : unranked ? say("error.no_answer") : rank !== "none" ? say(`rank.${rank}.about`) : habit || say("grid.about");
    if (rank === "none") note.append(hasOwnScale(shown.maps) ? ` ${say("grid.own_scale")}` : "", shown.maps.pooled ? ` ${say("grid.pooled")}` : "");
  }

  /** @param {{maps: object, kind: string, blocking: boolean}} next */
  element.show = (next, selected) => {
    [shown, place] = [next, selected];
    tiles.select(selected);
    draw();
    if (rank === "induction") measure(rank);
    // After the head on show has been asked for: a large model has one worker.
    setTimeout(() => measure("roles"), 50);
  };
  element.select = (selected) => ((place = selected), tiles.select(selected), describe());
  /** Colours the grid by induction score. @returns the best head, and a text that shows what it does */
  element.induction = async () => {
    setRank("induction");
    element.ariaBusy = "true";
    const found = await measure("induction");
    element.ariaBusy = "false";
    const flat = found?.scores.flat();
    const [best, heads] = found ? [flat.indexOf(Math.max(...flat)), found.scores[0].length] : [];
    return found && { text: found.text, best: { layer: Math.floor(best / heads), head: best % heads } };
  };
  element.state = () => ({ rank, sorted: sorting.input.checked });
  return element;
}
