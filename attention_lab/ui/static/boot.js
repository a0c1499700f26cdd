// Gradio runs this as a function body, with `element` in scope.
import(new URL("_lab/core/shell.js", document.baseURI).href).then(({ start }) => start(element.querySelector(".shell")));
