/** Components that a first visit does not need, and so does not download. */
/** @import { FunctionComponent } from "../vendor/preact.js" */
import { say } from "../core/settings.js";
import { html, signal } from "../vendor/preact.js";

/** A component that stands for the one that `load` imports. @param {() => Promise<FunctionComponent<any>>} load */
export function onDemand(load) {
  const loaded = signal(/** @type {FunctionComponent<any> | null} */ (null));
  const Failed = () => html`<p class="alert" role="alert">${say("tab.not_loaded")}</p>`;
  /** @type {Promise<unknown> | undefined} */
  let loading;
  const preload = () =>
    (loading ??= load()
      .catch(() => Failed)
      .then((component) => (loaded.value = component)));
  /** @param {object} props */
  function OnDemand(props) {
    preload();
    return loaded.value ? html`<${loaded.value} ...${props} />` : html`<div aria-busy="true" />`;
  }
  return Object.assign(OnDemand, { preload });
}
