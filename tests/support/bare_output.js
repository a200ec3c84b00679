// One output of bare_front_end.py, with a widget manager of its own that has only the public methods.
const modules = [];
window.define = (_, make) => modules.push(make(modules[0] ?? { uri: document.baseURI }));
// ipywidgets' classes come in a bundle for the classic notebook, which reads these as it loads.
window.requirejs = Object.assign(() => {}, { config() {} });
window.Jupyter = { version: "0.0.0" };

const [states, models, hearers, awaited] = [{}, {}, {}, {}];
let hasKernel;

const classOf = (module, name) => modules[module === "anywidget" ? 1 : 0][name];

function commOf(comm_id) {
  return {
    comm_id,
    on_msg: (hear) => (hearers[comm_id] = hear),
    on_close() {},
    send(data, callbacks, _metadata, buffers) {
      const msg_id = String(Math.random());
      awaited[msg_id] = callbacks?.iopub?.status;
      parent.postMessage({ content: { comm_id, data }, msg_id, buffers }, "*");
      return msg_id;
    },
  };
}

const manager = {
  callbacks: () => ({}),
  get_model: (model_id) =>
    (models[model_id] ??= (async () => {
      const Model = classOf(states[model_id]._model_module, states[model_id]._model_name);
      const state = await Model._deserialize_state(states[model_id], manager);
      return new Model(state, { model_id, widget_manager: manager, comm: hasKernel ? commOf(model_id) : undefined });
    })()),
  async create_view(model, options) {
    const view = new (classOf(model.get("_view_module"), model.get("_view_name")))({ model, options });
    await view.render();
    return view;
  },
};

function take(message) {
  const { comm_id, data } = message.content;
  if (data?.state) Object.assign((states[comm_id] ??= {}), data.state);
  if (message.header.msg_type === "comm_msg") hearers[comm_id]?.(message);
  if (message.header.msg_type === "status") awaited[message.parent_header.msg_id]?.(message);
}

window.onmessage = async ({ data: { message, output, comms, isSaved } }) => {
  if (message) return take(message);
  comms.forEach(take);
  hasKernel = !isSaved;
  const widget = output["application/vnd.jupyter.widget-view+json"];
  if (widget) {
    window.requirejs = (_, use) => use();
    modules[0].load_ipython_extension().catch(() => {}); // It adds the styles, then finds no notebook.
    const view = await manager.create_view(await manager.get_model(widget.model_id), {});
    view.luminoWidget.constructor.attach(view.luminoWidget, document.body);
  } else {
    document.body.insertAdjacentHTML("beforeend", output["text/html"]);
  }
};
