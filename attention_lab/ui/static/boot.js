// Gradio runs this as a function body, once the page's one component is there.
const shell = /** @type {HTMLElement} */ (document.querySelector(".shell"));

async function boot() {
  // The newest things that the page needs. Without them it would start, and be a jumble.
  const lacking = ["&", ":has(a)"].find((selector) => !CSS.supports(`selector(${selector})`));
  if (lacking) throw new Error(`CSS ${lacking}`);
  const { start } = await import(new URL("_lab/shell/shell.js", document.baseURI).href);
  // Figures measure their labels, so the font must be there first. Without it the page goes on in another.
  await document.fonts.load("1em Inter").catch(() => {});
  await start(shell);
}

boot().catch((error) => {
  /** @type {Record<string, string>} */
  const words = JSON.parse(shell.dataset.failure ?? "{}");
  const spoken = navigator.languages.map((each) => each.split("-")[0]).find((code) => code in words);
  shell.setAttribute("role", "alert");
  shell.textContent = `${words[spoken ?? "en"]} (${error})`;
});
