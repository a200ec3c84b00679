// Bringing a new upload into what the student has saved. The merge is that of `lib3d update`.

// A copy may have been renamed, but it still lists the cells that it was given.
function lessonOf(site, path, given) {
  if (Object.hasOwn(site.lessons, path)) return path;
  const share = (name) => site.lessons[name].given.split(" ").filter((it) => given.includes(it)).length;
  const [best] = Object.keys(site.lessons).sort((one, other) => share(other) - share(one));
  return best && share(best) > site.lessons[best].given.split(" ").length / 4 ? best : null;
}

async function mergedInPython(kernel, own, lesson, name) {
  // Pictures are most of a notebook, so a number stands in for each cell's on the way.
  const pictures = new Map();
  const numberOf = (text) => pictures.get(text) ?? pictures.set(text, pictures.size + 1).size;
  const isBulky = (key, value) => ["outputs", "attachments"].includes(key) && Object.keys(value ?? {}).length;
  const request = JSON.stringify([own, lesson, name], (key, value) => (isBulky(key, value) ? { bulk: numberOf(JSON.stringify(value)) } : value));
  const future = kernel.requestExecute({ code: `__import__("lib3d.classroom.in_a_site").classroom.in_a_site.merge(${JSON.stringify(request)})`, store_history: false });
  let reply = "";
  future.onIOPub = ({ content }) => (reply += content.name === "stdout" ? content.text : "");
  const { content } = await future.done;
  if (content.status !== "ok") throw new Error(`${content.ename}: ${content.evalue}`);
  const texts = [...pictures.keys()];
  return JSON.parse(reply, (key, value) => (isBulky(key, value) && value.bulk ? JSON.parse(texts[value.bulk - 1]) : value));
}

// Cell by cell, so that the student keeps their place and their cursor.
function become(model, notebook) {
  const { sharedModel: shared } = model;
  const likeness = (cell) => JSON.stringify([cell.id, cell.cell_type, cell.source, Object.entries(cell.attachments ?? {})]);
  notebook.cells.forEach((cell, at) => {
    const found = shared.cells.findIndex((it, place) => place >= at && it.id === cell.id && likeness(it.toJSON()) === likeness(cell));
    if (found > at) shared.deleteCellRange(at, found);
    if (found >= 0) return;
    const older = shared.cells.findIndex((it) => it.id === cell.id); // No two may share an id.
    if (older >= at) shared.deleteCell(older);
    shared.insertCell(at, cell);
  });
  shared.deleteCellRange(notebook.cells.length, shared.cells.length);
  model.setMetadata("lib3d", notebook.metadata.lib3d);
}

// Into the open document, since autosave would undo a change to the stored one.
async function correctNotebook(site, context, whenKernel) {
  const { model } = context;
  const about = model.getMetadata("lib3d") ?? {};
  const name = !context.path.startsWith(`${BACKUPS}/`) && lessonOf(site, context.path, `${about.given}`);
  if (!name || about.site === site.lessons[name].site) return;
  const tell = (words) => say(`${context.path}: ${words}`, context);
  try {
    tell("looking for corrections, once Python has loaded…");
    const lesson = await (await fetch(new URL(`files/${encodeURIComponent(name)}`, ROOT))).json();
    const kernel = await whenKernel();
    let before, merged, changes;
    do {
      before = asOpen(context);
      [merged, changes] = await mergedInPython(kernel, before.content, lesson, name);
    } while (writing(asOpen(context)) !== writing(before)); // They have typed meanwhile.
    become(model, merged);
    if (changes) await backUp(context.path, before);
    await context.save();
    if (changes) tell(`${changes}. Your own work is kept, and the notebook as it was is in ${BACKUPS}.`);
    else say("", context);
  } catch (error) {
    tell(`its corrections could not be brought in (${error.message}). Reload the page to try again.`);
  }
}

// A module or a data file that has been saved here hides the site's, so the new one goes beside it.
async function correctOtherFiles(site) {
  const last = remembered("upload");
  const added = Object.keys(site.lessons).filter((name) => last && !(`files/${name}` in last));
  if (added.length) say(`New since your last visit: ${added.join(", ")}.`, "added");
  for (const [path, file] of await storedFiles()) {
    const [now, then] = [site.files, last].map((files) => files?.[`files/${path}`]);
    if (isNotebook(path) || now === undefined || now === then || now === writing(file)) continue;
    if (then === writing(file)) {
      await contents().delete(path);
    } else {
      const beside = withEnding(path, `_new_${now.toString(16).slice(0, 6)}`);
      const address = new URL(`files/${path.split("/").map(encodeURIComponent).join("/")}`, ROOT);
      await store(beside, await asStored(beside, await bytesOf(await fetch(address))));
      say(`${path}: yours is kept, and the course's new one is ${beside}.`, path);
    }
  }
  if (site.version) remembered("upload", site.files);
}
