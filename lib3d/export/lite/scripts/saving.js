// Saving without JupyterLab's "File Changed" dialog, in which a space that is typed means Overwrite.
const otherTabs = new BroadcastChannel(`lib3d ${ROOT.pathname}`);
const catchingUp = new WeakMap(); // For each document, how it takes in what another tab has saved.

const asOpen = ({ path, model }) =>
  isNotebook(path) ? { type: "notebook", format: "json", content: model.toJSON() } : { type: "file", format: "text", content: model.toString() };

function saveSafely(context) {
  const save = context.save.bind(context);
  let last = context.ready;
  let agreed; // What was written in it when it was last the same as the stored file.
  const inTurn = (job) => (last = last.catch(() => {}).then(job));
  const agree = () => (agreed = writing(asOpen(context)));

  async function catchUp() {
    const stored = await contents().get(context.path).catch(() => null);
    if (!stored || stored.last_modified === context.contentsModel.last_modified) return;
    const theirs = await contents().get(context.path, { content: true, format: asOpen(context).format });
    const [mine, other] = [asOpen(context), theirs].map(writing);
    if (other !== mine && mine === agreed && other !== agreed) return context.revert().then(agree);
    if (other !== mine && other !== agreed) {
      const beside = withEnding(context.path, `_${timeStamp()}`);
      await store(beside, { type: theirs.type, format: theirs.format, content: theirs.content });
      say(`${context.path} was changed in another tab too. That version is kept as ${beside}.`, beside);
    }
    context._updateContentsModel(theirs);
  }

  // Autosave does not wait for a slow save, and would take that one's work for somebody else's.
  let waiting;
  context.save = () =>
    (waiting ??= inTurn(async () => {
      waiting = null;
      await catchUp();
      const saved = writing(asOpen(context));
      await save();
      agreed = saved;
      otherTabs.postMessage(context.path);
    }));
  inTurn(agree);
  catchingUp.set(context, () => inTurn(catchUp));
}

otherTabs.onmessage = ({ data: path }) => catchingUp.get(openDocuments().find((it) => it.path === path))?.();
