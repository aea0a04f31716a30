// What every page does when the server is away: say so, wait for it, and send the request again.
// Dash has no hook for a failed request, and leaves its link or button dead, so `fetch` is wrapped.
(() => {
  const HEALTH = new URL("../healthz", document.currentScript.src);
  const PAUSE_MILLISECONDS = 1000;
  const SILENCE_MILLISECONDS = 5000;
  // A request that fails while the server is there may be what brings the server down.
  const MOST_TRIES = 5;
  const AWAY = "The server does not answer. Keep this page open: it carries on when the server is back.";
  const FAILED = "A request keeps failing, although the server is there. ";

  const send = window.fetch.bind(window);
  const pause = (milliseconds) => new Promise((resume) => setTimeout(resume, milliseconds));
  // No reply at all, or a proxy's word that it got none.
  const unanswered = (status) => [0, 502, 503, 504].includes(status);

  const banner = Object.assign(document.createElement("div"), { className: "connection", role: "alert" });

  function say(...words) {
    banner.replaceChildren(...words);
    // An open dialog would cover it.
    (document.querySelector("dialog[open]") ?? document.body)?.append(banner);
  }

  function giveUp() {
    const onclick = () => location.reload();
    const properties = { className: "button", textContent: "Reload the page", onclick };
    say(FAILED, Object.assign(document.createElement("button"), properties));
  }

  async function isThere() {
    const options = { cache: "no-store", signal: AbortSignal.timeout(2 * SILENCE_MILLISECONDS) };
    return send(HEALTH, options).then(({ status }) => !unanswered(status), () => false);
  }

  let away = false;
  let watch = null;

  // Resolves when the server answers. All who wait share one watch.
  function whenThere() {
    watch ??= (async () => {
      while (!(await isThere())) {
        if (!away) say(AWAY);
        away = true;
        // At random, so that a class does not come back in the same instant.
        await pause(PAUSE_MILLISECONDS * (0.5 + Math.random()));
      }
      if (away) banner.remove();
      away = false;
      watch = null;
    })();
    return watch;
  }

  // Repeats `attempt`, which resolves to something with an HTTP `status`, until it is answered.
  async function persist(attempt) {
    for (let tries = 1; ; tries++) {
      if (away) await watch;
      // A cut network can also be silent. A slow request is left to run.
      const silence = setTimeout(whenThere, SILENCE_MILLISECONDS);
      const reply = await attempt().finally(() => clearTimeout(silence));
      if (!unanswered(reply.status) || tries === MOST_TRIES) return reply;
      await pause(PAUSE_MILLISECONDS * (tries - 1));
      await whenThere();
    }
  }

  // Ticks of a `dcc.Interval` would pile up, and the next one does as well.
  const isTick = (body) => typeof body === "string" && /"changedPropIds":\["[^"]*\.n_intervals"\]/.test(body);

  window.fetch = async (resource, options) => {
    if (away && isTick(options?.body)) return new Response(null, { status: 204 });
    const reply = await persist(async () => {
      try {
        const answer = await send(resource, options);
        // The connection can break halfway through a reply.
        await answer.clone().arrayBuffer();
        return answer;
      } catch {
        options?.signal?.throwIfAborted();
        return Response.error();
      }
    });
    if (!unanswered(reply.status)) return reply;
    giveUp();
    // Dash ends a button's spinner after a refusal, but not after a network error.
    return new Response(null, { status: 503 });
  };

  // Graphs and grids fetch their scripts when first shown, and never ask twice. So the failure is
  // kept from them. If nobody waits for the script, or no longer, the page must start again.
  const copies = new WeakSet();
  async function loadAgain(event) {
    const script = event.target;
    if (!(script instanceof HTMLScriptElement) || copies.has(script) || !script.getAttribute("src")) return;
    event.stopPropagation();
    const { src } = script;
    const load = (resolve) => {
      const copy = Object.assign(document.createElement("script"), { src });
      copy.onload = () => resolve({ status: 200 });
      copy.onerror = () => resolve({ status: 0 });
      copies.add(copy);
      document.head.append(copy);
    };
    const { status } = await persist(() => new Promise(load));
    if (unanswered(status)) giveUp();
    else if (script.onload && script.src === src) script.dispatchEvent(new Event("load"));
    else location.reload();
  }
  addEventListener("error", loadAgain, true);

  // A link that Dash leaves to the browser, such as a download, would swap the page for an error.
  addEventListener("click", (event) => {
    const link = event.target.closest?.("a[href]:not([target], [download], [href^='#'])");
    const modified = event.ctrlKey || event.metaKey || event.shiftKey || event.altKey;
    if (link?.origin !== location.origin || modified || event.defaultPrevented) return;
    event.preventDefault();
    whenThere().then(() => location.assign(link.href));
  });

  (window.dash_clientside ??= {}).connection = { persist };
})();
