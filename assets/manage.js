// One listener for the rename, share and delete buttons of every listed analysis and table.
document.addEventListener("click", (event) => {
  const button = event.target.closest?.("[data-manage]");
  if (!button) return;
  const data = { action: button.dataset.manage, key: button.dataset.key, time: Date.now() };
  window.dash_clientside.set_props("manage-asked", { data });
});
