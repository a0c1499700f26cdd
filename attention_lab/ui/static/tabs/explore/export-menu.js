/** The Run on show, as a file. */
/** @import { ExportScene } from "../../core/api.js" */
/** @import { Explorer } from "./explorer.js" */
import { bytesOf } from "../../core/arrays.js";
import { ask } from "../../core/server.js";
import { say } from "../../core/settings.js";
import { html, useState } from "../../vendor/preact.js";
import { Menu } from "../../widgets/controls.js";
import { wantsGlosses } from "../../widgets/outcome.js";
import { download } from "../../widgets/saving.js";

/** @type {ExportScene["format"][]} */
const FORMATS = ["html", "csv", "npz"];

/** @param {{explorer: Explorer, report: (message: string) => void}} props */
export function ExportMenu({ explorer, report }) {
  const [busy, setBusy] = useState(false);
  /** @param {ExportScene["format"]} format */
  async function save(format) {
    if (!explorer.shown) return;
    const { scene, title, details } = explorer.shown;
    const caption = [title, ...details].join(" | ").replace(/[\u2068\u2069]/g, "");
    setBusy(true);
    const result = await ask("export", { ...scene, format, caption, glosses: wantsGlosses(explorer.page) });
    setBusy(false);
    const name = format === "csv" ? `${title} ${details[0]}` : `attention ${scene.text}`;
    if ("error" in result) report(result.error);
    else download(name, format, new Blob([bytesOf(result.data.content)]));
  }
  const actions = FORMATS.map((format) => [say(`export.${format}`), () => save(format)]);
  return html`<${Menu} name=${say("export")} actions=${actions} busy=${busy} />`;
}
