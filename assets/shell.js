// Moving to another page, and noting the present view in the address.
window.dash_clientside = window.dash_clientside || {};
window.dash_clientside.shell = {
  navigate(address) {
    if (!address) return;
    // The same two steps as a click on a dcc.Link.
    window.history.pushState({}, "", address);
    window.dispatchEvent(new CustomEvent("_dashprivate_pushstate"));
    window.scrollTo(0, 0);
    window.dash_clientside.set_props("navigate", { data: null });
  },

  // Write names and values into the query without loading the page again. Null removes a name.
  remember(values) {
    const address = new URL(window.location);
    for (const [name, value] of Object.entries(values)) {
      if (value === null || value === undefined) address.searchParams.delete(name);
      else address.searchParams.set(name, value);
    }
    if (address.href !== window.location.href) window.history.replaceState({}, "", address);
  },
};

// Dash knows nothing of what `remember` wrote. So it would take a link, or Back, to the address that
// it last loaded for no move at all, and leave the view as it is.
for (const name of ["_dashprivate_pushstate", "popstate"]) {
  addEventListener(name, () => {
    const loaded = window.dash_component_api?.getLayout("_pages_location")?.props ?? {};
    // By then every other listener has had its say in the address.
    queueMicrotask(() => {
      if (!["pathname", "search", "hash"].every((part) => loaded[part] === location[part])) return;
      window.dash_clientside.set_props("_pages_location", { search: location.search });
    });
  });
}

// A menu of the navigation closes on a choice, on Escape, and when the click or the focus is elsewhere.
for (const name of ["click", "focusin", "keydown"]) {
  document.addEventListener(name, ({ target, key }) => {
    const menu = document.querySelector(".top details[open]");
    if (!menu) return;
    const inside = menu.contains(target);
    if (inside && key !== "Escape" && !(name === "click" && target.closest("a"))) return;
    menu.open = false;
    if (inside) menu.firstElementChild.focus();
  });
}
