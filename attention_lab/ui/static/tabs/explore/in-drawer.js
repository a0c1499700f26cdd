/** How a drawer of Explore asks about the answer on show. */
/** @import { Api } from "../../core/api.js" */
/** @import { Answer, Question, Reply } from "../../core/types.js" */
/** @import { DrawerName } from "../../widgets/drawer.js" */
/** @import { AnswerProps } from "./types.js" */
import { useAnswer } from "../../core/asking.js";
import { useLastFit } from "../../core/hooks.js";
import { html } from "../../vendor/preact.js";
import { Drawer, isOpen } from "../../widgets/drawer.js";

/**
 * Returns a drawer that asks `handler` while it is open, and draws what it `found` with `Body`. That gets the props
 * from when the answer was current, so an old answer keeps its own labels and caption.
 * @template {keyof Api} Name @template {AnswerProps} Props
 * @param {DrawerName} name @param {Name} handler
 * @param {(props: Props & {found: Answer<Name>, reply: Reply}) => unknown} Body
 * @param {(props: Props) => Partial<Question<Name>>} [ownFields]
 */
export const inDrawer = (name, handler, Body, ownFields) => (/** @type {Props} */ props) => {
  const reply = useAnswer(handler, isOpen(props.page, name) && props.question, ownFields?.(props));
  const answered = useLastFit(props, reply.current);
  return html`
    <${Drawer} name=${name} page=${props.page} reply=${reply}>
      ${reply.answer && html`<${Body} ...${answered} found=${reply.answer} reply=${reply} />`}
    <//>`;
};
