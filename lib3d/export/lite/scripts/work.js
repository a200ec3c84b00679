// The bar above the lessons: where the student's work is, taking it away, and bringing it back.
const LARGEST_WORK = 1e9; // bytes
const ZIP_COMMENT = "lib3d work"; // By this, `lib3d mark` knows that a zip is one student's.

const bar = document.createElement("div");
bar.id = "l3-bar";
bar.innerHTML = `<div><span role="status"></span><button>Download my work</button><button>Load my work…</button>
  <input type="file" accept=".zip" hidden></div>`;
const [whereItIs, downloadButton, loadButton, chooser] = bar.firstChild.children;

// Show a line in the bar, in place of any on the same `topic`.
const lines = new Map();
function say(words, topic) {
  lines.get(topic)?.remove();
  if (!words) return;
  const line = bar.appendChild(document.createElement("div"));
  line.innerHTML = '<span role="status"></span><button>OK</button>';
  line.firstChild.textContent = words;
  line.lastChild.onclick = () => line.remove();
  lines.set(topic, line);
}

const isAsGiven = (site, path, sum) => [site.lessons[path]?.writing ?? site.files[`files/${path}`], site.starter].includes(sum);

const writings = new Map(); // By path, with the time of the save that each was worked out for.
async function showWhereItIs(site) {
  const downloaded = remembered("downloaded") ?? {};
  const work = [...(await storedFiles())]
    .map(([path, file]) => {
      if (writings.get(path)?.time !== file.last_modified) writings.set(path, { time: file.last_modified, sum: writing(file) });
      return [path, writings.get(path).sum];
    })
    .filter(([path, sum]) => !isAsGiven(site, path, sum));
  const isAtRisk = work.some(([path, sum]) => downloaded[path] !== sum);
  bar.classList.toggle("l3-at-risk", isAtRisk);
  whereItIs.textContent = isAtRisk
    ? "Your latest work is only in this browser, which may clear it. Download it before you leave."
    : work.length ? "All your work is also in your zip." : "Your work will be saved in this browser.";
}

async function savedWork() {
  await Promise.all(openDocuments().map((it) => it.model.dirty && it.save()));
  return storedFiles();
}

async function downloadWork() {
  const files = [...(await savedWork())];
  const zip = zipped(files.map(([path, file]) => [path, bytesIn(file)]), ZIP_COMMENT);
  const link = Object.assign(document.createElement("a"), { href: URL.createObjectURL(zip), download: "lib3d-work.zip" });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
  remembered("downloaded", Object.fromEntries(files.map(([path, file]) => [path, writing(file)])));
}

async function filesOf(zip) {
  if (zip.size > LARGEST_WORK) throw new Error("it is larger than 1 GB");
  const isLitter = (part) => !part || part.startsWith(".") || part === "__MACOSX";
  let files = (await unzipped(await bytesOf(zip), LARGEST_WORK)).filter(([path]) => !path.split("/").some(isLitter));
  if (!files.length) throw new Error("it is empty");
  const wrapper = files[0][0].match(/^lib3d-work[^/]*\//)?.[0]; // As when Safari has unpacked it.
  if (wrapper && files.every(([path]) => path.startsWith(wrapper))) files = files.map(([path, it]) => [path.slice(wrapper.length), it]);
  const read = async ([path, bytes]) => {
    const file = await asStored(path, bytes).catch(() => null);
    if (!file || (isNotebook(path) && !Array.isArray(file.content?.cells))) throw new Error(`${path} is not a notebook`);
    return [path, file];
  };
  return Promise.all(files.map(read));
}

async function loadWork(site, zip) {
  const files = await filesOf(zip);
  const [stored, downloaded, lastLoaded] = [await savedWork(), remembered("downloaded") ?? {}, remembered("loaded") ?? {}];
  const apart = [];
  let loaded = 0;
  for (const [path, file] of files) {
    const sum = writing(file);
    if (isAsGiven(site, path, sum)) continue;
    const sumOf = (name) => (stored.has(name) ? writing(stored.get(name)) : null);
    const isWorkDoneHere = (name, its = sumOf(name)) => ![null, sum, lastLoaded[name]].includes(its) && !isAsGiven(site, name, its);
    let target = path;
    for (let count = 1; isWorkDoneHere(target); count++) target = withEnding(path, `_loaded_${count}`);
    if (sumOf(target) !== sum) {
      if (sumOf(target) === lastLoaded[target]) await backUp(target, stored.get(target)); // From an earlier zip.
      await store(target, file);
      const context = openDocuments().find((it) => it.path === target);
      await catchingUp.get(context)?.();
      corrected.delete(context);
      lastLoaded[target] = sum;
      loaded++;
      if (target !== path) apart.push(target);
    }
    downloaded[target] = sum;
  }
  remembered("downloaded", downloaded);
  remembered("loaded", lastLoaded);
  const others = apart.length ? ` Your work here differs, so the zip's is beside it, for you to compare or rename: ${apart.join(", ")}.` : "";
  say(loaded ? `Loaded ${loaded} file${loaded > 1 ? "s" : ""} from ${zip.name}.${others}` : `Everything in ${zip.name} is here already.`, "zip");
  watchDocuments(site);
}

function showBar(site) {
  document.body.prepend(bar);
  new ResizeObserver(() => {
    document.body.style.setProperty("--l3-bar", `${bar.offsetHeight}px`);
    dispatchEvent(new Event("resize"));
  }).observe(bar);
  let timer;
  const update = () => (clearTimeout(timer), (timer = setTimeout(showWhereItIs, 300, site)));
  contents().fileChanged.connect(update);
  update();
  downloadButton.onclick = () => downloadWork().then(update, (error) => say(`Nothing was downloaded: ${error.message}.`, "zip"));
  loadButton.onclick = () => chooser.click();
  chooser.onchange = async () => {
    const [zip] = chooser.files;
    await loadWork(site, zip).then(update, (error) => say(`${zip.name} could not be loaded: ${error.message}.`, "zip"));
    chooser.value = "";
  };
  navigator.storage?.persist?.(); // Or a browser may clear the site's storage when it likes.
}
