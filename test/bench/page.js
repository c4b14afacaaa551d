// What the benchmark does inside Kafseek's page. Times are in milliseconds.
window.bench = (() => {
  /** @type {(selector: string) => string} */
  const textOf = (selector) => document.querySelector(selector)?.textContent ?? "";

  /**
   * Gives the time at which the page first changes so that test holds.
   * @type {(test: () => boolean) => Promise<number>}
   */
  const until = (test) => new Promise((done) => {
    const observer = new MutationObserver(() => look());
    const look = () => {
      if (test()) {
        observer.disconnect();
        done(performance.now());
      }
    };
    observer.observe(document.body, { subtree: true, childList: true, characterData: true });
    look();
  });

  /** @type {Map<string, WebAssembly.Module>} */
  const programs = new Map();

  const clear = async () => {
    location.hash = "#/search";
    await until(() => textOf("#refine-count").startsWith("Filters"));
  };

  /** @type {(text: string) => void} */
  const type = (text) => {
    const box = document.querySelector("#refine");
    box.value = text;
    box.dispatchEvent(new InputEvent("input", { bubbles: true }));
  };

  return {
    clear,

    /** @type {(link: string) => Promise<{wall: number, firstHit: number, hits: number}>} */
    async search(link) {
      const began = performance.now();
      location.hash = link;
      const shown = until(() => document.querySelector("[data-hit]") !== null);
      const ended = await until(() => textOf('[role="status"]').includes("Complete"));
      return { wall: ended - began, firstHit: (await shown) - began, hits: document.querySelectorAll("[data-hit]").length };
    },

    /** @type {(link: string, count: string) => Promise<void>} */
    async load(link, count) {
      location.hash = link;
      const scrolling = setInterval(() => document.querySelector("#rows")?.scrollTo(0, 1e9), 50);
      await until(() => textOf("#refine-count") === count);
      clearInterval(scrolling);
      document.querySelector("#rows").scrollTo(0, 0);
    },

    /**
     * Types an expression, until the count is drawn. pause is the longest that a key would have waited.
     * @type {(expression: string) => Promise<{wall: number, pause: number, hits: number}>}
     */
    async refine(expression) {
      type("");
      await until(() => !textOf("#refine-count").includes(" of "));
      await new Promise((done) => setTimeout(done, 300));
      const began = performance.now();
      let tick = began, pause = 0;
      const note = () => { pause = Math.max(pause, performance.now() - tick); tick = performance.now(); };
      const ticking = setInterval(note, 1);
      type(expression);
      const ended = await until(() => /^[\d,]+ of [\d,]+ loaded rows$/.test(textOf("#refine-count")));
      note();
      clearInterval(ticking);
      return { wall: ended - began, pause, hits: parseInt(textOf("#refine-count").replace(",", ""), 10) };
    },

    /** @type {(name: string, base64: string) => Promise<void>} */
    async compile(name, base64) {
      programs.set(name, await WebAssembly.compile(Uint8Array.from(atob(base64), (c) => c.charCodeAt(0))));
    },

    /** @type {(name: string, expression: string, rows: string) => Promise<{wall: number, hits: number}>} */
    async filter(name, expression, rows) {
      const go = new Go(), log = console.log;
      go.argv = ["filter", name, expression, rows];
      let printed = "";
      console.log = (line) => { printed = line; };
      await go.run(await WebAssembly.instantiate(programs.get(name), go.importObject));
      console.log = log;
      const [hits, wall] = printed.split(" ").map(Number);
      return { wall, hits };
    },
  };
})();
