// What the studio asks of the browser. `crates/studio/src/platform/web.rs` is its other half.

// The page and every worker share one download and one compilation.
let module;

export function compiled() {
  return (module ??= fetch(new URL("flexure_studio_bg.wasm", import.meta.url))
    .then((response) => response.arrayBuffer())
    .then(WebAssembly.compile));
}

export class Solver {
  #worker = new Worker(new URL("worker.js", import.meta.url), { type: "module" });
  #reply;

  constructor() {
    this.#worker.onmessage = ({ data }) => (this.#reply = data);
    // No reply is empty, so that says that the worker has died.
    this.#worker.onerror = this.#worker.onmessageerror = () => (this.#reply = new Uint8Array());
  }

  async send(request) {
    this.#worker.postMessage({ module: await compiled(), request }, [request.buffer]);
  }

  receive() {
    const reply = this.#reply;
    this.#reply = undefined;
    return reply;
  }

  stop() {
    this.#worker.terminate();
  }
}

export function download(name, bytes) {
  const link = Object.assign(document.createElement("a"), { download: name, href: URL.createObjectURL(new Blob([bytes])) });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

// Drafts hold whole meshes, which are too large for localStorage.
let database;

async function drafts(mode) {
  const opening = () => Object.assign(indexedDB.open("flexure"), {
    onupgradeneeded: ({ target }) => target.result.createObjectStore("drafts"),
  });
  return (await (database ??= done(opening()))).transaction("drafts", mode).objectStore("drafts");
}

function done(request) {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}

export async function keep(name, bytes) {
  const store = await drafts("readwrite");
  await done(bytes ? store.put(bytes, name) : store.delete(name));
}

export async function recall() {
  return done((await drafts("readonly")).getAll());
}

export function noteUnsaved(isUnsaved) {
  globalThis.onbeforeunload = isUnsaved ? (event) => event.preventDefault() : null;
}
