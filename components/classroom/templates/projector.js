// The server holds the step, so a reload, a restart or a second screen all show the same.
const PAUSE = 400;
const PAUSE_WHILE_FITTING = 200;
const PATIENCE = 6000;
const byId = (id) => document.getElementById(id);
const make = (tag, properties = {}, ...children) => {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
};
const write = (id, text) => byId(id).textContent !== `${text}` && (byId(id).textContent = text);

// As the rest of Scalewright was last set, or else as the system is.
const chosen = localStorage.getItem("mantine-color-scheme-value") ?? "auto";
const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
document.documentElement.dataset.mantineColorScheme = chosen === "auto" ? system : chosen;

let view = null;
let joining = ""; // What latecomers type, if a phone can reach the server.
let invited = false;
let wake = () => {};
let acting = false;
let failedAt = -Infinity;

async function request(path, method = "GET") {
  const headers = { Accept: "application/json" };
  const response = await fetch(START.route + path, { method, headers, signal: AbortSignal.timeout(PATIENCE) });
  const reply = await response.json();
  if (!response.ok) throw Object.assign(new Error(), reply);
  return reply;
}

async function invite() {
  if (!byId("qr")) return;
  const { code, address, advice, command } = await request(`/invitation?${new URLSearchParams({ origin })}`);
  joining = code ? address.replace(/^http:\/\//, "") : "";
  if (code) byId("qr").src = code;
  write("address", joining.replace(/\/\w+$/, ""));
  byId("advice").children[0].textContent = advice ?? "";
  byId("advice").children[1].textContent = command ?? "";
}

function drawPanels() {
  const frame = byId("panels");
  const count = view.panels?.length ?? 0;
  const columns = count <= 3 ? count : count === 4 ? 2 : count <= 6 || count === 9 ? 3 : 4;
  frame.style.setProperty("--columns", columns);
  frame.classList.toggle("narrow", columns > 3);
  frame.classList.toggle("pair", count < 3);
  while (frame.children.length > count) {
    Plotly.purge(frame.lastChild.lastChild.firstChild);
    frame.lastChild.remove();
  }
  while (frame.children.length < count) {
    const graph = make("div", { className: "graph", role: "img" }, make("div"));
    frame.append(make("div", { className: "card" }, make("h2"), graph));
  }
  const cards = [...frame.children];
  cards.forEach((card, place) => (card.firstChild.textContent = view.panels[place][0]));
  // Plotly measures in pixels, so its type must be told to grow with the page.
  const rem = parseFloat(getComputedStyle(document.documentElement).fontSize);
  const template = structuredClone(START.template);
  const { font, xaxis, yaxis } = template.layout;
  font.size = xaxis.title.font.size = yaxis.title.font.size = rem * (count > 2 ? 0.7 : 0.9);
  xaxis.ticklabelstandoff = yaxis.ticklabelstandoff = Math.round(rem / 4);
  const enlarged = (trace) => {
    const own = structuredClone(trace);
    for (const [part, size] of Object.entries({ line: "width", marker: "size", error_x: "thickness" })) {
      if (own[part]?.[size]) own[part][size] *= rem / 19;
    }
    return own;
  };
  cards.forEach(({ lastChild: graph }, place) => {
    const [title, { data, layout }] = view.panels[place];
    graph.ariaLabel = title || view.title;
    const margin = { l: rem * 1.8, r: rem * 0.7, t: rem * 0.4, b: rem * 1.5 };
    const size = { width: graph.clientWidth, height: graph.clientHeight };
    Plotly.react(graph.firstChild, data.map(enlarged), { ...layout, ...size, template, margin, showlegend: false }, { staticPlot: true });
  });
}

function draw() {
  if (!view) return;
  const { step, closed, joined, finished } = view;
  byId("lobby").hidden = step > 0;
  byId("slide").hidden = step === 0;
  const waiting = closed ? "This class is closed" : byId("qr") ? "Join on your phone" : "Before the reveal";
  write("title", view.title ?? waiting);
  write("tally", step ? `${finished} of ${joined} finished${closed ? " · closed" : ""}` : "");
  write("joined", joined);
  write("finished", finished);
  if (byId("qr")) {
    byId("qr").hidden = byId("invitation").hidden = closed || !joining;
    byId("advice").hidden = closed || joining !== "";
    write("close", closed ? "Reopen" : "Close the class");
  }
  write("latecomers", step && joining && !closed ? `Join at ${joining}` : "");
  write("back", step === 1 ? "Hide" : "Back");
  write("next", step ? "Next" : "Reveal");
  byId("back").hidden = step === 0;
  byId("next").disabled = step === START.steps;
  byId("next").hidden = step > 0 && byId("onward") !== null;
  byId("table").hidden = !(view.answers && (step || closed));
  if (byId("onward")) byId("onward").hidden = step === 0;
  for (const id of ["sentence", "remark", "note"]) write(id, view[id] ?? "");
  const key = (view.key ?? []).map(([name, colour]) => make("span", {}, colour && make("i", { style: `background: ${colour}` }), name));
  byId("key").replaceChildren(...key);
  drawPanels();
}

async function refresh() {
  const seen = (invited && view?.version) || "";
  if (!invited) await invite();
  invited = true;
  const latest = await request(`/view?${new URLSearchParams({ seen })}`);
  if (!("step" in latest)) return;
  view = latest;
  // Apart from the request, so that a fault in drawing is not taken for a lost server.
  queueMicrotask(draw);
}

async function follow() {
  for (;;) {
    try {
      await refresh();
      if (performance.now() - failedAt > PATIENCE) write("trouble", "");
    } catch ({ refusal }) {
      write("trouble", refusal ?? "The server does not answer. Nothing is lost: this page and the phones keep trying.");
      // It may come back under another address, or open to the room.
      invited = false;
    }
    await new Promise((resolve) => setTimeout((wake = resolve), view?.fitting ? PAUSE_WHILE_FITTING : PAUSE));
  }
}

// A request names the step to go to, so one that is repeated goes no further.
async function act(path) {
  if (acting) return;
  acting = true;
  try {
    await request(path, "POST");
    wake();
  } catch ({ refusal }) {
    failedAt = performance.now();
    write("trouble", refusal ?? "That did not reach the server. Press it again.");
  }
  acting = false;
}

function move(by) {
  const step = view?.step + by;
  if (step >= 0 && step <= START.steps) act(`/step/${step}`);
  else if (step > 0) byId("onward")?.click();
}

const actions = {
  next: () => move(1),
  back: () => move(-1),
  close: () => view && act(view.closed ? "/reopen" : "/close"),
  fill: () => (document.fullscreenElement ? document.exitFullscreen() : document.documentElement.requestFullscreen()),
};
// The second click of a double click counts for nothing, whatever has come to lie under it.
document.addEventListener("click", (event) => (event.detail > 1 ? event.preventDefault() : actions[event.target.id]?.()));
document.addEventListener("keydown", (event) => {
  const keys = { ArrowRight: "next", PageDown: "next", ArrowLeft: "back", PageUp: "back", f: "fill" };
  if (!keys[event.key] || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  actions[keys[event.key]]();
});
window.addEventListener("resize", draw);
// The teacher may have joined the room's network since the address was made.
setInterval(() => (invited &&= view?.joined > 0), 10000);
follow();
