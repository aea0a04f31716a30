// Scale design: handles for dragging cuts, and forms that note their values in the address.
(() => {
  const dash = (window.dash_clientside = window.dash_clientside || {});
  const SMALLEST_GAP = 0.01;
  const KEY_STEPS = {
    ArrowLeft: -0.05, ArrowDown: -0.05, ArrowRight: 0.05, ArrowUp: 0.05, PageDown: -0.5, PageUp: 0.5,
    Home: -Infinity, End: Infinity,
  };
  const layers = new WeakMap();

  // The handles are ordinary elements over the plot, so they follow the pointer without waiting
  // for the server, and take the keyboard's focus as Plotly's own shapes cannot.
  class Handles {
    constructor(frame) {
      this.layer = Object.assign(document.createElement("div"), { className: "cut-handles" });
      frame.append(this.layer);
      this.layer.addEventListener("pointerdown", (event) => this.grab(event));
      this.layer.addEventListener("pointermove", (event) => this.drag(event));
      this.layer.addEventListener("lostpointercapture", () => this.release());
      this.layer.addEventListener("keydown", (event) => this.nudge(event));
    }

    // `plot` is the explorer's `View.extra`.
    drawn(plot) {
      const { t, r, b, l } = plot.margin;
      this.layer.style.inset = `${t}px ${r}px ${b}px ${l}px`;
      this.layer.style.setProperty("--reach", `${100 * (1 - plot.from)}%`);
      // A reply to an earlier move must not pull a handle back.
      const widget = dash.widgets.of(this.layer);
      if (!this.held && widget.drawn === widget.query()) this.cuts = [...plot.cuts];
      this.cuts ??= [...plot.cuts];
      this.range = plot.range;
      this.place();
    }

    // How far a cut may go: up to its neighbours, or to the ends of the axis.
    room(index) {
      const [low, high] = this.held?.range ?? this.range;
      const edge = 5 * SMALLEST_GAP;
      return [
        index > 0 ? this.cuts[index - 1] + SMALLEST_GAP : low + edge,
        index < this.cuts.length - 1 ? this.cuts[index + 1] - SMALLEST_GAP : high - edge,
      ];
    }

    place() {
      const handles = this.layer.children;
      while (handles.length > this.cuts.length) this.layer.lastChild.remove();
      while (handles.length < this.cuts.length) {
        const handle = Object.assign(document.createElement("div"), {
          className: "cut-handle",
          role: "slider",
          tabIndex: 0,
          ariaLabel: `Cut between ratings ${handles.length + 1} and ${handles.length + 2}`,
        });
        this.layer.append(handle);
      }
      const [low, high] = this.range;
      this.cuts.forEach((cut, index) => {
        const handle = handles[index];
        handle.style.left = `${(100 * (cut - low)) / (high - low)}%`;
        handle.dataset.value = cut.toFixed(2).replace("-", "−");
        [handle.ariaValueMin, handle.ariaValueMax] = this.room(index).map((end) => end.toFixed(2));
        handle.ariaValueNow = cut;
      });
    }

    move(index, wanted) {
      const [low, high] = this.room(index);
      const cut = Number(Math.min(Math.max(Number(wanted.toFixed(2)), low), high).toFixed(4));
      if (low > high || cut === this.cuts[index]) return;
      this.cuts[index] = cut;
      this.place();
      const widget = dash.widgets.of(this.layer);
      const values = { cuts: this.cuts.join(", "), pilot: "" };
      if (!this.held) return widget.set(values);
      // Writing into the text boxes costs as much as a redraw, so that waits for the release.
      Object.assign(widget.values, (this.held.values = values));
      widget.refresh();
    }

    release() {
      if (this.held?.values) dash.widgets.of(this.layer).set(this.held.values);
      this.held = null;
    }

    valueAt({ clientX }, [low, high]) {
      const { left, width } = this.layer.getBoundingClientRect();
      return low + ((high - low) * (clientX - left)) / width;
    }

    grab(event) {
      if (event.button) return;
      // Handles overlap on a narrow screen, so the nearest one is taken, not the topmost.
      const value = this.valueAt(event, this.range);
      const distances = this.cuts.map((cut) => Math.abs(cut - value));
      const index = distances.indexOf(Math.min(...distances));
      this.held = { index, range: this.range, offset: this.cuts[index] - value };
      this.layer.setPointerCapture(event.pointerId);
      this.layer.children[index].focus({ preventScroll: true });
      event.preventDefault();
    }

    drag(event) {
      if (!this.held) return;
      const { index, range, offset } = this.held;
      this.move(index, this.valueAt(event, range) + offset);
    }

    nudge(event) {
      const step = KEY_STEPS[event.key];
      if (!step || event.altKey || event.ctrlKey || event.metaKey) return;
      const index = [...this.layer.children].indexOf(event.target);
      this.move(index, this.cuts[index] + (event.shiftKey ? step / 5 : step));
      // The arrow keys also turn the pages of a lesson.
      event.stopPropagation();
      event.preventDefault();
    }
  }

  document.addEventListener("widget:drawn", ({ target, detail }) => {
    if (detail.key !== "scale-cuts") return;
    const frame = target.querySelector(".graph");
    if (!layers.has(frame)) layers.set(frame, new Handles(frame));
    layers.get(frame).drawn(detail.extra);
  });

  // Two lists of options follow other controls: the planner's part-worths and the market's products.
  const offered = new WeakMap();
  document.addEventListener("widget:drawn", ({ target, detail: { key, extra } }) => {
    const name = { "scale-respondents": "part_worth", market: "product" }[key];
    const [data, control] = [extra.part_worths ?? extra.products, dash.widgets.of(target).controls[name]];
    if (!control || offered.get(target) === JSON.stringify(data)) return;
    offered.set(target, JSON.stringify(data));
    dash.set_props(control.id, { data });
  });

  const fields = () => dash.callback_context.inputs_list.flat();

  dash.design = {
    rememberStudy() {
      const text = (value) => (typeof value === "boolean" ? Number(value) : value);
      dash.shell.remember(Object.fromEntries(fields().map(({ id, value }) => [id.name, text(value)])));
    },

    rememberColumns() {
      const choices = Object.fromEntries(fields().map(({ id, value }) => [id.conjoint, value ?? null]));
      if (fields().length) dash.shell.remember({ choices: JSON.stringify(choices) });
    },
  };
})();
