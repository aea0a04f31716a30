// Playing a lesson: committing to a prediction, the reveal, and stepping by key or clicker.
(() => {
  const dash = (window.dash_clientside = window.dash_clientside || {});
  const GLIDE_MILLISECONDS = 1100;
  const lesson = () => document.querySelector(".lesson");
  const inLesson = (selector) => lesson().querySelector(selector);
  const widget = () => dash.widgets.of(inLesson(".widget"));
  const shown = () => lesson().dataset.shown === "true";
  let glides = 0;

  // While the next step is on its way, the address is already that step's.
  let left = null;
  addEventListener("_dashprivate_pushstate", () => (left = lesson()));

  // Sliders travel to their new values, because the change is what the step is about.
  async function glide(moved, target) {
    const mine = ++glides;
    // The places on the way are no view that a reload should come back to.
    moved.gliding = true;
    const from = { ...moved.values };
    const began = performance.now();
    const still = matchMedia("(prefers-reduced-motion: reduce)").matches;
    while (!still && performance.now() - began < GLIDE_MILLISECONDS) {
      const share = (1 - Math.cos((Math.PI * (performance.now() - began)) / GLIDE_MILLISECONDS)) / 2;
      const between = Object.entries(target).map(([name, to]) => {
        const slides = typeof to === "number" && to !== from[name];
        return [name, slides ? from[name] + share * (to - from[name]) : to];
      });
      await moved.set(Object.fromEntries(between));
      await new Promise(requestAnimationFrame);
      if (mine !== glides || !moved.root.isConnected) return;
    }
    moved.gliding = false;
    moved.set(target);
  }

  // A verdict on the student's settings holds only while the widget shows those settings.
  const judged = new WeakMap();

  function age() {
    if (lesson()?.dataset.reach !== "true" || !widget()) return;
    const values = Object.entries(judged.get(lesson()) ?? widget().start);
    lesson().dataset.stale = values.some(([name, value]) => `${value}` !== `${widget().values[name]}`);
  }
  document.addEventListener("widget:moved", age);
  document.addEventListener("widget:drawn", age);

  function attempt(guess, typed = false) {
    const { lesson: name, step } = lesson().dataset;
    const values = Object.fromEntries(new URLSearchParams(widget().query()));
    dash.set_props("lessons-verdict", { children: null });
    dash.set_props("lessons-attempt", { data: { lesson: name, step: Number(step), guess, typed, values } });
  }

  function show(revealed) {
    const state = lesson().dataset;
    state.shown = revealed;
    if (left !== lesson()) dash.shell.remember({ shown: revealed ? 1 : null });
    widget().start = JSON.parse(revealed ? state.revealed : state.opening);
    judged.delete(lesson());
    glide(widget(), widget().start);
    // The button that was pressed is going out of use, and the keyboard needs somewhere to be.
    if (dash.presenter.presenting()) document.activeElement.blur();
    else if (revealed) inLesson(".lesson-next, .lesson-finish").focus({ preventScroll: true });
  }

  function reveal(guess = null) {
    if (shown()) return;
    attempt(guess);
    show(true);
  }

  dash.lessons = {
    // What was typed reveals the answer only once the server has read it as a number.
    marked(attempt) {
      if (attempt?.typed && `${attempt.step}` === lesson()?.dataset.step && !shown()) show(true);
    },
  };

  function forward() {
    if (shown()) inLesson(".lesson-next")?.click();
    else reveal();
  }

  function backward() {
    if (!shown() || lesson().dataset.reveals === "false") return inLesson(".lesson-back")?.click();
    dash.set_props("lessons-attempt", { data: null });
    dash.set_props("lessons-verdict", { children: null });
    inLesson(".chosen")?.classList.remove("chosen");
    show(false);
  }

  const actions = {
    reveal: () => reveal(),

    try() {
      judged.set(lesson(), { ...widget().values });
      attempt("");
      age();
    },

    choose(button) {
      if (!shown()) button.classList.add("chosen");
      reveal(button.textContent);
    },

    estimate() {
      const box = inLesson(".estimate input");
      if (box.value.trim()) attempt(box.value, true);
      else box.focus();
    },

    negate() {
      const box = inLesson(".estimate input");
      const unsigned = box.value.trim().replace(/^[-−–+]/, "");
      dash.set_props("lessons-guess", { value: /^\s*[-−–]/.test(box.value) ? unsigned : `−${unsigned}` });
      box.focus();
    },
  };

  document.addEventListener("click", ({ target }) => {
    const button = target.closest(".story [data-action]");
    if (button && widget()) actions[button.dataset.action](button);
  });

  // In the capturing phase, so that a clicker's Page Down never reaches a slider.
  document.addEventListener(
    "keydown",
    (event) => {
      if (!lesson() || !widget() || event.ctrlKey || event.metaKey || event.altKey) return;
      const keys = event.target.matches(".estimate input") ? { Enter: actions.estimate } : {};
      if (dash.presenter.presenting() && !document.querySelector("dialog[open]")) {
        Object.assign(keys, { PageDown: forward, PageUp: backward });
        if (!event.target.matches("input:not([type=checkbox]), [role=slider]")) {
          Object.assign(keys, { ArrowRight: forward, ArrowDown: forward });
          Object.assign(keys, { ArrowLeft: backward, ArrowUp: backward });
        }
        if (event.target === document.body) keys[" "] = forward;
      }
      if (!keys[event.key]) return;
      event.preventDefault();
      event.stopPropagation();
      keys[event.key]();
    },
    true,
  );
})();
