// What goes into the page's plotly.js. After a change, run python -m scripts.vendor plotly.
const Plotly = require("plotly.js/lib/core");
const { doAutoRangeAndConstraints, doColorBars, drawData } = require("plotly.js/src/plot_api/subroutines");
const { doCalcdata, rehover } = require("plotly.js/src/plots/plots");

// The core has scatter.
Plotly.register([require("plotly.js/lib/heatmap")]);

// For a heatmap and its outlines, of which only the numbers have changed: the steps of Plotly.react that draw traces,
// without those for the defaults and the axes. tests/browser/test_redrawing.py compares the two.
Plotly.redrawTraces = (element, data) => {
  const [[{ z, zmin, zmax, text, customdata }, ...outlines], [cells, ...drawn]] = [data, element._fullData];
  const rescaled = cells.zmin !== zmin || cells.zmax !== zmax;
  element.data = data;
  Object.assign(cells, { z, zmin, zmax, text, customdata });
  for (const [index, { x, y }] of outlines.entries()) {
    Object.assign(drawn[index], { x, y, _length: x.length, visible: x.some((each) => each !== null) });
  }
  doCalcdata(element);
  doAutoRangeAndConstraints(element);
  drawData(element);
  if (rescaled) doColorBars(element);
  rehover(element);
};

module.exports = Plotly;
