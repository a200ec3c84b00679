// The browser's side of upload.py: a button, which sends each piece of a file that it is asked for.
export default {
  initialize: endWithKernel,
  async render({ model, el }) {
    const status = await model.widget_manager.get_model(model.get("status"));
    const input = Object.assign(document.createElement("input"), { type: "file", multiple: true, hidden: true });
    const button = document.createElement("button");
    button.className = "jupyter-widgets jupyter-button widget-button";
    button.textContent = "Choose files…";
    el.append(button, input);
    let chosen = {};

    async function send({ choice, file, start, end }) {
      if (choice !== chosen.choice) return;
      try {
        const bytes = await chosen.files[file].slice(start, end).arrayBuffer();
        model.send({ choice }, undefined, [bytes]);
      } catch (error) {
        model.send({ choice, error: error.message });
      }
    }

    button.addEventListener("click", () => input.click());
    input.addEventListener("change", () => {
      if (!input.files.length) return;
      chosen = { choice: Math.random(), files: [...input.files] };
      input.value = ""; // Or choosing the same file again would go unnoticed.
      model.send({ choice: chosen.choice, files: chosen.files.map(({ name, size }) => [name, size]) });
    });
    status.on("msg:custom", send);
    return () => status.off("msg:custom", send);
  },
};
