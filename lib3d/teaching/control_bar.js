// What the widgets of a ControlBar share. Only JupyterLab and its relatives show them their kernel.

// Calls `handler` for each of a JupyterLab object's signals, until `signal` aborts.
function connect(source, handler, signal) {
  source?.connect(handler);
  signal.addEventListener("abort", () => source?.disconnect(handler));
}

// JupyterLab marks widgets as dead when their kernel restarts, but not when it ends in another way.
function endWithKernel({ model: { widget_manager: manager } }) {
  const listening = new AbortController();
  connect(manager.kernel?.disposed, () => manager.disconnect(), listening.signal);
  connect(manager.kernel?.statusChanged, (_, status) => /restarting|dead/.test(status) && manager.disconnect(), listening.signal);
  return () => listening.abort();
}
