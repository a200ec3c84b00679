// The page that holds the Pythons. Each is a worker with no origin, and so with no storage.
const workers = {};

// Runs in the worker.
function serve() {
  const MOST_BYTES = 1e9;
  const { grow } = WebAssembly.Memory.prototype;
  WebAssembly.Memory.prototype.grow = function (pages) {
    if (this.buffer.byteLength + pages * 65536 > MOST_BYTES) throw new RangeError("out of memory");
    return grow.call(this, pages);
  };
  let python, handle, deadline;

  // All of Python is in this memory, so putting it back makes Python forget what came after.
  const snapshots = {};
  const restore = (name) => python._module.HEAPU8.set(snapshots[name]);
  function save(name) {
    const used = python._module.HEAPU8.subarray(0, python._module._sbrk(0));
    let room = snapshots[name]?.buffer; // New memory takes far longer to fill than old.
    if (!(room?.byteLength >= used.length)) room = new ArrayBuffer(used.length + 2e7);
    (snapshots[name] = new Uint8Array(room, 0, used.length)).set(used);
  }

  // Python looks here for a signal. From the deadline on, it finds a press of Stop every second.
  const stopButton = {
    get 0() {
      return performance.now() < deadline ? 0 : ((deadline = performance.now() + 1000), 2);
    },
    set 0(_) {},
  };

  async function start({ files, tree, request }) {
    const script = async (name) => import(URL.createObjectURL(new Blob([files[name]], { type: "text/javascript" })));
    self.fetch = async (address) => new Response(files[`${address}`.split("/").pop()], { headers: { "Content-Type": "application/wasm" } });
    python = await (await script("pyodide.mjs")).loadPyodide({
      indexURL: "file:///",
      createPyodideModule: (await script("pyodide.asm.mjs")).default,
      lockFileContents: await files["pyodide-lock.json"].text(),
      env: { PYTHONHASHSEED: "0", LIB3D_MODE: "still" },
      stdout() {},
      stderr() {},
    });
    if (!tree) python.unpackArchive(await files["packages.zip"].arrayBuffer(), "zip", { extractDir: "/marker" });
    for (const [path, content, time] of tree ?? []) {
      if (!content) python.FS.mkdir(path);
      else python.FS.writeFile(path, content, { canOwn: true }), python.FS.utime(path, time, time);
    }
    python.runPython(`import sys; sys.path[:] = "/marker/packages", *filter(None, sys.path); sys.dont_write_bytecode = False`);
    handle = python.pyimport("lib3d_marking.requests.handle");
    python.FS.chdir("/marker/course");
    const reply = handle(request);
    save("clean");
    // With the bytecode that importing has left there, the next Python starts sooner. That needs the files' times.
    const walk = ({ FS } = python, path = "/marker") => !FS.isDir(FS.stat(path).mode) ? [[path, FS.readFile(path), +FS.stat(path).mtime]]
      : [[path], ...FS.readdir(path).slice(2).flatMap((name) => walk(python, `${path}/${name}`))];
    return { reply, tree: tree ? null : walk() };
  }

  function ask({ request, start_from, save_as, is_undone, stop_after }) {
    if (start_from) restore(start_from);
    if (is_undone) save("before");
    deadline = performance.now() + 1000 * stop_after;
    python.setInterruptBuffer(stop_after ? stopButton : undefined);
    const reply = handle(request);
    if (save_as) save(save_as);
    if (is_undone) restore("before");
    return { reply };
  }

  self.onmessage = async ({ data }) => {
    try {
      postMessage(await (data.files ? start(data) : ask(data)));
    } catch (error) {
      postMessage({ fault: String(error.message ?? error).slice(-2000) });
    }
  };
}

function send(name, message, seconds) {
  let timer;
  return new Promise((resolve) => {
    timer = setTimeout(() => resolve({ is_late: true }), 1000 * seconds);
    workers[name].onmessage = ({ data }) => resolve(data ?? {});
    workers[name].onerror = (error) => resolve({ fault: error.message ?? "it would not start" });
    workers[name].postMessage(message);
  }).finally(() => clearTimeout(timer));
}

// Only text, and not too much of it, goes back to the marker.
function checked({ reply, fault, is_late }) {
  if (typeof reply === "string") return reply.length < 2e7 ? { reply } : { fault: "its answer is far too large" };
  return is_late ? { is_late: true } : { fault: typeof fault === "string" ? fault.slice(-2000) : "it gave no answer" };
}

let tree;
window.start = async ([name, request, seconds]) => {
  workers[name]?.terminate();
  workers[name] = new Worker(`data:text/javascript,${encodeURIComponent(`(${serve})()`)}`, { type: "module" });
  const files = Object.fromEntries([...document.querySelector("input").files].map((file) => [file.name, file]));
  const answer = await send(name, { files, tree, request }, seconds);
  tree ??= answer.tree;
  return checked(answer);
};
window.ask = async ([name, message, seconds]) => checked(await send(name, message, seconds));
