// What goes into the page's plotly.js. After a change, run python -m scripts.vendor plotly.
const Plotly = require("plotly.js/lib/core");

// The core has scatter.
Plotly.register([require("plotly.js/lib/heatmap")]);

module.exports = Plotly;
