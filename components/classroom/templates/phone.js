// An answer is first kept on the phone, and then sent until the server has said that it has it.
// Plain http on a lecture hall's network is no secure context, so there is no service worker.
const PATIENCE = 8000;
const DOUBLE_TAP = 450;
const byId = (id) => document.getElementById(id);
const make = (tag, properties = {}, ...children) => {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
};

const kept = { seat: START.seat, unsent: {}, draft: null };
const KEY = `scalewright-class-${START.id}`;
// A browser may forbid storage. Its cookie then still gives it the same seat.
const stored = (act) => {
  try {
    act(localStorage);
  } catch {}
};
const keep = () => stored((storage) => storage.setItem(KEY, JSON.stringify(kept)));
stored((storage) => Object.assign(kept, JSON.parse(storage.getItem(KEY))));
keep();

let known = null; // The server's last reply.
let refusal = ""; // Why this phone cannot take part.
let trouble = ""; // Why the last request failed.
let asking = null; // The place of the question that is shown.
let sentAt = -Infinity;
let failures = 0;
let busy = false;
let timer;

const unsent = () => Object.keys(kept.unsent).length;
const nextPlace = () =>
  START.questions.findIndex((_, place) => !(place in known.answers || place in kept.unsent));

async function exchange() {
  if (busy) return;
  busy = true;
  clearTimeout(timer);
  const sent = { ...kept.unsent };
  const giveUp = new AbortController();
  const watch = setTimeout(() => giveUp.abort(), PATIENCE);
  let status;
  try {
    const response = await fetch(START.route, {
      method: "POST",
      body: JSON.stringify({ seat: kept.seat, answers: sent }),
      signal: giveUp.signal,
    });
    status = response.status;
    hear(status, await response.json(), sent);
  } catch {
    trouble = "No connection. Keep this page open: it tries again by itself.";
  }
  clearTimeout(watch);
  busy = false;
  failures = trouble ? failures + 1 : 0;
  draw();
  if (refusal && status === 404) return stored((storage) => storage.removeItem(KEY));
  if (!trouble && unsent() && !refusal && !known?.closed) return exchange();
  // At random, so that a class does not come back all at once after a restart.
  const pause = trouble ? Math.min(1000 * failures, 5000) : asking === null ? 5000 : 10000;
  timer = setTimeout(() => (unsent() || !document.hidden) && exchange(), pause * (0.5 + Math.random()));
}

function hear(status, reply, sent) {
  trouble = refusal = "";
  if (status === 200) {
    known = reply;
    for (const place in reply.answers) delete kept.unsent[place];
    // The teacher has put the next prediction under the same code.
    if (reply.moved) location.reload();
  } else if (status === 409 && known?.form && Object.keys(sent).length) {
    for (const [place, value] of Object.entries(sent)) {
      delete kept.unsent[place];
      kept.draft = { place: Number(place), value };
    }
    byId("problem").textContent = reply.refusal;
  } else if (status === 409 && Object.keys(sent).length) {
    kept.unsent = {};
  } else if (status === 404 || status === 409) refusal = reply.refusal;
  else trouble = reply.refusal;
  keep();
}

function choose(value) {
  kept.draft = value === "" ? null : { place: asking, value };
  keep();
  byId("send").disabled = !kept.draft;
}

const controls = {
  slider(ways, value) {
    ways.append(byId("slider").content.cloneNode(true));
    const [output, area, ends] = ways.children;
    const [input, line] = area.children;
    ends.children[0].textContent = START.labels[0];
    ends.children[1].textContent = START.labels[START.labels.length - 1];
    const set = (position) => {
      input.value = position;
      input.removeAttribute("aria-valuetext");
      ways.className = "set";
      output.textContent = input.value;
      line.firstChild.style.left = `${input.value}%`;
      choose(Number(input.value));
    };
    // A range input always has a position, and on iOS a touch beside it does nothing.
    const follow = ({ clientX }) => {
      const { left, width } = line.getBoundingClientRect();
      set(Math.round((100 * (clientX - left)) / width));
    };
    area.onpointerdown = (event) => {
      area.setPointerCapture(event.pointerId);
      follow(event);
    };
    area.onpointermove = (event) => area.hasPointerCapture(event.pointerId) && follow(event);
    input.oninput = () => set(input.value);
    if (value !== undefined) set(value);
  },

  likert(ways, value) {
    START.labels.forEach((label, index) => {
      const radio = { type: "radio", name: "option", checked: value === index + 1 };
      const input = make("input", { ...radio, onchange: () => choose(index + 1) });
      ways.append(make("label", { className: "option" }, input, label));
    });
  },

  choice: (ways, value) => controls.likert(ways, value),

  number(ways, value = "") {
    ways.append(byId("number").content.cloneNode(true));
    const [sign, input, unit] = ways.firstElementChild.children;
    unit.textContent = START.percent ? "%" : "";
    input.value = value;
    input.oninput = () => choose(input.value.trim());
    // A phone's decimal keypad has no minus.
    sign.onclick = () => {
      input.value = /^[-−]/.test(input.value) ? input.value.slice(1) : `−${input.value.slice(0, 19)}`;
      input.oninput();
      input.focus();
    };
  },
};

function ask(place) {
  const count = START.questions.length;
  const draft = kept.draft?.place === place ? kept.draft.value : undefined;
  Object.assign(byId("progress"), { max: count, value: place, hidden: count === 1 });
  byId("count").textContent = count > 1 ? `${place + 1} of ${count}` : "Your prediction";
  byId("question").textContent = START.questions[place];
  Object.assign(byId("ways"), { className: "", textContent: "" });
  byId("send").disabled = draft === undefined;
  controls[known.form](byId("ways"), draft);
  byId("question").focus();
}

function send(value) {
  if (asking === null || performance.now() - sentAt < DOUBLE_TAP) return;
  sentAt = performance.now();
  kept.unsent[asking] = value;
  kept.draft = null;
  keep();
  byId("problem").textContent = "";
  draw();
  exchange();
}

function line(...marks) {
  const made = marks.map(([className, left, right]) => {
    const mark = make("i", { className });
    Object.assign(mark.style, { left: `${left}%`, width: right ? `${right - left}%` : "" });
    return mark;
  });
  return make("div", { className: "line" }, ...made);
}

function standing({ text, doubt, ends, places }) {
  if (!places) return [make("p", {}, text)];
  const [score, low, high] = places;
  return [
    make("p", {}, text),
    line(["band", low, high], ["dot", score]),
    make("div", { className: "ends" }, ...ends.map((end) => make("span", {}, end))),
    make("p", { className: "quiet" }, doubt),
  ];
}

function ownAnswer(text, place) {
  const [answer, mean] = [known.answers[place], known.means[place]];
  if (typeof answer !== "number") return "";
  const sliding = known.form === "slider";
  const left = (value) => (sliding ? value : (100 * (value - 1)) / (START.labels.length - 1));
  const mine = `You: ${sliding ? answer : `${answer} (${START.labels[answer - 1]})`}`;
  const theirs = mean === null ? "" : ` · Mean: ${mean.toFixed(sliding ? 0 : 1)}`;
  const marks = [...(mean === null ? [] : [["mean", left(mean)]]), ["dot", left(answer)]];
  return make("div", {}, make("p", {}, text), line(...marks), make("p", { className: "quiet" }, mine + theirs));
}

function news() {
  if (refusal) return [refusal, ""];
  if (!known) return ["Joining…", ""];
  if (!known.form) return ["This class is closed.", "It takes no more answers."];
  if (known.closed && unsent()) {
    return ["This class is closed.", `${unsent()} of your answers did not arrive in time.`];
  }
  if (unsent()) return ["Sending your answers…", "They are kept on this phone until they arrive."];
  if (known.means) return ["Where you stand", "Only this phone shows this."];
  if (known.closed) return ["This class is closed.", "Thank you for taking part."];
  const said = known.said ? `You said: ${known.said}. ` : "";
  return ["Thank you", `${said}Look up at the screen, and keep this page open for what comes next.`];
}

function draw() {
  const place = known?.form && !known.closed && !refusal ? nextPlace() : -1;
  const before = asking;
  asking = place < 0 ? null : place;
  byId("asking").hidden = asking === null;
  byId("resting").hidden = asking !== null;
  if (asking !== null && asking !== before) ask(asking);
  const shown = refusal ? null : known;
  [byId("heading").textContent, byId("news").textContent] = news();
  byId("standing").replaceChildren(...(shown?.standing ? standing(shown.standing) : []));
  byId("own").replaceChildren(...(shown?.means ? START.questions.map(ownAnswer) : []));

  const saved = Object.values(shown?.answers ?? {}).filter((answer) => answer !== null).length;
  const calm = saved ? `✓ ${saved} answer${saved > 1 ? "s" : ""} received` : "No name, no account.";
  const waiting = unsent() ? ` ${unsent()} to send.` : "";
  const status = trouble ? trouble + waiting : shown ? calm : "";
  // Written only when it changes, or a screen reader would say it every few seconds.
  if (byId("status").textContent !== status) byId("status").textContent = status;
  byId("status").className = trouble ? "problem" : "";
}

byId("asking").onsubmit = (event) => {
  event.preventDefault();
  if (kept.draft?.place === asking) send(kept.draft.value);
};
byId("skip").onclick = () => send(null);
window.addEventListener("online", exchange);
document.addEventListener("visibilitychange", () => document.hidden || exchange());
draw();
exchange();
