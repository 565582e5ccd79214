// Loads definitions and calls them. A request is one line of JavaScript, and a reply one of JSON.
const { createRequire } = require("node:module");
const { createInterface } = require("node:readline");
const { runInThisContext } = require("node:vm");

const send = process.stdout.write.bind(process.stdout);
const missing = new Set();
let names, watch, events, steps, seen, printed, seed;

function plain(value, most = 2e6, depth = 0) {
  if (typeof value === "number") return Number.isFinite(value) ? value : { $shape: [], values: `${value}` };
  if (value === undefined || value === null) return null;
  if (typeof value === "string" || typeof value === "boolean") return value;
  if (typeof value !== "object" || depth > 5 || value.length > most || value === globalThis) return { $opaque: true };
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
      try { return theirs(name); } catch (error) { return absent(name, error); }
    };
    const exports = {};
    Object.assign(globalThis, { require, exports, module: { exports }, window: globalThis });
    names = request.names;
    for (const { text, file } of request.pieces) {
      try { runInThisContext(text, file); } catch (error) { process.stderr.write(`${error}\n`); }
    }
    return {};
  },

  async call(request) {
    [watch, steps, seen, printed, seed] = [request, [], [], "", 1];
    Object.assign(globalThis, request.globals);
    const reply = {};
    try {
      const named = runInThisContext(request.name);
      let self, value;
      if (request.method) {
        self = request.self ? Object.assign(Object.create(named.prototype), request.self) : new named(...request.built);
        if (request.method !== "__init__") value = await self[request.method](...request.args);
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

(async () => {
  for await (const line of createInterface({ input: process.stdin })) {
    const request = runInThisContext(`(${line})`);
    events = [];
    const result = { ...(await answer[request.call](request)), missing: [...missing] };
    send(`${JSON.stringify({ id: request.id, result, events })}\n`);
  }
})();
