// A button that starts or changes an analysis acts once, and on all that was entered before it.
// Fields, grids and the callbacks that follow them each take a moment to pass a value on, so the
// click is held back until they have, and then repeated.
(function () {
  const BUTTONS = "button.submits, #analysis-body button.button[id]";
  // Dash marks the page while any callback is under way, and `.held` is a result being refitted.
  const BUSY = "._dash-loading-callback, .held";
  // No field's `debounce` may be longer than this.
  const TYPING_MILLISECONDS = 550;
  const STEP_MILLISECONDS = 25;

  let edited = -Infinity;
  let waiting = null;
  const pause = () => new Promise((resolve) => setTimeout(resolve, STEP_MILLISECONDS));

  // Twice in a row, because one callback's end can start the next.
  async function settled() {
    for (let calm = 0; calm < 2; ) {
      await pause();
      const busy = performance.now() - edited < TYPING_MILLISECONDS || document.querySelector(BUSY);
      calm = busy ? 0 : calm + 1;
    }
  }

  async function hold(event) {
    const button = event.target.closest?.(BUTTONS);
    if (!button || !event.isTrusted) return;
    event.stopPropagation();
    if (event.detail > 1 || waiting === button.id) return;
    waiting = button.id;
    button.focus();
    button.setAttribute("aria-busy", "true");
    await settled();
    // By now it may have been drawn anew, or disabled, or another button may have been chosen.
    if (waiting === button.id) document.getElementById(button.id)?.click();
    await settled();
    button.removeAttribute("aria-busy");
    if (waiting === button.id) waiting = null;
  }

  document.addEventListener("input", () => (edited = performance.now()), true);
  document.addEventListener("click", hold, true);
  // A field that lost its focus now could move the button from under the pointer.
  document.addEventListener("mousedown", (event) => event.target.closest?.(BUTTONS) && event.preventDefault());
})();
