/** The grid with its colouring, its sorting and the heads' roles. */
/** @import { KindRoles } from "../../core/api.js" */
/** @import { Page, Place } from "../../core/types.js" */
/** @import { Colouring, Ranking, Shown, ViewProps } from "./types.js" */
import { useAnswer } from "../../core/asking.js";
import { togglePatch } from "../../core/edits.js";
import { percent } from "../../core/format.js";
import { classes } from "../../core/hooks.js";
import { hasOwnScale } from "../../core/matrices.js";
import { say, sayFor } from "../../core/settings.js";
import { html, useEffect, useState } from "../../vendor/preact.js";
import { named, Select, Toggle } from "../../widgets/controls.js";
import { Grid, GridMenu } from "../../widgets/grid.js";
import { Awaited, marked, WhyOld } from "../../widgets/why-old.js";
import { useCellRanking } from "./by-cell.js";
import { hasPatching, usePatchingRanking } from "./by-patching.js";
import { usePushRanking } from "./by-push.js";
import { hasInduction } from "./induction.js";

/** @typedef {NonNullable<Page["rank"]>} Rank */

/** Shares of a head's rows: the largest that earns no habit, and the least that is worth naming. */
const [JUST_SHORT, SLIGHT] = [0.89, 0.05];

/** @type {Rank[]} */
const RANKS = ["none", "importance", "entropy", "distance", "induction", "cell", "push", "patching"];

/** @param {Shown} shown */
function ranksFor(shown) {
  /** @type {Partial<Record<Rank, boolean>>} */
  const possible = { induction: hasInduction(shown.can), push: shown.traceable, patching: hasPatching(shown) };
  return RANKS.filter((rank) => possible[rank] ?? true);
}

/** Returns the habits of the heads of the kind on show, once they are measured. @param {Shown} shown */
function useRoles({ scene: { model, kind }, data }) {
  // They are asked for after the head on show: a large model has one worker.
  const [drawn, setDrawn] = useState("");
  const { current, answer, failure, retry } = useAnswer("roles", drawn === model && { model });
  useEffect(() => {
    setDrawn(model);
    if (failure?.again) retry();
  }, [data]);
  return current ? answer?.[kind] : undefined;
}

/** @param {Shown} shown @param {KindRoles} [roles] */
function habitOf({ scene: { model, layer, head } }, roles) {
  if (!roles || head === null) return say("grid.about");
  const [role, share, earned] = roles.heads[layer][head];
  const words = {
    sign: say(`role.sign.${role}`),
    name: say(`role.name.${role}`),
    key: say(`role.key.${role}`),
    // A share just short of a habit's must not be rounded up to it.
    share: percent(earned ? share : Math.min(share, JUST_SHORT)),
    inputs: sayFor(model, "role.inputs", roles),
  };
  if (earned) return say("role.has", words);
  return share < SLIGHT ? say("role.none") : `${say("role.none")} ${say("role.nearest", words)}`;
}

/** A number with no probability has no log-probability either. @param {Shown} shown @param {Rank} rank */
const aboutRank = ({ outcome: { numbers, labels } }, rank) =>
  say(rank === "importance" && numbers.length > labels.length ? "rank.importance.number" : `rank.${rank}.about`);

/** @param {Shown} shown @param {Rank} rank @param {KindRoles} [roles] */
function noteOn(shown, rank, roles) {
  const { scene, maps } = shown;
  if (maps.columns.length === 1) return say("grid.rollout");
  if (rank === "importance" && scene.view.importance && !maps.importance) return say("error.no_answer");
  if (rank !== "none") return aboutRank(shown, rank);
  return [habitOf(shown, roles), hasOwnScale(maps) && say("grid.own_scale"), maps.pooled && say("grid.pooled")]
    .filter(Boolean)
    .join(" ");
}

/** @param {ViewProps} props */
export function AllHeads(props) {
  const { store, page, focus, pick, rankBy, switchHeads, scene, maps, details } = props;
  const { kind } = scene;
  const hasHeads = maps.columns.length > 1;
  const ranks = ranksFor(props);
  const rank = ranks.find((each) => hasHeads && each === page.rank) ?? "none";
  const roles = useRoles(props);
  const induction = useAnswer("induction", rank === "induction" && { model: scene.model });
  /** @type {Partial<Record<Rank, Ranking>>} */
  const { [rank]: ranking } = {
    cell: useCellRanking(props, rank === "cell"),
    push: usePushRanking(props, rank === "push"),
    patching: usePatchingRanking(props, rank === "patching"),
  };
  /** @type {Partial<Record<Rank, number[][]>>} */
  const { [rank]: scores } = { ...maps, induction: induction.current ? induction.answer?.scores : undefined };
  /** @type {Colouring | undefined} */
  const colouring = ranking?.reply.current
    ? ranking.colouring
    : scores && { scores, caption: [aboutRank(props, rank)] };
  const heads = {
    // The places of numbers that are on their way stay, empty, so that the tiles do not move.
    ...(colouring ?? (ranking && { scores: [], feed: rank === "push" ? [] : undefined })),
    maps,
    kind,
    sorted: Boolean(page.sorted && colouring),
    blocking: page.blocking,
    patched: scene.intervention.patches.filter((each) => each.kind === kind),
    roles: roles?.heads.map((layer) => layer.map(([role, , earned]) => (earned ? role : null))),
  };
  const sorted = heads.sorted ? [say("caption.sorted")] : [];
  const caption = [`${say("grid.name")}: ${say(`kind.${kind}`)}`, ...(colouring?.caption ?? []), ...sorted, ...details];

  /** @param {Omit<Place, "kind">} place */
  function patch({ layer, head }) {
    const text = colouring?.giver;
    if (text && head !== null) store.edit((edits) => togglePatch(edits, { kind, layer, head, text }));
  }
  const under = ranking
    ? html`<${Awaited} key=${rank} reply=${ranking.reply} class="ranking">${ranking.account}<//>`
    : html`<p class="note about-head">${noteOn(props, rank, roles)}</p>`;
  return html`
    <div ...${marked(induction, "all-heads")}>
      <div class=${classes("heading", rank !== "none" && "ranked")}>
        <h2>${say("grid.name")}</h2>
        ${hasHeads && html`<${Select} captioned name=${say("rank")} value=${rank} options=${named("rank", ranks)} onChange=${rankBy} />`}
        ${rank !== "none" && html`<${Toggle} name=${say("rank.sort")} on=${page.sorted} onChange=${() => (page.sorted = !page.sorted)} />`}
        <${GridMenu} heads=${heads} caption=${caption} />
      </div>
      <${WhyOld} reply=${induction} />
      <${Grid} heads=${heads} selected=${scene} focus=${focus} onPick=${pick} onClick=${patch}
        onSwitch=${(/** @type {Omit<Place, "kind">} */ place) => switchHeads(maps, { ...place, kind })} />
      ${under}
    </div>`;
}
