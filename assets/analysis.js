window.dash_clientside = window.dash_clientside || {};
window.dash_clientside.analysis = {
  // Dash marks an element whose callback is under way.
  tick(count) {
    const busy = document.querySelector("#analysis-body[data-dash-is-loading]");
    return busy || !count ? window.dash_clientside.no_update : count;
  },

  // The open tab and the choices go to the address, and to the store that a redraw reads.
  remember(tab, values, view) {
    const context = window.dash_clientside.callback_context;
    const now = tab ? { tab } : {};
    for (const choice of context.inputs_list[1]) now[choice.id.key] = choice.value;
    window.dash_clientside.shell.remember(now);
    return { ...view, ...now };
  },
};

// A line of the summary leads to the tab that holds its evidence.
document.addEventListener("click", (event) => {
  const button = event.target.closest?.("[data-evidence]");
  if (!button) return;
  window.dash_clientside.set_props("analysis-tabs", { value: button.dataset.evidence });
  document.querySelector(".sections").scrollIntoView({ behavior: "smooth" });
});

// A result's widget keeps its values over a change of tab, and gives them to the downloads.
document.addEventListener("widget:noted", ({ target }) => {
  if (!target.closest("#analysis-body")) return;
  const data = Object.fromEntries(new URLSearchParams(window.location.search));
  window.dash_clientside.set_props("analysis-view", { data });
});
for (const name of ["click", "auxclick", "contextmenu"]) {
  document.addEventListener(name, ({ target }) => {
    const link = target.closest?.("#analysis-body a[href*='/download/']");
    if (!link) return;
    window.dash_clientside.widgets.all().forEach((widget) => widget.remember());
    const ofWidgets = [...new URLSearchParams(window.location.search)].filter(([key]) => key.includes("."));
    link.search = new URLSearchParams(ofWidgets);
  });
}
