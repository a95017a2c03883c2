// Keeps the open page up to date. `shown` is the version of the report that came with it.
function follow(shown) {
  const BLOCKS = "h2, h3, h4, h5, p, li:not(:has(li)), pre, figcaption, tr, .equation";
  // Outside the body and its styles, which each new report replaces.
  const host = document.documentElement.appendChild(document.createElement("aside"));
  const panel = host.attachShadow({ mode: "open" });
  panel.innerHTML = `<style>
    div {
      position: fixed; right: 0.6rem; bottom: 0.6rem; z-index: 9; max-height: 60vh; overflow: auto;
      max-width: min(46rem, 100vw - 1.2rem); border-radius: 0.3rem; box-shadow: 0 0 0.5rem #0006;
      color: #1b1b1b; background: #fff; font: 0.9rem/1.4 system-ui, sans-serif;
    }
    div > * { padding: 0.4rem 0.8rem; }
    div > :empty { display: none; }
    p, pre { margin: 0; }
    pre { white-space: pre-wrap; overflow-wrap: anywhere; }
    summary { cursor: pointer; }
    #status { background: #fff3c4; }
    #error { border-left: 0.3rem solid #b00020; background: #fdecee; }
    @media print { div { display: none; } }
  </style><div lang="en"><p id="status" role="status"></p><pre id="error" role="alert"></pre>
  <details open hidden><summary>Notices</summary><pre id="notices"></pre></details></div>`;

  function say(id, text) {
    const place = panel.getElementById(id);
    // Writing the same text again would drop the reader's selection.
    if (place.textContent !== text) place.textContent = text;
  }

  // Blocks by their words, which outlast renumbering. Words that occur twice mark no place.
  function landmarks(within) {
    const found = new Map();
    for (const block of within.querySelectorAll(BLOCKS)) {
      const words = block.textContent.replace(/\d/g, "");
      found.set(words, found.has(words) ? null : block);
    }
    return found;
  }

  // Returns a function that scrolls the new page's blocks to where this page's are.
  function rememberPlace(selector, scroller) {
    const within = document.querySelector(selector);
    if (!within) return () => {};
    const scrolled = scroller().scrollTop;
    const ahead = [...landmarks(within)]
      .map(([words, block]) => [words, block?.getBoundingClientRect()])
      .filter(([, box]) => box?.bottom > 0);
    return () => {
      const replaced = document.querySelector(selector);
      if (!replaced) return;
      scroller().scrollTop = scrolled;
      const now = landmarks(replaced);
      const [words, box] = ahead.find(([words, box]) => now.get(words) && box.top < innerHeight) ?? [];
      if (box && scrolled) scroller().scrollTop += now.get(words).getBoundingClientRect().top - box.top;
    };
  }

  async function showReport() {
    const text = await (await fetch(".")).text();
    const page = new DOMParser().parseFromString(text, "text/html");
    const places = [
      rememberPlace("main", () => document.scrollingElement),
      rememberPlace(".contents", () => document.querySelector(".contents")),
    ];
    // A head that stays does not load its font again.
    if (page.head.innerHTML !== document.head.innerHTML) document.head.replaceWith(page.head);
    document.documentElement.lang = page.documentElement.lang;
    document.body.replaceWith(page.body);
    for (const restore of places) restore();
  }

  async function update() {
    try {
      const state = await (await fetch(`state?${shown}`)).json();
      if (state.version !== shown) await showReport();
      shown = state.version;
      const failed = shown ? "The build failed; this is the last good report." : "The build failed.";
      say("status", state.building ? "Building…" : state.error ? failed : "");
      say("error", state.error);
      say("notices", state.notices.join("\n"));
      panel.querySelector("details").hidden = !state.notices.length;
    } catch {
      say("status", "laprak has stopped, so this page no longer follows your changes.");
      return setTimeout(update, 300);
    }
    setTimeout(update);
  }
  update();
}
