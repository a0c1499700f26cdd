/** What a lesson or an experiment needs besides the bundled models. */
import { grouping } from "../core/format.js";
import { say, settings } from "../core/settings.js";

/** Returns null if those models need nothing. `met` is whether this server can get them. @param {string[]} models */
export function needsOf(models) {
  const offers = settings.models.filter(({ id }) => models.includes(id));
  const absent = models.filter((model) => !offers.some(({ id }) => id === model));
  if (absent.length) return { met: false, text: say("lessons.not_offered", { models: absent.join(", ") }) };
  const sized = offers
    .filter(({ downloaded }) => !downloaded)
    .map(({ id, megabytes }) => (megabytes ? say("lessons.size", { model: id, size: grouping(megabytes) }) : id));
  return sized.length ? { met: true, text: say("lessons.download", { models: sized.join(", ") }) } : null;
}
