// Gives each drop zone a file input, which Dash has no component for, and sends its files.
(function () {
  // Unlike `fetch`, this tells how much has been sent.
  function post(zone, file, status) {
    return new Promise((resolve) => {
      const request = new XMLHttpRequest();
      // A file past the limit is only announced: the server words the refusal.
      const query = new URLSearchParams({ name: file.name, size: file.size });
      request.open("POST", `${zone.dataset.address}?${query}`);
      request.responseType = "json";
      request.upload.onprogress = (event) => {
        status.textContent = `Sending ${file.name}: ${Math.round((100 * event.loaded) / event.total)}%`;
      };
      request.onloadend = () => resolve(request);
      request.send(file.size > Number(zone.dataset.limit) ? null : file);
    });
  }

  async function send(zone, file) {
    const status = zone.querySelector(".dropzone-status");
    status.textContent = `Sending ${file.name}`;
    const reply = await window.dash_clientside.connection.persist(() => post(zone, file, status));
    status.textContent = "";
    const cause = reply.status ? `the server answered ${reply.status}` : "the connection failed";
    return reply.response || { error: `${file.name} was not received: ${cause}. Try again.` };
  }

  function equip(zone) {
    const input = Object.assign(document.createElement("input"), {
      type: "file",
      multiple: Boolean(zone.dataset.multiple),
      ariaLabel: zone.dataset.label,
      title: "",
    });
    input.ondragenter = () => zone.classList.add("over");
    input.ondragleave = input.ondrop = () => zone.classList.remove("over");
    input.onchange = async () => {
      const data = { uploads: [], errors: [], time: Date.now() };
      for (const file of [...input.files]) {
        const answer = await send(zone, file);
        if (answer.error) data.errors.push(answer.error);
        else data.uploads.push(answer.id);
      }
      input.value = "";
      window.dash_clientside.set_props(zone.dataset.store, { data });
    };
    zone.append(input);
  }

  const zones = document.getElementsByClassName("dropzone");
  new MutationObserver(() => {
    for (const zone of zones) if (!zone.querySelector("input")) equip(zone);
  }).observe(document.body, { childList: true, subtree: true });
})();
