// What translated kernels call: Python's arithmetic, its lists, and numpy's arrays.

function fail(name, message) {
  throw Object.assign(new Error(message), { name });
}

const hypot = (a, b) => Math.sqrt(a * a + b * b);
const floorDivide = (a, b) => Math.round((a - modulo(a, b)) / b);
const roundTo = (a, digits) => rint(a * 10 ** digits) / 10 ** digits;

function modulo(a, b) {
  const rest = a % b;
  return rest == 0 ? 0 * b : rest < 0 != b < 0 ? rest + b : rest; // It has the sign of b.
}

// A half goes to the even neighbour: from 2⁵² up a float has no fraction, and that is how it rounds.
const rint = (a) => (a > 0 && a < 2 ** 52 ? a + 2 ** 52 - 2 ** 52 : a < 0 ? -rint(-a) : +a);

// By squaring, as Numba does it, so that the last bit agrees.
function power(a, n, round = Number) {
  if (n < 0 || (n | 0) != n) return a ** n;
  let result = 1;
  for (; n; n >>= 1, a = round(a * a)) if (n & 1) result = round(result * a);
  return result;
}

function checked(index, length) {
  if (!Number.isInteger(+index)) fail("TypeError", "an index must be a whole number");
  if (index < -length || index >= length) fail("IndexError", "index is out of bounds");
  return index < 0 ? index + length : +index;
}

function turns(start, stop, step) {
  if (step == 0 || start % 1 || stop % 1 || step % 1) fail("ValueError", "a range needs whole numbers, and a step");
  return Math.ceil((stop - start) / step) + 0;
}

const LONGEST_LIST = 5e6; // An endless loop could otherwise take all of the tab's memory.
const tooLong = () => fail("MemoryError", `a list has grown past ${LONGEST_LIST.toLocaleString("en")} items`);
const append = (list, item) => (list.push(item) > LONGEST_LIST ? tooLong() : list);
const extend = (list, more) => (more.slice().forEach((item) => append(list, item)), list);
const pop = (list) => (list.length ? list.pop() : fail("IndexError", "pop from empty list"));
const unpack = (length, places) => length == places || fail("ValueError", `${length} values for ${places} places`);
const clamp = (end, length) => Math.min(Math.max(end < 0 ? end + length : end, 0), length) | 0;

function repeated(list, times) {
  const made = [];
  while (times-- > 0) extend(made, list);
  return made;
}

function replace(list, start, stop, items) {
  [start, stop] = [clamp(start, list.length), clamp(stop, list.length)];
  list.splice(start, stop - start, ...items);
}

// An int64 is kept as two halves.
function read64(data, at) {
  const value = data[at + 1] * 2 ** 32 + (data[at] >>> 0);
  return Number.isSafeInteger(value) ? value : fail("OverflowError", "a whole number is beyond 2⁵³");
}

function write64(data, at, value) {
  data[at] = value;
  data[at + 1] = (value | 0) === value ? value >> 31 : Math.floor(Math.trunc(value) / 2 ** 32);
}

const STORES = {
  bool: [Uint8Array, "u8"],
  int8: [Int8Array, "i8"],
  uint8: [Uint8Array, "u8"],
  int16: [Int16Array, "i16"],
  uint16: [Uint16Array, "u16"],
  int32: [Int32Array, "i32"],
  uint32: [Uint32Array, "u32"],
  int64: [Int32Array, "i32"],
  uint64: [BigUint64Array, "u64"],
  float32: [Float32Array, "f32"],
  float64: [Float64Array, "f64"],
};

// An array is [data, start, length, stride, length, stride, ...].
const shapeOf = (array) => array.filter((_, place) => place > 1 && place % 2 == 0);
const shapeOfLists = (it) => (Array.isArray(it) ? [it.length, ...shapeOfLists(it[0])] : []);
const product = (numbers) => numbers.reduce((a, b) => a * b, 1);

function packedAxes(dtype, shape) {
  return shape.flatMap((length, axis) => [length | 0, (product(shape.slice(axis + 1)) * (dtype == "int64" ? 2 : 1)) | 0]);
}

const isPacked = (dtype, array) => `${array.slice(2)}` == `${packedAxes(dtype, shapeOf(array))}`;

function asLists(dtype, [data, at, length, stride, ...rest]) {
  if (length === undefined) return dtype == "int64" ? read64(data, at) : data[at];
  return Array.from({ length }, (_, n) => asLists(dtype, [data, at + n * stride, ...rest]));
}

// With a number, with a function of each element's place, or with lists of a matching shape.
function fill(dtype, array, content) {
  if (typeof content == "number" && !/int64|bool/.test(dtype) && isPacked(dtype, array)) {
    array[0].fill(content, array[1], array[1] + product(shapeOf(array)));
    return array;
  }
  let valueAt = typeof content == "function" ? content : () => content;
  if (Array.isArray(content)) {
    const [shape, values] = [shapeOfLists(content), content.flat(Infinity)];
    if (`${shape}` != `${shapeOf(array).slice(-shape.length)}` || product(shape) != values.length) {
      if (product(shapeOf(array))) fail("ValueError", `values of shape (${shape}) do not fit the shape (${shapeOf(array)})`);
    }
    valueAt = (count) => values[count % values.length];
  }
  const convert = { bool: (value) => +(value != 0), uint64: BigInt }[dtype] ?? Number;
  const [data, start, n0, s0, n1 = 1, s1 = 0, n2 = 1, s2 = 0, n3 = 1, s3 = 0] = array;
  for (let i = 0, count = 0; i < n0; i++)
    for (let j = 0; j < n1; j++)
      for (let k = 0; k < n2; k++)
        for (let l = 0; l < n3; l++) {
          const at = start + i * s0 + j * s1 + k * s2 + l * s3;
          if (dtype == "int64") write64(data, at, valueAt(count++));
          else data[at] = convert(valueAt(count++));
        }
  return array;
}

// Fresh memory is slow to get, so a call takes its arrays from one block while that lasts.
const scratch = (globalThis.lib3dScratch ??= { block: new ArrayBuffer(2 ** 24), used: Infinity });

function allocate(Store, length) {
  const [start, bytes] = [scratch.used, 8 * Math.ceil((length * Store.BYTES_PER_ELEMENT) / 8)];
  if (start + bytes > scratch.block.byteLength) return new Store(length);
  scratch.used += bytes;
  return new Store(scratch.block, start, length);
}

function filled(dtype, shape, content) {
  shape ??= shapeOfLists(content);
  if (shape.some((length) => length < 0)) fail("ValueError", `no array has the shape (${shape})`);
  const axes = packedAxes(dtype, shape);
  const array = [allocate(STORES[dtype][0], axes[0] * axes[1]), 0, ...axes];
  return content === null ? array : fill(dtype, array, content);
}

const copy = (dtype, array) => filled(dtype, shapeOf(array), asLists(dtype, array));

function ravel(dtype, array) {
  const shape = shapeOf(array);
  const [data, at] = isPacked(dtype, array) ? array : copy(dtype, array);
  return [data, at, ...packedAxes(dtype, [product(shape)])];
}

// A form that Pyodide copies into Python: the shape, and the bytes.
function exported(dtype, array) {
  const [data, at, length, stride] = ravel(dtype, array);
  return [shapeOf(array), new Uint8Array(data.slice(at, at + length * stride).buffer)];
}

let callbacks, buffers;

function ask(number) {
  const before = buffers.map(({ data }) => data.length);
  const answer = callbacks[number]();
  // If Python's memory has had to grow meanwhile, our arrays no longer lead to it.
  if (buffers.some(({ data }, n) => data.length != before[n])) fail("MemoryError", "the arrays moved: run it again");
  return answer;
}

// What Python calls, with any callbacks and then each number and array. `dtypes` has those of the arrays.
function entry(main, dtypes) {
  return (...leaves) => {
    [callbacks, buffers] = [leaves.splice(0, leaves.length - dtypes.length), []];
    scratch.used = 0;
    try {
      const parts = leaves.flatMap((leaf, place) => {
        if (!dtypes[place]) return [leaf];
        const buffer = leaf.getBuffer(STORES[dtypes[place]][1]);
        buffers.push(buffer);
        return [buffer.data, buffer.offset | 0, ...buffer.shape.flatMap((length, axis) => [length | 0, buffer.strides[axis] | 0])];
      });
      return main(parts.length == 1 ? parts[0] : parts);
    } finally {
      scratch.used = Infinity; // A constant array, which is made between calls, has to last.
      buffers.forEach((buffer) => buffer.release());
    }
  };
}
