// Arms a stopwatch in the page: from the next trusted input until Explore has drawn and the frame has been painted.
(eventName) => {
  const root = document.querySelector(".explore");
  const painted = (done) => requestAnimationFrame(() => setTimeout(done));
  window.elapsed = new Promise((resolve) => {
    const wait = (event) => {
      const finish = () => painted(() => resolve(performance.now() - event.timeStamp));
      const watch = new MutationObserver(() => root.ariaBusy === "true" || (watch.disconnect(), finish()));
      // By the next frame, an action that needs the server has said so.
      requestAnimationFrame(() => {
        if (root.ariaBusy === "true") watch.observe(root, { attributeFilter: ["aria-busy"] });
        else setTimeout(() => resolve(performance.now() - event.timeStamp));
      });
    };
    addEventListener(eventName, wait, { capture: true, once: true });
  });
}
