/** How others reach this page: its QR code, and a copied link. */
import { useAnswer } from "../core/asking.js";
import { say, settings } from "../core/settings.js";
import { html } from "../vendor/preact.js";
import { record } from "./history.js";
import { report } from "./status.js";

const isLocal = () => ["127.0.0.1", "localhost", "[::1]", "0.0.0.0"].includes(location.hostname);

/** The address that this browser used, unless that would lead others to their own machines. */
const joinAddress = () => (isLocal() ? settings.join_address : location.origin + location.pathname);

/** A page that is served over plain HTTP to a network has no clipboard, so there the link is offered for copying by hand. */
export async function copyLink() {
  const recorded = record();
  const link = recorded.then(() => (isLocal() && joinAddress() ? joinAddress() + location.hash : location.href));
  let copied = true;
  try {
    // WebKit lets a page copy only while the click lasts, so the clipboard is handed a promise.
    const text = link.then((each) => new Blob([each], { type: "text/plain" }));
    await navigator.clipboard.write([new ClipboardItem({ "text/plain": text })]);
  } catch {
    copied = false;
  }
  const leftOut = await recorded;
  const words = [say(copied ? "link.copied" : "link.in_address"), leftOut && say(`link.without.${leftOut}`)];
  report(words.filter(Boolean).join(" "), copied ? "" : await link);
}

export function JoinCode() {
  const address = joinAddress();
  const password = settings.join_password;
  const scanned = address && { address: password ? `${address}#password=${password}` : address };
  const { answer, failure } = useAnswer("qr_code", scanned || null);
  if (!address) return html`<p>${say("room.join.local")}</p>`;
  if (!answer) return html`<p>${failure?.error}</p>`;
  // A line may break between the scheme, the host and the port, and never inside the port.
  const parts = address.split(/(?=:\d)|(?<=\/\/)/).map((part) => html`<span>${part}</span>`);
  return html`
    <img src=${answer.url} alt=${say("join.code")} />
    <p class="address">${parts}</p>
    ${password && html`<p class="join-password">${say("password")}: <b>${password}</b></p>`}`;
}
