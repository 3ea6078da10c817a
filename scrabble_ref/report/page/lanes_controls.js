// Moving about in the lanes by button, key, mouse and touch, and the text around them.

const rounds = report.outcomes.map((outcome, at) => `Round ${at + 1}: ${outcome}`);
const byId = (id) => document.getElementById(id);
const whole = [-gameEnd * 0.01, withStaleWork(0, gameEnd, () => true) + gameEnd * 0.03];
const menu = html("select", { "aria-label": "Round", onchange: () => showRound(menu.selectedIndex) },
  ["Whole game", ...rounds].map((text) => html("option", {}, text)));

// The end of a view that also shows the stale work that followed, but is at most twice as long for it.
function withStaleWork(from, to, matters) {
  const spans = lanes.flatMap((lane) => lane.spans.filter((span) => matters(span) && staleFrom(lane, span) < span.end));
  return Math.min(2 * to - from, spans.reduce((last, { end }) => Math.max(last, end), to));
}

function show(from, length, keepRows) {
  length = Math.min(whole[1] - whole[0], Math.max(20, length));
  view.from = Math.min(whole[1] - length, Math.max(whole[0], from));
  view.to = view.from + length;
  draw(keepRows);
}

// Round 0 is the whole game.
function showRound(round) {
  menu.selectedIndex = round = Math.min(rounds.length, Math.max(0, round));
  choose(null);
  if (!round) return show(whole[0], Infinity);
  const length = withStaleWork(bounds[round - 1], bounds[round], (span) => span.round === round) - bounds[round - 1];
  show(bounds[round - 1] - length * 0.04, length * 1.1);
}

function zoom(factor, around, keepRows) {
  const span = view.chosen?.span;
  around ??= span && inView(span) ? timeAt((clipped(span.start) + clipped(span.end)) / 2) : (view.from + view.to) / 2;
  const length = Math.max(20, (view.to - view.from) / factor);
  show(around - ((around - view.from) * length) / (view.to - view.from), length, keepRows);
}

function choose(chosen) {
  view.chosen = chosen;
  const hint = html("span", { class: "soft" }, "Choose a bar, to see what that thread was doing and at which line.");
  const isCutOff = chosen?.lane.isCutOff && chosen.span === chosen.lane.spans.at(-1);
  const more = isCutOff && html("span", { class: "soft" }, " The thread was still alive when the recording ended.");
  byId("detail").replaceChildren(html("span", {}, chosen ? described(chosen.lane, chosen.span) : hint, more));
}

const nearest = (lane, time) => ({ lane, span: lane.spans.find(({ end }) => end >= time) ?? lane.spans.at(-1) });

function chooseAt({ clientX, clientY }) {
  const { left, top } = chart.getBoundingClientRect();
  const row = view.rows.findLast(({ y }) => y - (view.left ? 3 : 15) <= clientY - top) ?? view.rows[0];
  choose(nearest(row.lane, timeAt(Math.max(view.left, clientX - left))));
  draw(true);
}

function move(along, down) {
  if (view.chosen) {
    const { lane, span } = view.chosen;
    const row = view.rows[view.rows.findIndex((each) => each.lane === lane) + down];
    if (along) choose({ lane, span: lane.spans[lane.spans.indexOf(span) + along] ?? span });
    else if (row) choose(nearest(row.lane, timeAt((clipped(span.start) + clipped(span.end)) / 2)));
  } else choose(nearest(lanes[0], view.from));
  const [{ span }, length] = [view.chosen, view.to - view.from];
  show(inView(span) ? view.from : (along < 0 ? span.end : span.start) - length / 2, length);
  // The buttons and the description stay on the screen, so the bar must lie between them.
  const bar = chart.querySelector(".chosen")?.getBoundingClientRect();
  const [top, bottom] = [byId("top").getBoundingClientRect().bottom, byId("detail").getBoundingClientRect().top];
  if (bar) scrollBy(0, Math.min(0, bar.top - top - 20) + Math.max(0, bar.bottom - bottom + 20));
}

const step = (by) => () => showRound(menu.selectedIndex + by);
const keys = {
  ArrowLeft: () => move(-1, 0), ArrowRight: () => move(1, 0), ArrowUp: () => move(0, -1), ArrowDown: () => move(0, 1),
  "+": () => zoom(2), "=": () => zoom(2), "-": () => zoom(0.5), p: step(-1), n: step(1), 0: () => showRound(0),
};
addEventListener("keydown", (event) => {
  const isOurs = event.key.startsWith("Arrow") ? event.target === chart : event.target !== menu;
  if (!isOurs || !keys[event.key] || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  keys[event.key]();
});

// One pointer drags and two pinch. The rows are kept meanwhile, so that nothing jumps under a finger.
const pointers = new Map();
let travelled = 0;
const timeUnder = (clientX) => timeAt(clientX - chart.getBoundingClientRect().left);
filled(chart, {
  onpointerdown(event) {
    if (event.button) return;
    travelled = pointers.size ? Infinity : 0;
    pointers.set(event.pointerId, event.clientX);
    chart.setPointerCapture(event.pointerId);
  },
  onpointermove({ pointerId, clientX }) {
    if (!pointers.has(pointerId)) return;
    const before = pointers.get(pointerId);
    const [, other] = [...pointers].find(([id]) => id !== pointerId) ?? [];
    pointers.set(pointerId, clientX);
    travelled += Math.abs(clientX - before);
    const gap = (x) => Math.max(20, Math.abs(x - other));
    if (other !== undefined) zoom(gap(clientX) / gap(before), timeUnder(other), true);
    else if (travelled > 5) show(view.from + timeAt(before) - timeAt(clientX), view.to - view.from, true);
  },
  onpointerup: (event) => pointers.has(event.pointerId) && travelled <= 5 && chooseAt(event),
  onlostpointercapture: ({ pointerId }) => pointers.delete(pointerId) && !pointers.size && travelled > 5 && draw(),
  ondblclick: ({ clientX }) => zoom(2, timeUnder(clientX)),
  onwheel(event) {
    if (event.ctrlKey || event.metaKey) zoom(2 ** Math.max(-0.5, Math.min(0.5, -event.deltaY / 60)), timeUnder(event.clientX));
    else if (Math.abs(event.deltaX) > Math.abs(event.deltaY)) show(timeAt(view.left + event.deltaX), view.to - view.from);
    else return;
    event.preventDefault();
  },
}, []);

function staleTable() {
  const most = Math.max(1000, ...players.flatMap(({ stale }) => stale.map(([time]) => time)));
  const figure = ([time, cpu] = []) =>
    time ? [duration(time), report.fineCpu && html("small", {}, `${duration(cpu)} CPU`)] : time === 0 ? "–" : "not known";
  const total = (stale) => (stale.length ? stale.reduce((sum, each) => [sum[0] + each[0], sum[1] + each[1]]) : []);
  const open = (round) => () => (showRound(round), byId("drawing").scrollIntoView(), chart.focus({ preventScroll: true }));
  const cell = (times) => html("td", { style: `--share: ${(100 * (times?.[0] ?? 0)) / most}%` }, figure(times));
  return [
    html("thead", {}, html("tr", {}, html("td"), players.map(({ name }) => html("th", { title: name }, cut(name, 160))))),
    html("tbody", {},
      html("tr", { class: "all" }, html("th", {}, "All rounds"), players.map(({ stale }) => html("td", {}, figure(total(stale))))),
      rounds.map((text, at) => html("tr", {}, html("th", {}, button(`Round ${at + 1}`, open(at + 1), { title: text })), players.map(({ stale }) => cell(stale[at]))))),
  ];
}

byId("lead").append(
  `${report.winner === null ? "Nobody won" : `${report.winner} won`}, after ${count(rounds.length, "round")} and ${duration(gameEnd)}. The seed was ${report.seed}. `,
  report.clock === "wall"
    ? "The axis shows real time, which is also this game's clock."
    : "The axis shows real time. This game ran on the CPU clock, so a board that arrives first here may count later, and a player sees a tile only 1 ms of its own time after the go.",
);
const coarse = "This machine counts CPU time too coarsely to show a pale part in short work, so that may include waits for the GIL.";
const notes = [...report.notes, ...(report.fineCpu ? [] : [coarse])];
filled(byId("notes"), {}, notes.map((note) => html("p", {}, note))).hidden = !notes.length;
byId("buttons").append(
  button("‹", keys.p, { "aria-label": "Previous round" }), menu, button("›", keys.n, { "aria-label": "Next round" }),
  button("−", keys["-"], { "aria-label": "Zoom out" }), button("+", keys["+"], { "aria-label": "Zoom in" }),
);
filled(byId("stale"), {}, staleTable());
showRound(0);
new ResizeObserver(() => chart.clientWidth !== view.left + view.width && requestAnimationFrame(() => draw())).observe(chart);
addEventListener("scroll", markOverflow, { capture: true });
markOverflow();
