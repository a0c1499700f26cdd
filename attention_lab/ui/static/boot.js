// Gradio runs this as a function body, with `element`, `props` and `server` in scope, when a tab first opens.
const folder = `${window.gradio_config.root.replace(/\/$/, "")}/lab`;
import(`${folder}/core/start.js`).then(({ start }) => start(props.value, element.querySelector(".view"), server));
