// For JupyterLab and its relatives alone: the ordinary output that keeps a figure's last picture.
const VIEW_START = '<div class="l3-view';

function* standIns(model) {
  for (const { outputs } of model.widget_manager.context?.model?.cells ?? []) {
    for (let place = 0; place < outputs?.length; place++) {
      const { data } = outputs.get(place);
      if (String(data["text/html"]).includes(`data-figure="${model.get("figure")}"`)) yield { outputs, place, data };
    }
  }
}

// Only when the notebook is saved or the controls end, so that it costs a redraw nothing.
function savePicture(model, picture, signal) {
  const { context } = model.widget_manager;
  if (!context) return;

  function copy() {
    for (const { outputs, place, data } of standIns(model)) {
      const old = String(data["text/html"]);
      const html = `${old.slice(0, old.indexOf(VIEW_START))}${picture.get("value")}</div>`;
      if (html !== old) outputs.set(place, { output_type: "display_data", data: { ...data, "text/html": html }, metadata: {} });
    }
  }

  const events = { "change:value": () => (context.model.dirty = true), comm_live_update: copy };
  picture.on(events);
  signal.addEventListener("abort", () => picture.off(events));
  connect(context.saveState, (_, state) => state === "started" && copy(), signal);
  if (!picture.comm_live) copy(); // Its cell was out of the notebook when the kernel ended.
}

// A reloaded page looks for saved controls for 2 s, with pauses of 100 ms. If it is so busy that a
// pause outlasts the 2 s, it gives up for good, though they arrived meanwhile.
function retryControls(model) {
  const saved = document.querySelector(`.jp-OutputArea-child:has(.l3-saved [data-figure="${model.get("figure")}"])`);
  if (!saved?.previousElementSibling?.textContent.includes("model not found")) return;
  for (const { outputs, place } of standIns(model)) outputs.set(place - 1, outputs.get(place - 1).toJSON());
}
