// Loads definitions and calls them. A request is one line of JavaScript, and a reply one of JSON.
const { createRequire } = require("node:module");
const { createInterface } = require("node:readline");
const { runInThisContext } = require("node:vm");

const send = process.stdout.write.bind(process.stdout);
// What a page's <script> makes global is taken from the same library's package.
const OF_PAGES = { math: "mathjs", numeric: "numeric", tf: "@tensorflow/tfjs", _: "lodash" };
const missing = new Set();
const packages = new Set();
let names, watch, events, steps, seen, printed, seed;

const isOfALibrary = (value) => Boolean(value?.arraySync ?? value?.to2DArray ?? value?.toArray);
const size = (value, depth = 0) => (Array.isArray(value) && depth < 5
  ? value.length * Math.max(size(value[0], depth + 1), size(value.at(-1), depth + 1))
  : (ArrayBuffer.isView(value) && value.length) || 1);

// An object travels as plain numbers. Its arrays are made again as its class last left them.
const remembered = new Map();
function revived(kind, state) {
  const pairs = Object.entries(state).map(([key, part]) => {
    const like = remembered.get(kind)?.[key];
    if (typeof like === "function") return [key, like];
    if (part === null || !isOfALibrary(like)) return [key, part];
    if (like.arraySync) return [key, [...packages].find((one) => one.Tensor && like instanceof one.Tensor).tensor(part)];
    return [key, like.create?.(part) ?? new like.constructor(part)];
  });
  return Object.assign(Object.create(kind.prototype), Object.fromEntries(pairs));
}

function plain(value, most = 2e6, depth = 0) {
  if (typeof value === "number") return Number.isFinite(value) ? value : { $shape: [], values: `${value}` };
  if (value === undefined || value === null) return null;
  // `toFixed` gives a number as a text.
  if (typeof value === "string" && /^-?\d+\.\d+$/.test(value)) return Number(value);
  if (typeof value === "string" || typeof value === "boolean") return value.slice?.(0, 500) ?? value;
  if (typeof value !== "object" || depth > 5 || value === globalThis || packages.has(value)) return { $opaque: true };
  if (size(value) > most) return { $large: true };
  if (value.arraySync) {
    const values = [value.transpose().arraySync()].flat(Infinity).join(" ");
    return { $shape: value.shape, values, dtype: "float32" };
  }
  if (isOfALibrary(value)) return plain((value.to2DArray ?? value.toArray).call(value), most, depth);
  const inner = (part) => plain(part, most, depth + 1);
  if (Array.isArray(value) || ArrayBuffer.isView(value)) return Array.from(value, inner);
  return Object.fromEntries(Object.entries(value).map(([key, part]) => [key, inner(part)]));
}

function variables(wanted, read, most) {
  const found = {};
  for (const name of wanted) {
    try {
      found[name] = plain(read(name === "self" ? "this" : name), most);
    } catch {
      // It is not in scope here.
    }
  }
  return found;
}

globalThis.$probe = (kind, id, read) => {
  const step = steps[id] ?? 0;
  const cut = kind === "pass" && step >= watch.cuts[id - 1];
  if (kind === "pass") steps[id] = step + !cut;
  else if (kind !== "close") [steps[id], seen[id]] = [0, (seen[id] ?? 0) + 1];
  const due = read && kind !== "close" ? watch.recording && (cut || watch.due.includes(step)) : true;
  if (due && seen[id] <= watch.runs) {
    const wanted = read && (watch.recording || id === watch.reads);
    events.push([kind, id, step, wanted ? variables(names[id - 1], read, 5000) : {}]);
  }
  return cut;
};

globalThis.$note = (loop, id, value) => {
  if (watch.recording && typeof value === "number" && (seen[id] = (seen[id] ?? 0) + 1) <= 6) {
    events.push(["note", id, steps[loop], plain(value)]);
  }
  return value;
};

// A package that is not installed matters only if it is used.
function absent(name, error) {
  const own = name.startsWith(".");
  if (!own) missing.add(name);
  const reason = own ? `${name} could not be loaded: ${error.message.split("\n")[0]}` : `${name} is not installed`;
  return standIn(() => { throw Object.assign(new Error(reason), { lacks: true }); });
}

function standIn(called) {
  const get = (_, key) => (key === Symbol.toPrimitive ? () => NaN : key === "then" ? undefined : proxy);
  const use = () => called() ?? proxy;
  const proxy = new Proxy(function () {}, { get, set: () => true, apply: use, construct: use });
  return proxy;
}

const answer = {
  load(request) {
    const theirs = createRequire(request.path);
    const require = (name) => {
      try {
        const loaded = theirs(name);
        // These have been renamed or removed.
        if (name === "mathjs") loaded.eval ??= loaded.evaluate;
        if (loaded.Tensor) loaded.Tensor.prototype.get ??= function (...at) { return this.bufferSync().get(...at); };
        return packages.add(loaded) && loaded;
      } catch (error) {
        return absent(name, error);
      }
    };
    const exports = {};
    for (const name of Object.keys(globalThis)) if (!ours.has(name)) delete globalThis[name];
    seed = 1;
    Object.assign(globalThis, { require, exports, module: { exports }, window: globalThis });
    for (const [name, from] of Object.entries(OF_PAGES)) {
      const set = (value) => Object.defineProperty(globalThis, name, { value, writable: true, enumerable: true })[name];
      Object.defineProperty(globalThis, name, { get: () => set(require(from)), set, configurable: true });
    }
    names = request.names;
    for (const { text, file } of request.pieces) {
      try { runInThisContext(text, file); } catch (error) { process.stderr.write(`${error}\n`); }
    }
    return {};
  },

  async call(request) {
    [watch, steps, seen, printed] = [request, [], [], ""];
    for (const [name, value] of Object.entries(request.globals)) {
      // An object keeps the functions that were loaded into it.
      const held = Object.entries(globalThis[name] ?? {}).filter(([, part]) => typeof part === "function");
      globalThis[name] = value?.constructor === Object ? { ...value, ...Object.fromEntries(held) } : value;
    }
    const reply = {};
    try {
      if (request.statement) {
        const { text, file } = request.statement;
        // Alone, `{a, b} = c` would begin a block.
        await runInThisContext(text.replace(/^(\s*)(\{[^]*)/, "$1($2)"), file);
        return { printed };
      }
      seed = 1;
      const named = runInThisContext(request.name);
      let self, value;
      if (request.method) {
        self = request.self ? revived(named, request.self) : new named(...request.built);
        Object.assign(self, request.attributes);
        if (request.method !== "__init__") value = await self[request.method](...request.args);
        remembered.set(named, { ...remembered.get(named), ...self });
      } else {
        value = await runInThisContext(`(...$) => ${request.name}(...$)`)(...request.args);
      }
      const { method, each, batches } = request.then ?? { batches: [] };
      const followed = batches.map((rows) => (each ? rows.map((row) => self[method](row)) : self[method](rows)));
      const { args, built } = request;
      for (const [key, part] of Object.entries({ value: value === self ? null : value, self, args, built, followed })) {
        reply[key] = plain(part);
      }
      reply.globals = variables(request.shared, runInThisContext);
    } catch (error) {
      const frames = [...`${error?.stack}`.matchAll(/linreg:(\d+):(\d+)/g)].reverse();
      const lacks = /is not defined$/.test(error?.message) || error?.lacks || "syscall" in Object(error);
      reply.error = { message: `${error}`, lacks, stack: frames.map(([, file, line]) => [`linreg:${file}`, +line]) };
    }
    return { ...reply, printed };
  },
};

Math.random = () => (seed = (seed * 48271 + 1234567) % 2147483647) / 2147483647;
process.stdout.write = () => true;
for (const name of ["document", "alert", "Chart", "Plotly", "tfvis"]) globalThis[name] = standIn(() => {});
for (const key of Object.keys(console)) {
  console[key] = (...parts) => { printed = typeof parts[0] === "string" ? parts[0].slice(0, 500) : printed; };
}
process.on("uncaughtException", () => {});  // from a timer, long after its call
const ours = new Set(Object.keys(globalThis));

(async () => {
  for await (const line of createInterface({ input: process.stdin })) {
    events = [];
    let result;
    try {
      const request = runInThisContext(`(${line})`);
      result = await answer[request.call](request);
    } catch (error) {
      // The arguments could not be made.
      result = { error: { message: `${error}`, lacks: true } };
    }
    send(`${JSON.stringify({ id: parseInt(line.slice("{id:".length)), result: { ...result, missing: [...missing] }, events })}\n`);
  }
})();
