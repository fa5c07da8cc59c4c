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
    this.#worker.onerror = () => (this.#reply = new Uint8Array());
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

export function noteUnsaved(isUnsaved) {
  globalThis.onbeforeunload = isUnsaved ? (event) => event.preventDefault() : null;
}
