// What the site adds to JupyterLite's page.

// The kernel answers a request only once its Python has started.
const started = new WeakMap();
async function kernelOf(context) {
  await context.ready;
  await context.sessionContext.ready;
  const { kernel } = context.sessionContext.session ?? {};
  await (started.get(kernel) ?? started.set(kernel ?? context, kernel?.requestIsComplete({ code: "" })).get(kernel));
  return kernel;
}

const corrected = new WeakMap();
function watchDocuments(site) {
  for (const { context, content } of jupyterapp.shell.widgets("main")) {
    if (context && (content?.editor || content?.model?.cells) && !catchingUp.has(context)) saveSafely(context);
    if (context && content?.model?.cells && !corrected.has(context)) {
      corrected.set(context, context.ready.then(() => correctNotebook(site, context, () => kernelOf(context))));
    }
  }
}

// Running a cell clears its saved picture. So while Python loads, a request to run waits its turn.
function runOnlyWhenReady(site) {
  const { commands, shell } = jupyterapp;
  const execute = commands.execute.bind(commands);
  commands.execute = async (id, ...rest) => {
    const panel = shell.currentWidget;
    if (/^(notebook|runmenu):run/.test(id) && panel?.content?.activeCell) {
      let note;
      const message = "Python is loading. Your cells will run in a moment.";
      const timer = setTimeout(() => (note = execute("apputils:notify", { message, type: "in-progress", options: { autoClose: false } })), 300);
      watchDocuments(site);
      await Promise.allSettled([kernelOf(panel.context), corrected.get(panel.context)]);
      clearTimeout(timer);
      if (note) execute("apputils:dismiss-notification", { id: await note });
      if (shell.currentWidget !== panel) shell.activateById(panel.id), await new Promise(requestAnimationFrame);
    }
    return execute(id, ...rest);
  };
}

// A cell may show a link to any lesson of the course, and a site may have only some.
// JupyterLite leads a link into `files` unless the student has a file of that name.
function unlinkWhatIsMissing(site) {
  let timer;
  function unlink() {
    timer = null;
    for (const link of document.querySelectorAll(`a[href^="${ROOT.href}files/"][href*=".ipynb"]`)) {
      if (!site.version || nameIn(link) in site.files) continue;
      for (const name of ["href", "data-commandlinker-command"]) link.removeAttribute(name);
      link.title = "This lesson is not on this site.";
    }
  }
  new MutationObserver(() => (timer ??= setTimeout(unlink, 300))).observe(document.body, { subtree: true, childList: true, attributeFilter: ["href"] });
}

// The file list stays open only where the widest figure fits beside it.
function makeRoomForLessons() {
  const { commands, shell } = jupyterapp;
  const makeRoom = () => innerWidth < 1200 && shell.collapseLeft();
  shell.currentPathChanged.connect((_, { newValue }) => newValue && makeRoom());
  // JupyterLite opens the list again, to show the lesson that the address names.
  commands.commandExecuted.connect(function once(_, { id, result }) {
    if (id !== "docmanager:show-in-file-browser") return;
    commands.commandExecuted.disconnect(once);
    result.then(makeRoom);
  });
}

whenCurrent.then(async (site) => {
  while (!window.jupyterapp) await new Promise((later) => setTimeout(later, 50));
  const { shell } = jupyterapp;

  // JupyterLite takes the name out of the address, which a reload or a bookmark needs.
  const nameIt = () => shell.currentPath && history.replaceState(null, "", `?path=${encodeURIComponent(shell.currentPath)}`);
  shell.currentPathChanged.connect(() => setTimeout(nameIt));
  jupyterapp.restored.then(nameIt);

  makeRoomForLessons();
  runOnlyWhenReady(site);
  unlinkWhatIsMissing(site);
  for (const signal of [shell.currentChanged, shell.layoutModified]) signal.connect(() => watchDocuments(site));
  watchDocuments(site);
  showBar(site);
  await correctOtherFiles(site);
});
