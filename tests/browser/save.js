// Saves every figure on the tab, as [its place, its caption, its content]. Plotly's own drawing, which is slow and is
// tested elsewhere, is left out: the numbers that it is given stand for it.
async () => {
  const real = [Plotly.toImage, URL.createObjectURL];
  const found = [];
  let numbers, names, saved;
  Plotly.toImage = async ({ data }) => {
    numbers = data.flatMap(({ z, y }) => (z ?? y).flat()).map((value) => value?.toFixed(2));
    names = data.map(({ name }) => name);
    return '<svg xmlns="http://www.w3.org/2000/svg"/>';
  };
  URL.createObjectURL = (file) => saved(file) ?? "";
  HTMLAnchorElement.prototype.click = () => {};
  try {
    for (const [place, menu] of document.querySelectorAll("[role=tabpanel]:not([hidden]) .figure-menu").entries()) {
      if (!menu.checkVisibility({ visibilityProperty: true })) continue;
      numbers = names = null;
      const file = await new Promise((done, fail) => {
        setTimeout(() => fail(new Error(`Figure ${place} saved nothing.`)), 60_000);
        saved = done;
        menu.querySelector("summary").click();
        setTimeout(() => menu.querySelector("button").click());
      });
      const svg = new DOMParser().parseFromString(await file.text(), "image/svg+xml").documentElement;
      const caption = [...svg.querySelectorAll(":scope > text")].map(({ textContent }) => textContent).join(" ");
      found.push([place, `${caption} ${names}`, String(numbers ?? svg.lastChild.innerHTML)]);
    }
  } finally {
    [Plotly.toImage, URL.createObjectURL] = real;
    delete HTMLAnchorElement.prototype.click;
  }
  return found;
}
