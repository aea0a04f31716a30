// The buttons of the page on which a class is started. The projector and the phones have their
// own scripts, in components/classroom/templates.
document.addEventListener("click", (event) => {
  const button = event.target.closest?.("[data-lecture]");
  if (!button || event.detail > 1) return;
  const data = { action: button.dataset.lecture, key: button.dataset.key, time: Date.now() };
  window.dash_clientside.set_props("class-asked", { data });
});

// Back from the projector must list the class that was just started.
window.addEventListener("pageshow", ({ persisted }) => {
  if (persisted && document.getElementById("class-list")) window.location.reload();
});
