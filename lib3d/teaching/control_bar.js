// What the widgets of a ControlBar share. Only JupyterLab and its relatives show them their kernel.

// Calls `handler` for each of a JupyterLab object's signals, until `signal` aborts.
function connect(source, handler, signal) {
  source?.connect(handler);
  signal.addEventListener("abort", () => source?.disconnect(handler));
}

// Controls would go on moving, to no effect, after their kernel has stopped or restarted.
function retireWithKernel(model, el, listening, lastDuty) {
  const { kernel } = model.widget_manager;
  function retire() {
    lastDuty?.();
    el.closest(".l3-working")?.classList.remove("l3-working");
    listening.abort();
  }
  connect(kernel?.disposed, retire, listening.signal);
  connect(kernel?.statusChanged, (_, status) => /restarting|dead/.test(status) && retire(), listening.signal);
}
