// A page that was written during a run follows its file.
//
// A page that is opened from disk may not fetch anything, but it may load itself in a hidden frame. That copy
// says which version it is, and a newer one makes the page reload. The reader's place waits in the history.

const PROBE = "scrabble-ref-probe";
const LOOK_EVERY = 2000;
const isProbe = window.name === PROBE && parent !== window;
const PLACES = /(?<=player-|of-|against-)\d+/g;

let busyUntil = 0;
const all = (selector) => [...document.querySelectorAll(selector)];

function leaveFor(newer) {
  const isBusy = document.querySelector(".replay, .knockout") || !getSelection().isCollapsed || Date.now() < busyUntil;
  if (!newer || isBusy) return; // a replay does not change, and a reload would stop it
  addEventListener("scroll", keepPlace); // the page can still move until it has gone
  keepPlace();
  location.reload();
}

function keepPlace() {
  history.replaceState({
    names: report.players.map(({ name }) => name),
    scroll: scrollY,
    boxes: all(".scroll").map((box) => box.scrollLeft),
    open: all("details").map((details) => details.open),
    menus: all("select").map((menu) => menu.value),
    lists: all(".list").map((list) => list.children.length),
    focus: all("main :is(a, button, select, summary)").indexOf(document.activeElement),
  }, "");
}

// Calls `show`, and puts the reader back where the page's earlier version had them.
function comeBack(show) {
  const left = history.state?.names && history.state;
  // An address gives a player's place in the standings, which may have changed.
  const moved = (place) => report.players.findIndex(({ name }) => name === left.names[place - 1]) + 1;
  if (left) history.replaceState(null, "", location.hash.replace(PLACES, moved) || undefined);
  show();
  if (!left) return;
  all("select").forEach((menu, at) => {
    if (![...menu.options].some(({ value }) => value === left.menus[at])) return;
    menu.value = left.menus[at];
    menu.dispatchEvent(new Event("change"));
  });
  all(".list").forEach((list, at) => {
    while (list.children.length < left.lists[at] && list.nextSibling?.hidden === false) list.nextSibling.click();
  });
  all("details").forEach((details, at) => (details.open = left.open[at]));
  all(".scroll").forEach((box, at) => (box.scrollLeft = left.boxes[at]));
  all("main :is(a, button, select, summary)")[left.focus]?.focus({ preventScroll: true });
  scrollTo(0, left.scroll);
}

function follow() {
  let frame = null;
  // A reader who is on the move would be put back to where they were a moment before.
  for (const type of ["wheel", "touchmove", "pointerdown", "keydown"])
    addEventListener(type, () => (busyUntil = Date.now() + LOOK_EVERY), { passive: true });
  addEventListener("message", ({ source, data }) => source === frame?.contentWindow && leaveFor(data !== report.live));
  setInterval(() => {
    if (document.hidden) return;
    frame?.remove();
    frame = html("iframe", { name: PROBE, hidden: "", src: `${location.href.split(/[?#]/)[0]}?${Date.now()}` });
    document.body.append(frame);
  }, LOOK_EVERY);
}
