// The student's files. JupyterLite keeps those that have been saved, in front of the site's own.
const BACKUPS = "lib3d-backups";
const contents = () => jupyterapp.serviceManager.contents;
const isNotebook = (path) => path.endsWith(".ipynb");
const openDocuments = () => [...new Set([...jupyterapp.shell.widgets("main")].map((it) => it.context))].filter((it) => it?.isReady);

// What this browser remembers of this site. With no `value`, it only reads.
function remembered(name, value) {
  const key = `lib3d ${ROOT.pathname} ${name}`;
  if (value) localStorage.setItem(key, JSON.stringify(value));
  return JSON.parse(localStorage.getItem(key));
}

async function storedFiles() {
  const files = new Map();
  await (await contents()._defaultDrive.storage).iterate((file, path) => {
    if (file.type !== "directory" && !path.startsWith(`${BACKUPS}/`)) files.set(path, file);
  });
  return files;
}

function bytesIn({ format, content }) {
  if (format !== "base64") return utf8(format === "json" ? JSON.stringify(content, null, 1) : content);
  const text = atob(content);
  return new Uint8Array(text.length).map((_, at) => text.charCodeAt(at));
}

// What JupyterLite would store for these bytes.
async function asStored(path, bytes) {
  if (isNotebook(path)) return { type: "notebook", format: "json", content: JSON.parse(textOf(bytes)) };
  const reader = new FileReader();
  await new Promise((done) => ((reader.onload = done), reader.readAsDataURL(new Blob([bytes]))));
  return { type: "file", format: "base64", content: reader.result.split(",")[1] ?? "" };
}

// A checksum of what is written in a file. Running a notebook does not change it.
function writing(file) {
  const { cells } = file.type === "notebook" && file.format === "json" ? file.content : {};
  return crc32(cells ? utf8(cells.map((cell) => [cell.source].flat().join("")).join("\0")) : bytesIn(file));
}

async function store(path, file) {
  const folders = path.split("/").slice(0, -1);
  for (const folder of folders.map((_, at) => folders.slice(0, at + 1).join("/"))) {
    await contents().get(folder).catch(() => contents().save(folder, { type: "directory", format: "json" }));
  }
  await contents().save(path, file);
}

const withEnding = (path, ending) => path.replace(/(\.[^./]*)?$/, (suffix) => ending + suffix);
const timeStamp = () => new Date().toLocaleString("sv").replace(" ", "_").replaceAll(":", "."); // 2027-01-31_09.05.00
const backUp = (path, file) => store(`${BACKUPS}/${withEnding(path, `_${timeStamp()}`)}`, file);
