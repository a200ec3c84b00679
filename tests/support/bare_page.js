// The page of bare_front_end.py. It passes comm messages between the kernel and the outputs' frames.
const comms = []; // Every comm message so far, from which a new frame learns each widget's state.
const listeners = new Set();

async function runCells(channels, cells) {
  const socket = new WebSocket(channels);
  await new Promise((onopen, onerror) => Object.assign(socket, { onopen, onerror }));

  function send(msg_type, content, msg_id, buffers = []) {
    const header = { msg_type, msg_id, session: "bare", username: "", version: "5.3" };
    const text = JSON.stringify({ channel: "shell", header, parent_header: {}, metadata: {}, content });
    const parts = [new Blob([text]), ...buffers.map((buffer) => new Blob([buffer]))];
    const table = new DataView(new ArrayBuffer(4 * (parts.length + 1)));
    table.setUint32(0, parts.length);
    parts.reduce((at, part, n) => (table.setUint32(4 * (n + 1), at), at + part.size), table.byteLength);
    socket.send(buffers.length ? new Blob([table, ...parts]) : text);
  }

  let cell, finish;
  socket.onmessage = ({ data }) => {
    const message = JSON.parse(data);
    const type = message.header.msg_type;
    if (type.startsWith("comm_")) comms.push(message);
    if (type.startsWith("comm_") || type === "status") listeners.forEach((it) => it.postMessage({ message }, "*"));
    if (type === "display_data") addOutput(cell, message.content.data);
    if (type === "error") finish.reject(new Error(message.content.evalue));
    if (message.content.execution_state === "idle" && message.parent_header.msg_id === cell?.id) finish.resolve();
  };
  window.onmessage = ({ source, data: { content, msg_id, buffers } }) => {
    if (content) {
      comms.push({ header: { msg_type: "comm_msg" }, content });
      return send("comm_msg", content, msg_id, buffers);
    }
    const { output, isSaved } = [...document.querySelectorAll("iframe")].find((it) => it.contentWindow === source);
    if (!isSaved) listeners.add(source);
    source.postMessage({ output, comms, isSaved }, "*");
  };
  for (const [number, code] of cells.entries()) {
    cell = document.body.appendChild(Object.assign(document.createElement("div"), { className: "cell", id: `cell${number}` }));
    send("execute_request", { code, silent: false }, cell.id);
    await (finish = Promise.withResolvers()).promise;
  }
}

function addOutput(cell, output) {
  const frame = Object.assign(document.createElement("iframe"), { output });
  const isWidget = "application/vnd.jupyter.widget-view+json" in output;
  frame.classList.toggle("widget", isWidget);
  frame.sandbox = "allow-scripts allow-downloads";
  frame.style = "display:block;width:100%;border:0";
  frame.style.height = isWidget ? "420px" : "40px";
  const scripts = ["output", "ipywidgets", "anywidget"].map((name) => `<script src="${name}.js"></script>`);
  frame.srcdoc = `<!doctype html><meta charset="utf-8"><body>${scripts.join("")}<script>parent.postMessage({}, "*")</script>`;
  cell.append(frame);
}

// Makes every output's document anew: as a reload does, or from saved state, with no kernel.
function reopen({ isSaved } = {}) {
  listeners.clear();
  for (const frame of document.querySelectorAll("iframe")) Object.assign(frame, { isSaved, srcdoc: frame.srcdoc });
}
