// What the kernel loads in place of Pyodide itself.
export * from "./pyodide.js";

// Safari's engine runs finalizers even while Python waits for a file, and has let go of its lock.
// Pyodide's need that lock, so each waits for a turn of its own.
globalThis.FinalizationRegistry = class extends FinalizationRegistry {
  constructor(finalize) {
    super((held) => setTimeout(finalize, 0, held));
  }
};
