// The browser's side of save_button.py.
export default {
  initialize: endWithKernel,
  render({ model, el }) {
    const button = document.createElement("button");
    button.className = "jupyter-widgets jupyter-button widget-button";
    button.style.width = "auto";
    button.textContent = model.get("label");
    button.addEventListener("click", () => model.send({}));
    el.append(button);
  },
};
