/** The bar of a class: the host leads from it, and a student leaves or rejoins. It is hidden while there is no class. */
/** @import { LinkState, Order, RoomNews, RoomRequest } from "../core/api.js" */
/** @import { State } from "./address.js" */
/** @import { LessonPanel } from "./lesson-panel.js" */
import { bytesOf } from "../core/arrays.js";
import { h, showIf } from "../core/dom.js";
import { same } from "../core/inquiry.js";
import { remembered } from "../core/memory.js";
import { ask } from "../core/server.js";
import { say } from "../core/settings.js";
import { button, menu, toggle } from "../widgets/controls.js";
import { download } from "../widgets/saving.js";
import { RoomLine } from "./room-line.js";
import { tallyView } from "./tally.js";

/** A request on a network that has gone away may never end. */
const PATIENCE = 8000;

const hostKey = () => remembered("key") ?? "";

/**
 * @param {object} shell
 * @param {LessonPanel} shell.lesson
 * @param {() => State | null} shell.stateNow
 * @param {(state: LinkState) => Promise<void>} shell.onShow
 * @param {(text: string) => void} shell.onError
 */
export function room({ lesson, stateNow, onShow, onError }) {
  /** @param {RoomRequest} request */
  const send = (request) => ask("room", request, AbortSignal.timeout(PATIENCE));
  const line = new RoomLine({ send, place: lesson.place, onNews });
  /** The host's view as it was last sent. @type {{call: string, view: State} | null} */
  let sent = null;
  /** The host's view as it last came. @type {LinkState | null} */
  let led = null;
  /** What a student has typed stays, until the host goes to another step. */
  let typing = false;
  /** The host's orders go one after another, so that the last click wins. */
  let [orders, waiting] = [Promise.resolve(), 0];

  const tally = tallyView((place, shown) => order(shown ? { reveal: place } : { conceal: place }));
  const [present, state] = [h("b"), h("span", { ariaLive: "polite" })];
  const leading = toggle(say("room.lead"), (on) => order({ leading: on }));
  const answers = menu(
    say("room.answers"),
    () => [
      [say("room.save"), save],
      [say("room.clear"), () => confirm(say("room.clear.sure")) && order({ new_class: true })],
    ],
    "small",
  );
  const following = button("", () => follow(!isFollowing()), "small");
  const element = h(
    "section.room",
    { hidden: true, ariaLabel: say("room") },
    present,
    leading,
    state,
    following,
    answers,
  );

  const isFollowing = () => line.following && !typing;

  /** @param {boolean} on */
  function follow(on) {
    typing = false;
    line.follow(on);
    draw();
  }

  /** @param {Omit<Order, "key">} changes */
  function order(changes) {
    waiting++;
    orders = orders.then(async () => {
      const result = await ask("lead_room", { key: hostKey(), ...changes }, AbortSignal.timeout(PATIENCE));
      waiting--;
      if ("error" in result) onError(result.error);
      if ("error" in result && (result.lost || result.again)) sent = null;
      else line.refresh();
    });
  }

  async function save() {
    const result = await ask("room_answers", { key: hostKey() });
    if ("error" in result) onError(result.error);
    else download(say("room.answers"), "csv", new Blob([bytesOf(result.data.content)], { type: "text/csv" }));
  }

  /** @param {string} call */
  function sendView(call) {
    const view = stateNow();
    if (!view || waiting || document.hidden || same(sent, { call, view })) return;
    sent = { call, view };
    order({ view });
  }

  /** @param {LinkState} view */
  function showView(view) {
    typing &&= same(led?.lesson, view.lesson);
    led = view;
    if (typing) return;
    // A tab that is built anew is empty for a moment, which would scroll a follower back to the top.
    document.body.style.minHeight = `${scrollY + innerHeight}px`;
    onShow(view);
  }

  /** @param {RoomNews} news */
  function onNews({ attendance, lead }) {
    if (!lead) typing = false;
    else if (attendance) sendView(lead.call);
    else if (lead.view) showView(lead.view);
    draw();
  }

  function draw() {
    if (!line.heard) return;
    const { attendance, lead, hosted } = line.heard.news;
    const inClass = attendance ? Boolean(attendance.here || attendance.has_votes || lead) : hosted;
    const [isHost, place] = [attendance !== null, lesson.place()];
    showIf(isHost ? inClass : lead !== null, element);
    showIf(isHost, present, leading, answers);
    showIf(!isHost, following);
    element.classList.toggle("led", !isHost);
    if (!isFollowing()) document.body.style.minHeight = "";
    if (!waiting) leading.set(lead !== null);
    const [about, action] = attendance
      ? [lead ? say("room.followers", { count: attendance.following }) : "", ""]
      : isFollowing()
        ? [say("room.following"), say("room.leave")]
        : [say("room.left"), say("room.rejoin")];
    present.textContent = attendance && say("room.here", { count: attendance.here });
    if (state.textContent !== about) state.textContent = about;
    if (following.textContent !== action) following.textContent = action;
    const counted = inClass && same(line.heard.place, place) ? line.heard.news.tally : null;
    tally.show(lesson.progress(), counted, { isHost, sending: line.isSending(place) });
  }

  /** @param {Event} event */
  function onInput({ target }) {
    if (!isFollowing() || !(target instanceof HTMLInputElement) || !["text", "number"].includes(target.type)) return;
    typing = true;
    draw();
  }

  lesson.attach(tally.element, {
    onVote: (place, choice) => line.vote(place, choice),
    onMove() {
      if (!same(line.heard?.place, lesson.place())) line.refresh();
      draw();
    },
  });
  document.addEventListener("input", onInput);
  document.addEventListener("visibilitychange", () => line.refresh());
  // A student's phone in a pocket asks for nothing. The host's page must go on, or the class would lose its host.
  const start = () => line.keepUp(() => element.isConnected && (!document.hidden || !!line.heard?.news.attendance));
  return { element, start };
}
