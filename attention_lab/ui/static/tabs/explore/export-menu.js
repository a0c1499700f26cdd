/** The Run on show, as a file. */
/** @import { ExportScene } from "../../core/api.js" */
import { bytesOf } from "../../core/arrays.js";
import { ask } from "../../core/server.js";
import { say } from "../../core/settings.js";
import { html, useState } from "../../vendor/preact.js";
import { Menu } from "../../widgets/controls.js";
import { download } from "../../widgets/saving.js";

/** @type {ExportScene["format"][]} */
const FORMATS = ["html", "csv", "npz"];

/**
 * @param {object} props
 * @param {"export" | "export_text"} props.handler
 * @param {Omit<ExportScene, "format">} props.asked
 * @param {string[]} props.caption
 * @param {string} props.words the start of the keys that name the formats
 * @param {(message: string) => void} props.report
 */
export function ExportMenu({ handler, asked, caption, words, report }) {
  const [busy, setBusy] = useState(false);
  /** @param {ExportScene["format"]} format */
  async function save(format) {
    setBusy(true);
    const corner = caption.join(" | ").replace(/[\u2068\u2069]/g, "");
    const result = await ask(handler, { ...asked, format, caption: corner });
    setBusy(false);
    const name = format === "csv" ? `${caption[0]} ${caption[1]}` : `attention ${asked.text}`;
    if ("error" in result) report(result.error);
    else download(name, format, new Blob([bytesOf(result.data.content)]));
  }
  const actions = FORMATS.map((format) => [say(`${words}.${format}`), () => save(format)]);
  return html`<${Menu} name=${say("export")} actions=${actions} busy=${busy} />`;
}
