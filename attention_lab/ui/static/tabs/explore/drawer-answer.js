/** How Explore's drawers ask about the answer on show. */
/** @import { Api } from "../../core/api.js" */
/** @import { Question } from "../../core/types.js" */
/** @import { DrawerName } from "../../widgets/drawer.js" */
/** @import { Shown, ViewProps } from "./types.js" */
import { useAnswer } from "../../core/asking.js";
import { useRef } from "../../vendor/preact.js";
import { isOpen } from "../../widgets/drawer.js";

/**
 * Asks while the drawer is open. `of` is what was on show when the reply's answer was current, so that an old answer
 * keeps its own labels and caption.
 * @template {keyof Api} Name @template {Shown} What
 * @param {ViewProps<What>} props @param {DrawerName} name @param {Name} handler @param {Partial<Question<Name>>} [own]
 */
export function useDrawerAnswer({ explorer: { page }, shown }, name, handler, own) {
  const reply = useAnswer(handler, isOpen(page, name) && shown.question, own);
  const answered = /** @type {{current: What}} */ (useRef(shown));
  if (reply.current) answered.current = shown;
  return { reply, found: reply.answer, of: answered.current, drawer: { name, page, reply } };
}
