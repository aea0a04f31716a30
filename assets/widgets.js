// Live widgets. The server computes every view; this asks for them and puts them on the page.
(() => {
  const dash = (window.dash_clientside = window.dash_clientside || {});
  const byElement = new WeakMap();
  const bySettings = new WeakMap();
  const nextFrame = () => new Promise(requestAnimationFrame);
  const asText = (value) => String(typeof value === "boolean" ? Number(value) : (value ?? ""));
  const painted = new WeakMap();
  const POINTS = { x: 0, y: 0, textposition: 0, hovertext: 0, customdata: 0 };
  const AT_ONCE = { mode: "immediate", transition: { duration: 0 }, frame: { duration: 0, redraw: false } };

  // After a link is followed the old page lingers, and must not write into the new address.
  let leaving = false;
  for (const name of ["_dashprivate_pushstate", "popstate"]) addEventListener(name, () => (leaving = true));
  for (const name of ["pointerdown", "keydown"]) addEventListener(name, () => (leaving = false), true);

  // The links above the curves change which widgets show, and keep every slider where it is.
  let carried = null;
  addEventListener("click", ({ target }) => {
    carried = null;
    if (!target.closest(".widget-ways a")) return;
    dash.widgets.all().forEach((widget) => widget.remember());
    carried = [...new URLSearchParams(location.search)].filter(([name]) => name !== "only");
  }, true);
  addEventListener("_dashprivate_pushstate", () => carried && dash.shell.remember(Object.fromEntries(carried)));

  let turn = Promise.resolve();

  // A slider is read from its thumb, because a Dash callback would slow each redraw.
  let grasped = null;
  for (const name of ["pointerdown", "keydown"]) {
    addEventListener(name, ({ target }) => (grasped = target.closest?.("[data-part]")), true);
  }
  const drags = new MutationObserver((changes) => {
    const thumb = changes.findLast(({ target }) => grasped?.contains(target))?.target;
    const widget = dash.widgets.of(thumb);
    if (!widget || !thumb.matches(".mantine-Slider-thumb")) return;
    widget.values[grasped.dataset.part] = Number(thumb.ariaValueNow);
    widget.refresh();
  });

  const sizes = new ResizeObserver((changes) => {
    for (const { target: plot, contentRect: box } of changes) {
      const { width, height } = plot.querySelector(".main-svg").getBoundingClientRect();
      if (!plot.isConnected) sizes.unobserve(plot);
      else if (box.width && Math.hypot(box.width - width, box.height - height) > 1) Plotly.Plots.resize(plot);
    }
  });

  // Dash fetches Plotly for the first `dcc.Graph`, and a widget has none. This is the same file.
  const PLOTLY = new URL("../_dash-component-suites/plotly/package_data/plotly.min.js", document.currentScript.src);
  async function loadPlotly() {
    if (![...document.scripts].some(({ src }) => src === PLOTLY.href)) {
      await new Promise((onload) => document.head.append(Object.assign(element("script"), { src: PLOTLY, onload })));
    }
    while (!window.Plotly) await nextFrame();
  }

  function element(tag, text) {
    return Object.assign(document.createElement(tag), { textContent: text });
  }

  function download(address, name) {
    Object.assign(document.createElement("a"), { href: address, download: name }).click();
  }

  // All of a figure except its points, or null if moving the points could change anything else.
  function outline({ data, layout }) {
    const axes = data.flatMap(({ xaxis = "x", yaxis = "y" }) => [xaxis, yaxis]);
    const fixed = axes.every((axis) => layout[axis.replace(/^./, "$&axis")]?.range);
    if (!fixed || data.some(({ type = "scatter" }) => !["scatter", "bar"].includes(type))) return null;
    // Plotly drops an empty label, and only a full redraw brings it back.
    const labelled = ({ text }) => Array.isArray(text) && text.map(Boolean);
    const bare = (trace) => ({ ...trace, ...POINTS, text: labelled(trace), marker: { ...trace.marker, size: 0 } });
    return JSON.stringify([layout, data.map(bare)]);
  }

  // Moving the points alone is quicker than a redraw with axes and legend.
  function paint(plot, { data, layout }, config) {
    if (dash.presenter.presenting()) dash.presenter.enlarge({ data, layout });
    const before = painted.get(plot);
    const now = { outline: outline({ data, layout }), points: JSON.stringify(data) };
    painted.set(plot, now);
    if (!now.outline || now.outline !== before?.outline) {
      return Plotly.react(plot, data, { ...layout, autosize: true }, config);
    }
    if (now.points !== before.points) return Plotly.animate(plot, { data }, AT_ONCE);
  }

  class Widget {
    constructor(settings) {
      Object.assign(this, settings);
      this.values = { ...settings.values };
      this.drawn = this.query();
      this.controls = {};
      this.ready = this.mount();
    }

    async mount() {
      const plotly = loadPlotly();
      // Dash runs a callback before React has put the new elements on the page.
      do await nextFrame();
      while (!(this.root = document.querySelector(`[data-token="${this.token}"]`)));
      byElement.set(this.root, this);
      drags.observe(this.root, { subtree: true, attributeFilter: ["aria-valuenow"] });
      leaving = false;
      for (const box of this.root.querySelectorAll("[data-mathml]")) {
        box.innerHTML = box.dataset.mathml;
      }
      this.showValues();
      const { figures, words } = JSON.parse(this.frame);
      this.say(words);
      // Widgets take turns, so that the first is on the screen before the next is begun.
      turn = turn.catch(() => {}).then(async () => {
        // Plotly measures its labels once, so their font must be there.
        await Promise.allSettled([plotly, document.fonts.load("1em Inter")]);
        if (!this.root.isConnected) return;
        await this.paint(figures);
        this.plots().forEach((plot) => sizes.observe(plot));
        this.say(words);
        await nextFrame();
        await new Promise((resume) => setTimeout(resume));
      });
      await turn;
    }

    query() {
      const pairs = Object.entries(this.values).map(([name, value]) => [name, asText(value)]);
      return new URLSearchParams(pairs).toString();
    }

    plots() {
      return [...this.root.querySelectorAll(".widget-canvas")];
    }

    paint(figures) {
      return Promise.all(this.plots().map((plot, index) => paint(plot, figures[index], this.config)));
    }

    // Put values into the controls, and draw them.
    set(values) {
      grasped = null;
      Object.assign(this.values, values);
      for (const [name, value] of Object.entries(values)) {
        const control = this.controls[name];
        if (control) dash.set_props(control.id, { [control.property]: value });
      }
      return this.refresh();
    }

    // One request is in flight at a time, and the last is always for the latest values.
    async refresh() {
      await this.ready;
      this.showValues();
      this.root.dispatchEvent(new CustomEvent("widget:moved", { bubbles: true }));
      if (this.busy) return;
      this.busy = true;
      try {
        while (this.drawn !== this.query() && this.root.isConnected) await this.draw(this.query());
      } finally {
        this.busy = false;
      }
      // Browsers limit how often the address may change.
      clearTimeout(this.noting);
      this.noting = setTimeout(() => this.root.isConnected && !leaving && !this.gliding && this.remember(), 150);
    }

    async ask(what, query) {
      const reply = await fetch(`${this.route}/${what}?${query}`);
      return reply.ok ? reply.json() : { refusal: "This view could not be computed. Reload the page." };
    }

    async draw(query) {
      const { figures, words, refusal } = await this.ask("view", query);
      this.drawn = query;
      if (refusal) return this.refuse(refusal);
      if (!this.root.isConnected) return;
      this.holdSentence();
      const painting = this.paint(figures);
      if (query === this.query() && Object.keys(words.corrected).length) {
        this.set(words.corrected);
        this.drawn = this.query();
      }
      this.say(words);
      await painting;
    }

    redraw() {
      this.drawn = null;
      return this.refresh();
    }

    // A sentence that shrank would pull the sliders under it away from the pointer.
    holdSentence() {
      const sentence = this.root.querySelector(".widget-sentence");
      sentence.style.minHeight = this.root.matches(":active") ? `${sentence.offsetHeight}px` : "";
    }

    say(words) {
      const sentence = this.root.querySelector(".widget-sentence");
      sentence.textContent = words.sentence;
      sentence.classList.remove("refusal");
      const facts = words.facts.map(([label, text]) => {
        const fact = element("div", "");
        fact.append(element("dt", label), element("dd", text));
        return fact;
      });
      this.root.querySelector(".widget-facts").replaceChildren(...facts);
      for (const part of this.root.querySelectorAll("[data-part]")) {
        part.toggleAttribute("hidden", words.hidden.includes(part.dataset.part));
      }
      const detail = { key: this.key, values: this.values, extra: words.extra };
      this.root.dispatchEvent(new CustomEvent("widget:drawn", { bubbles: true, detail }));
    }

    refuse(message) {
      const sentence = this.root.querySelector(".widget-sentence");
      sentence.textContent = message;
      sentence.classList.add("refusal");
    }

    showValues() {
      for (const readout of this.root.querySelectorAll(".readout")) {
        const value = this.values[readout.closest("[data-part]").dataset.part];
        const text = value.toFixed(readout.dataset.decimals).replace("-", "−");
        const shown = text + (readout.dataset.unit ?? "");
        if (readout.textContent !== shown) readout.textContent = shown;
      }
    }

    remember() {
      const changes = Object.entries(this.values).map(([name, value]) => {
        const text = asText(value);
        return [this.prefix + name, text === asText(this.start[name]) ? null : text];
      });
      dash.shell.remember(Object.fromEntries(changes));
      this.root.dispatchEvent(new CustomEvent("widget:noted", { bubbles: true }));
    }
  }

  async function copyText(text) {
    if (navigator.clipboard) return navigator.clipboard.writeText(text);
    // Browsers offer the clipboard only over HTTPS or on this machine, and a classroom is neither.
    const box = document.body.appendChild(element("textarea", text));
    box.select();
    document.execCommand("copy");
    box.remove();
  }

  // A picture on a slide must still say what it shows.
  async function captioned(address, lines, scale) {
    const image = Object.assign(new Image(), { src: address });
    await image.decode();
    const step = 16 * scale;
    const size = { width: image.width, height: image.height + step * (lines.length + 0.75) };
    const pen = Object.assign(document.createElement("canvas"), size).getContext("2d");
    pen.fillStyle = "#fff";
    pen.fillRect(0, 0, size.width, size.height);
    pen.drawImage(image, 0, 0);
    Object.assign(pen, { fillStyle: "#495057", font: `${11 * scale}px Inter` });
    lines.forEach((line, row) => pen.fillText(line, step, image.height + step * (row + 1), size.width - 2 * step));
    return pen.canvas.toDataURL();
  }

  const actions = {
    reset: (widget) => widget.set(widget.start),

    async preset(widget, button) {
      const { values, refusal } = await widget.ask(`presets/${button.value}`, widget.query());
      if (refusal) widget.refuse(refusal);
      else widget.set(values);
    },

    async copy(widget, button) {
      widget.remember();
      await copyText(window.location.href);
      button.lastChild.textContent = "Copied";
      setTimeout(() => (button.lastChild.textContent = "Copy link"), 1500);
    },

    async picture(widget) {
      const { lines, refusal } = await widget.ask("caption", widget.query());
      if (refusal) return widget.refuse(refusal);
      for (const { data, layout, clientWidth, clientHeight } of widget.plots()) {
        const figure = { data, layout: { ...layout, paper_bgcolor: "#fff" } };
        const size = { width: Math.max(clientWidth, 720), height: clientHeight, scale: 2 };
        const image = await Plotly.toImage(figure, { format: "png", ...size });
        download(await captioned(image, lines, size.scale), `${widget.key}.png`);
      }
    },

    async table(widget) {
      if (widget.root.querySelector(".refusal")) return;
      const reply = await fetch(`${widget.route}/table.csv?${widget.query()}`);
      if (reply.ok) download(URL.createObjectURL(await reply.blob()), `${widget.key}.csv`);
    },
  };

  dash.widgets = {
    // The widget in which an element stands.
    of: (inside) => byElement.get(inside?.closest(".widget")),
    all: () => [...document.querySelectorAll(".widget")].map(dash.widgets.of).filter(Boolean),

    moved(settings) {
      if (!settings) return dash.no_update;
      const fresh = !bySettings.has(settings);
      if (fresh) bySettings.set(settings, new Widget(settings));
      const widget = bySettings.get(settings);
      const { inputs_list: inputs, states_list: sliders } = dash.callback_context;
      for (const control of [...inputs.slice(1), ...sliders].flat()) {
        const name = control.id.slid ?? control.id[control.property];
        widget.controls[name] = control;
        widget.values[name] = control.value;
      }
      widget.refresh();
      return dash.no_update;
    },
  };

  document.addEventListener("click", ({ target }) => {
    const button = target.closest("[data-action]");
    const widget = dash.widgets.of(button);
    if (widget) actions[button.dataset.action]?.(widget, button);
  });
})();
