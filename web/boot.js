// Loads the browser program, and says so on the page if it cannot.
"use strict";

// The saved theme is applied before the first paint, long before the program runs.
try {
  document.documentElement.dataset.theme = localStorage.getItem("kafseek.theme") ?? "system";
} catch {
  // Storage is turned off, so the system's theme stands.
}

/**
 * @param {string} name a file beside index.html
 * @param {RequestCache} cache
 * @param {number[]} [allowed] statuses other than 2xx that are no failure
 * @returns {Promise<Response>}
 */
async function download(name, cache, allowed = []) {
  const response = await fetch(name, { cache });
  if (!response.ok && !allowed.includes(response.status)) {
    throw new Error(`${name} could not be fetched (HTTP ${response.status})`);
  }
  return response;
}

/** @returns {Promise<void>} settles when the program ends, which it never should */
async function run() {
  if (typeof WebAssembly === "undefined") throw new Error("this browser has WebAssembly turned off");
  if (typeof Go === "undefined") throw new Error("wasm_exec.js could not be fetched");
  // The build puts a hash in the program's name, so any copy of it is the right one.
  // config.json is optional, and object stores answer 403 for a file that is not there.
  const [program, config] = await Promise.all([download("app.wasm", "default"), download("config.json", "no-cache", [403, 404])]);
  const go = new Go();
  globalThis.kafseekConfig = config.ok ? await config.text() : "";
  // Streaming compilation insists on this type, which many file servers do not know.
  const typed = new Response(program.body, { headers: { "Content-Type": "application/wasm" } });
  const { instance } = await WebAssembly.instantiateStreaming(typed, go.importObject);
  await go.run(instance);
  throw new Error(globalThis.kafseekFailure ?? "the program stopped; the browser's console has the details");
}

/** @param {Error} error */
function fail(error) {
  const notice = document.createElement("div");
  notice.className = "boot";
  notice.setAttribute("role", "alert");
  notice.appendChild(document.createElement("h1")).textContent = "Kafseek could not run";
  notice.appendChild(document.createElement("p")).textContent = `Cause: ${error.message}. Reload the page to try again.`;
  document.getElementById("app").replaceChildren(notice);
}

addEventListener("DOMContentLoaded", () => run().catch(fail));
