// Chooses a layer in BertViz's head view, and gives the milliseconds until it has been painted.
async (layer) => {
  const [picker, started] = [document.querySelector("select#layer"), performance.now()];
  picker.value = layer;
  picker.dispatchEvent(new Event("change"));
  await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
  return performance.now() - started;
}
