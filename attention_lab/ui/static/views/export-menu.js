/** The Run on show, as a file. */
import { menu } from "../core/controls.js";
import { placeName } from "../core/format.js";
import { downloadEncoded, fileName } from "../core/saving.js";
import { ask } from "../core/server.js";
import { say } from "../core/words.js";

export function exportMenu(sceneNow, alert) {
  async function save(format) {
    const scene = sceneNow();
    if (!scene) return;
    element.ariaBusy = "true";
    const { data, error } = await ask("export", { ...scene, format });
    element.ariaBusy = "false";
    alert.set(error ?? "");
    if (data) downloadEncoded(`${fileName(format === "csv" ? placeName(scene) : `attention ${scene.text}`)}.${format}`, data.content);
  }
  const element = menu(say("export"), () => ["html", "csv", "npz"].map((format) => [say(`export.${format}`), () => save(format)]));
  return element;
}
