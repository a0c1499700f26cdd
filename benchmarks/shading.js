// Arms a stopwatch in the page: from the next press until the text is shaded anew and the frame has been painted.
() => {
  const card = document.querySelector(".text-card");
  window.elapsed = new Promise((resolve) => {
    const wait = ({ timeStamp }) => {
      const watch = new MutationObserver(() => {
        if (card.ariaBusy === "true") return;
        watch.disconnect();
        requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - timeStamp)));
      });
      watch.observe(card, { attributeFilter: ["aria-busy"] });
    };
    addEventListener("pointerdown", wait, { capture: true, once: true });
  });
}
