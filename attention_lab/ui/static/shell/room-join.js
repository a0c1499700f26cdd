/** How others reach this page: its QR code, and the address in a copied link. */
import { useAnswer } from "../core/asking.js";
import { say, settings } from "../core/settings.js";
import { html } from "../vendor/preact.js";

const isLocal = () => ["127.0.0.1", "localhost", "[::1]", "0.0.0.0"].includes(location.hostname);

/** The address that this browser used, unless that would lead others to their own machines. */
const joinAddress = () => (isLocal() ? settings.join_address : location.origin + location.pathname);

/** @param {string} href */
export const shareable = (href) => (isLocal() && joinAddress() ? joinAddress() + new URL(href).hash : href);

export function JoinCode() {
  const [address, password] = [joinAddress(), settings.join_password];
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
