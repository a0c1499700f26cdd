/** The bar of a class: the host leads from it, and a student leaves or rejoins. It is hidden while there is no class. */
/** @import { LinkState } from "../core/api.js" */
/** @import { State } from "./address.js" */
import { bytesOf, same } from "../core/arrays.js";
import { ask } from "../core/server.js";
import { say } from "../core/settings.js";
import { effect, html, untracked, useState } from "../vendor/preact.js";
import { Button, Menu, Toggle } from "../widgets/controls.js";
import { agreeTo } from "../widgets/downloads.js";
import { download } from "../widgets/saving.js";
import { enter, stateNow } from "./history.js";
import { progress } from "./lesson.js";
import { hostKey, RoomLine, roomLine } from "./room-line.js";
import { report } from "./status.js";

/** For this many milliseconds after a student's click or key, a change of the view is taken to be their own. */
const OWN_DOING = 1000;

/** Opens the line to the class. A follower who changes the view is left alone until the host's next lesson step. @param {HTMLElement} root */
export function joinRoom(root) {
  /** The view when the student last touched the page. @type {{view: State | null, at: number} | null} */
  let touched = null;
  const line = new RoomLine({ ask, stateNow, onShow, onError: report });
  const stray = () => line.following && line.leave("step");

  /** @param {LinkState} view */
  async function onShow(view) {
    touched = null;
    // A tab that is opened anew is empty for a moment, which would scroll a follower back to the top.
    root.style.minHeight = `${scrollY + innerHeight - root.offsetTop}px`;
    await enter(view);
    // The host has been asked about any download.
    agreeTo([String(view.scene?.model), ...(progress.value?.lesson.models ?? [])]);
  }

  /** @param {Event} event */
  function onTouch({ type, target }) {
    if (!line.following || !(target instanceof Element) || target.closest(".room, .votes, header .tools")) return;
    const view = stateNow();
    if (view) touched = { view, at: performance.now() };
    // While the view is on its way there is nothing to compare it with, and what is typed is in no view yet.
    if (type === "input" || (!view && type === "click" && target.closest("button, label, canvas, svg"))) stray();
  }

  effect(() => {
    if (!root.isConnected) return;
    const view = stateNow();
    if (touched && performance.now() - touched.at < OWN_DOING && !same(view, touched.view)) untracked(stray);
  });
  effect(() => {
    if (!line.following) root.style.minHeight = "";
  });
  for (const type of ["pointerup", "click", "keydown", "input"]) root.addEventListener(type, onTouch, true);
  addEventListener("popstate", () => root.isConnected && stray());
  document.addEventListener("visibilitychange", () => line.refresh());
  roomLine.value = line;
  line.keepUp(root);
}

/** @param {"csv" | "xlsx"} format */
async function saveAnswers(format) {
  const result = await ask("room_answers", { key: hostKey(), format });
  if ("error" in result) report(result.error);
  else download(say("room.answers"), format, new Blob([bytesOf(result.data.content)]));
}

/** @param {{line: RoomLine}} props */
function HostBar({ line }) {
  const [wish, setWish] = useState(/** @type {{leading: boolean} | null} */ (null));
  const { attendance, lead } = line.heard.value ?? {};
  /** The switch moves at once, and is the server's again when that has answered. @param {boolean} leading */
  async function setLeading(leading) {
    const own = { leading };
    setWish(own);
    await line.order(own);
    setWish((latest) => (latest === own ? null : latest));
  }
  const actions = [
    [say("room.save.xlsx"), () => saveAnswers("xlsx")],
    [say("room.save.csv"), () => saveAnswers("csv")],
    [say("room.new"), () => confirm(say("room.new.sure")) && line.order({ new_class: true })],
  ];
  const followers =
    lead && say(lead.yours ? "room.followers" : "room.other_tab", { count: attendance?.following ?? 0 });
  return html`
    <section class="room" aria-label=${say("room")}>
      <b>${say("room.here", { count: attendance?.here ?? 0 })}</b>
      <${Toggle} name=${say("room.lead")} on=${wish ? wish.leading : lead?.yours} onChange=${setLeading} />
      <span aria-live="polite">${followers}</span>
      <${Menu} name=${say("room.answers")} actions=${actions} button="small" />
    </section>`;
}

/** @param {{line: RoomLine}} props */
function StudentBar({ line }) {
  const { lead } = line.heard.value ?? {};
  const about = line.following ? "following" : lead?.in_lesson && line.left.value === lead.step ? "strayed" : "left";
  return html`
    <section class="room led ${about}" aria-label=${say("room")}>
      <span aria-live="polite">${say(`room.${about}`)}</span>
      ${!line.following && html`<${Button} class="small" onClick=${() => line.leave(null)}>${say("room.rejoin")}<//>`}
      ${about !== "left" && html`<${Button} class="small" onClick=${() => line.leave("call")}>${say("room.leave")}<//>`}
    </section>`;
}

export function RoomBar() {
  const line = roomLine.value;
  if (line?.isHost) return line.inClass && html`<${HostBar} line=${line} />`;
  return line?.heard.value?.lead && html`<${StudentBar} line=${line} />`;
}
