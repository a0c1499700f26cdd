/** The grid with its colouring, its sorting and the heads' roles. */
/** @import { KindRoles } from "../../core/api.js" */
/** @import { Page, Place } from "../../core/types.js" */
/** @import { Colouring, Ranking, Shown, ViewProps } from "./types.js" */
import { useAnswer } from "../../core/asking.js";
import { toggleHeads, togglePatch } from "../../core/edits.js";
import { percent } from "../../core/format.js";
import { hasOwnScale } from "../../core/matrices.js";
import { say, sayFor } from "../../core/settings.js";
import { html, useEffect, useState } from "../../vendor/preact.js";
import { Captioned, named, Select, Toggle } from "../../widgets/controls.js";
import { Grid, GridMenu } from "../../widgets/grid.js";
import { marked, WhyOld } from "../../widgets/why-old.js";
import { useCellRanking } from "./by-cell.js";
import { hasPatching, usePatchingRanking } from "./by-patching.js";
import { usePushRanking } from "./by-push.js";
import { hasPushes } from "./explorer.js";
import { hasInduction } from "./induction.js";

/** @typedef {NonNullable<Page["rank"]>} Rank */

/** @type {Rank[]} */
const RANKS = ["none", "importance", "entropy", "distance", "induction", "cell", "push", "patching"];

/** @param {Shown} shown */
function ranksFor(shown) {
  /** @type {Partial<Record<Rank, boolean>>} */
  const possible = { induction: hasInduction(shown.scene.model), push: hasPushes(shown), patching: hasPatching(shown) };
  return RANKS.filter((rank) => possible[rank] ?? true);
}

/** The habits of the heads of the kind on show, once they are measured. @param {Shown} shown */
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
  const words = { sign: say(`role.sign.${role}`), name: say(`role.name.${role}`), key: say(`role.key.${role}`) };
  return say(earned ? "role.has" : "role.none", {
    ...words,
    share: percent(share),
    inputs: sayFor(model, "role.inputs", roles),
  });
}

/** @param {Shown} shown @param {Rank} rank @param {KindRoles} [roles] */
function noteOn(shown, rank, roles) {
  const { scene, maps } = shown;
  if (maps.columns.length === 1) return say("grid.rollout");
  if (rank === "importance" && scene.view.importance && !maps.importance) return say("error.no_answer");
  if (rank !== "none") return say(`rank.${rank}.about`);
  return [habitOf(shown, roles), hasOwnScale(maps) && say("grid.own_scale"), maps.pooled && say("grid.pooled")]
    .filter(Boolean)
    .join(" ");
}

/** @param {ViewProps} props */
export function AllHeads(props) {
  const [{ store, page, focus, pick, rankBy }, { shown }] = [props.explorer, props];
  const [{ scene, maps, details }, { kind }, ranks] = [shown, shown.scene, ranksFor(shown)];
  const hasHeads = maps.columns.length > 1;
  const rank = ranks.find((each) => hasHeads && each === page.rank) ?? "none";
  const [roles, induction] = [useRoles(shown), useAnswer("induction", rank === "induction" && { model: scene.model })];
  /** @type {Partial<Record<Rank, Ranking>>} */
  const questions = {
    cell: useCellRanking(props, rank === "cell"),
    push: usePushRanking(props, rank === "push"),
    patching: usePatchingRanking(props, rank === "patching"),
  };
  const question = questions[rank];

  /** @returns {Colouring | undefined} */
  function colouringNow() {
    if (question) return question.reply.current ? question.colouring : undefined;
    const { importance, entropy, distance } = maps;
    /** @type {Partial<Record<Rank, number[][]>>} */
    const { [rank]: scores } = {
      importance,
      entropy,
      distance,
      induction: induction.current ? induction.answer?.scores : undefined,
    };
    return scores && { scores, caption: [say(`rank.${rank}.about`)] };
  }
  const colouring = colouringNow();
  const heads = {
    // The places of numbers that are on their way stay, empty, so that the tiles do not move.
    ...(colouring ?? (question && { scores: [], feed: rank === "push" ? [] : undefined })),
    ...{ maps, kind, sorted: Boolean(page.sorted && colouring), blocking: page.blocking },
    patched: scene.intervention.patches.filter((each) => each.kind === kind),
    roles: roles?.heads.map((layer) => layer.map(([role, , earned]) => (earned ? role : null))),
  };
  const sorted = heads.sorted ? [say("caption.sorted")] : [];
  const caption = [`${say("grid.name")}: ${say(`kind.${kind}`)}`, ...(colouring?.caption ?? []), ...sorted, ...details];

  /** @param {number} layer @param {number[]} which */
  const onSwitch = (layer, which) => store.edit((edits) => toggleHeads(edits, kind, layer, which));
  /** @param {Omit<Place, "kind">} place */
  function onClick({ layer, head }) {
    const text = colouring?.giver;
    if (text && head !== null) store.edit((edits) => togglePatch(edits, { kind, layer, head, text }));
  }
  const colours = html`
    <${Captioned} caption=${say("rank")}>
      <${Select} name=${say("rank")} value=${rank} options=${named("rank", ranks)} onChange=${rankBy} />
    <//>`;
  const under = question
    ? html`<div key=${rank} ...${marked(question.reply, "ranking")}><${WhyOld} reply=${question.reply} />${question.account}</div>`
    : html`<p class="note about-head">${noteOn(shown, rank, roles)}</p>`;
  return html`
    <div ...${marked(induction, "all-heads")}>
      <div class="heading">
        <h2>${say("grid.name")}</h2>
        ${hasHeads && colours}
        ${rank !== "none" && html`<${Toggle} name=${say("rank.sort")} on=${page.sorted} onChange=${() => (page.sorted = !page.sorted)} />`}
        <${GridMenu} heads=${heads} caption=${caption} />
      </div>
      <${WhyOld} reply=${induction} />
      <${Grid} heads=${heads} selected=${scene} focus=${focus} onPick=${pick} onSwitch=${onSwitch} onClick=${onClick} />
      ${under}
    </div>`;
}
