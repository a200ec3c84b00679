// Just enough of the zip format. Rescuing one's work must not have to wait for Python.
const bytesOf = async (source) => new Uint8Array(await source.arrayBuffer());
const utf8 = (text) => new TextEncoder().encode(text);
const textOf = (bytes) => new TextDecoder().decode(bytes);

const CRC_STEPS = Int32Array.from({ length: 256 }, (_, value) => {
  for (let bit = 0; bit < 8; bit++) value = (value >>> 1) ^ (value & 1 ? 0xedb88320 : 0);
  return value;
});

function crc32(bytes) {
  let sum = -1;
  for (let at = 0; at < bytes.length; at++) sum = CRC_STEPS[(sum ^ bytes[at]) & 255] ^ (sum >>> 8);
  return ~sum >>> 0;
}

// `files` is a list of [name, bytes]. They are stored, and not compressed.
function zipped(files, comment) {
  const words = (...values) => Uint16Array.from(values);
  const long = (value) => [value & 0xffff, value >>> 16];
  const now = new Date();
  const time = (now.getHours() << 11) | (now.getMinutes() << 5);
  const date = ((now.getFullYear() - 1980) << 9) | ((now.getMonth() + 1) << 5) | now.getDate();
  const [entries, directory] = [[], []];
  let offset = 0;
  for (const [path, bytes] of files) {
    const name = utf8(path);
    const about = [20, 0x800, 0, time, date, ...[crc32(bytes), bytes.length, bytes.length].flatMap(long), name.length, 0];
    entries.push(words(0x4b50, 0x0403, ...about), name, bytes);
    directory.push(words(0x4b50, 0x0201, 20, ...about, 0, 0, 0, 0, 0, ...long(offset)), name);
    offset += 30 + name.length + bytes.length;
  }
  const end = words(0x4b50, 0x0605, 0, 0, files.length, files.length, ...long(new Blob(directory).size), ...long(offset), comment.length);
  return new Blob([...entries, ...directory, end, comment], { type: "application/zip" });
}

// It takes compressed files too, since a computer may have unpacked the zip and packed it again.
async function unzipped(bytes, mostBytes) {
  const view = new DataView(bytes.buffer);
  const [word, long] = [(at) => view.getUint16(at, true), (at) => view.getUint32(at, true)];
  let end = bytes.length - 22;
  while (end >= 0 && long(end) !== 0x06054b50) end--;
  if (end < 0) throw new Error("it is not a whole zip");
  const files = [];
  for (let at = long(end + 16); long(at) === 0x02014b50; at += 46 + word(at + 28) + word(at + 30) + word(at + 32)) {
    const name = textOf(bytes.subarray(at + 46, at + 46 + word(at + 28))).replaceAll("\\", "/");
    if ((mostBytes -= long(at + 24)) < 0) throw new Error("it holds too much");
    const header = long(at + 42);
    const start = header + 30 + word(header + 26) + word(header + 28);
    let stream = new Blob([bytes.subarray(start, start + long(at + 20))]).stream();
    if (word(at + 10)) stream = stream.pipeThrough(new DecompressionStream("deflate-raw"));
    const content = await bytesOf(new Response(stream)).catch(() => null);
    if (!content || crc32(content) !== long(at + 16)) throw new Error(`${name} is damaged`);
    if (!name.endsWith("/")) files.push([name, content]);
  }
  return files;
}
