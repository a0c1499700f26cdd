// Lists what a reader cannot see whole: text that the screen or a box cuts, and maps that have dropped labels.
() => {
  const found = new Set();
  const name = (element) => element.closest("[class]").getAttribute("class");
  const seen = (element) => element.checkVisibility({ opacityProperty: true, visibilityProperty: true });

  /** A box that scrolls hides nothing, if its edge fades, or is drawn, to show that there is more. */
  function cutBy(element, { left, right, top, bottom }) {
    for (let box = element; box.id !== "lab"; box = box.parentElement) {
      if (box.matches("textarea")) return null;
      const { overflowX, overflowY, contain, maskImage, borderBottomWidth } = getComputedStyle(box);
      const edges = box.getBoundingClientRect();
      if (edges.width <= 1) return null;
      const clips = (overflow) => overflow === "hidden" || overflow === "clip" || /strict|paint/.test(contain);
      const sideways = left < edges.left - 1.5 || right > edges.right + 1.5;
      if (sideways && overflowX === "auto" && maskImage !== "none") return null;
      if (sideways && (clips(overflowX) || overflowX === "auto" || box.matches(".card, .button"))) return name(box);
      // A line of text is taller than its letters.
      if (clips(overflowY) && (top < edges.top - 4 || bottom > edges.bottom + 4)) return name(box);
      if (overflowY === "auto" && box.scrollHeight > box.clientHeight)
        return bottom > edges.bottom + 4 && maskImage === "none" && borderBottomWidth === "0px" ? name(box) : null;
    }
    return left < -1 || right > innerWidth + 1 ? "the screen" : null;
  }

  const texts = document.createTreeWalker(document.querySelector(".shell"), NodeFilter.SHOW_TEXT);
  for (const range = new Range(); texts.nextNode(); ) {
    const { data, parentElement: element } = texts.currentNode;
    if (!data.trim() || !seen(element)) continue;
    range.selectNode(texts.currentNode);
    const box = range.getBoundingClientRect();
    const cutter = box.width > 0 && cutBy(element, box);
    if (cutter) found.add(`${cutter} cuts ${name(element)}`);
  }

  for (const select of [...document.querySelectorAll(".shell select")].filter(seen)) {
    const whole = select.cloneNode();
    whole.append(select.selectedOptions[0]?.cloneNode(true) ?? "");
    whole.style.cssText = "position: fixed; width: auto; min-width: 0; max-width: none";
    select.after(whole);
    if (whole.offsetWidth > select.offsetWidth + 1) found.add(`a list cuts “${whole.textContent}”`);
    whole.remove();
  }

  for (const zoom of [...document.querySelectorAll(".heatmap .under .toggle")].filter(seen))
    found.add(`a map in ${name(zoom.closest(".heatmap").parentElement)} drops labels`);
  if (document.documentElement.scrollWidth > innerWidth) found.add("the page scrolls sideways");
  return [...found];
};
