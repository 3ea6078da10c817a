// One game, step by step. A final is the same replay with nothing in view that comes after the current step.

const PACE = { deal: 550, other: 1000 };
const SMALLEST_AREA = { rows: 5, columns: 7 };
const KEYS = "Keys: Space plays and pauses, ← and → step, with Shift by rounds, and Home and End jump.";

// Room for every legal board in these frames, so that nothing jumps while they play.
function areaFor(frames) {
  const legal = frames.filter(({ kind }) => kind === "go" || kind === "late");
  const boards = [SMALLEST_AREA, ...legal.map(({ seats, active }) => unpack(seats[active].board))];
  return { rows: Math.max(...boards.map(({ rows }) => rows)), columns: Math.max(...boards.map(({ columns }) => columns)) };
}

// The seats, and a function that puts a frame on them. A final's player is no link, which would tell its rank.
function drawSeats(game, { frames, rounds }, final) {
  const seats = game.players.map((place, seat) => html("section", { class: "card seat" },
    html("h2", {}, seatLetter(seat), final ? nameOf(place) : playerLink(place)),
    html("p", { class: "status" }), html("div"), html("div", { class: "scroll" })));
  const whole = areaFor(frames);
  const large = final ? rounds[0]?.tiles > 15 : whole.columns > 14;
  const across = (most) => Math.ceil(seats.length / Math.ceil(seats.length / most)); // even rows: 2 + 2, never 3 + 1
  const style = `--on-desktop:${across(large && !final ? 2 : 4)};--on-tablet:${across(large ? 2 : 3)};` +
    `--on-phone:${across(final || whole.columns > 11 ? 1 : 2)}`;

  function show(at) {
    const now = frames[at];
    // Room for the boards and tiles to come would tell how far a final goes, and would shrink a large game's letters.
    const area = large ? SMALLEST_AREA : final ? areaFor(frames.slice(0, at + 1)) : whole;
    const room = final ? 0 : rounds.at(-1)?.tiles;
    now.seats.forEach((state, seat) => {
      const [, status, rackBox, boardBox] = seats[seat].children;
      const rack = [...state.rack].slice(0, rounds[now.round - 1]?.tiles).join("");
      seats[seat].classList.toggle("active", seat === now.active);
      status.textContent = state.status;
      rackBox.replaceChildren(drawRack(rack, { added: rack === state.rack ? state.added : 0, room }));
      boardBox.replaceChildren(drawBoard(state.board, area, state.old ? "old" : ""));
    });
  }
  return [html("div", { class: `seats${large ? " large" : ""}`, style }, seats), show];
}

function ownWords(game) {
  return game.steps.map(([kind, , , text, traceback]) => [
    kind === "fault" && traceback && [html("h2", {}, "Traceback"), html("pre", {}, traceback)],
    kind === "output" && [html("h2", {}, "Output"), html("pre", {}, text)],
  ]);
}

const toggleFullScreen = () =>
  document.fullscreenElement ? document.exitFullscreen() : document.documentElement.requestFullscreen();

// `start` is the address of a frame.
function gameView(id, start, final) {
  const game = gamesById.get(id);
  if (!game) return null;
  const replay = framesOf(game);
  const { frames, rounds } = replay;
  const last = frames.length - 1;
  let [at, timer] = [frameAt(start, replay), null];

  const play = button("Play", toggle, { class: "play" });
  const slider = html("input", {
    type: "range", min: 0, max: last, "aria-label": "Step",
    oninput: () => pauseAt(Number(slider.value)), onchange: record,
  });
  const round = html("strong", { class: "round" });
  const caption = html("p", { class: "caption", "aria-live": "polite" });
  const back = html("a", { href: bracketBefore(id) ?? "#final" }, bracketBefore(id) ? "The bracket" : "Other games");
  const link = html("a", { class: "whole" }, "Link to this game");
  const timeline = drawTimeline(game, rounds, ({ frame }) => jump(frame));
  const [seats, showSeats] = drawSeats(game, replay, final);

  function show(step) {
    at = Math.max(0, Math.min(last, step));
    const now = frames[at];
    slider.value = at;
    slider.ariaValueText = now.caption;
    round.textContent = now.round ? `Round ${now.round}` : "Set-up";
    link.href = `#${final ? "final" : "game"}-${id}${now.address}`;
    if (bracketBefore(id)) back.href = bracketBefore(id, at === last ? 1 : 0);
    caption.replaceChildren(html("span", { class: "soft" }, `${duration(now.time)} · `), now.caption);
    showSeats(at);
    markRound(timeline, now.round, final ? at : last);
    markOverflow();
  }

  // Browsers refuse an address that changes many times a second, so it waits for a drag or a held key to end.
  function record() {
    setAddress(link.hash);
  }

  function setTimer(next) {
    clearTimeout(timer);
    timer = next;
    play.textContent = timer === null ? "Play" : "Pause";
  }

  function playFrom(step) {
    show(step);
    record();
    const pace = PACE[frames[at].kind] ?? PACE.other;
    setTimer(at < last ? setTimeout(() => playFrom(at + 1), pace) : null);
  }

  function pauseAt(step) {
    setTimer(null);
    show(step);
  }

  function jump(step) {
    pauseAt(step);
    record();
  }

  function toggle() {
    if (timer === null) playFrom(at === last ? 0 : at + 1);
    else setTimer(null);
  }

  function stepFor({ key, shiftKey, target }) {
    if (target.matches(".seat .scroll")) return undefined; // the keys scroll a board that has the focus
    const gos = rounds.map(({ frame }) => frame);
    return {
      ArrowLeft: shiftKey ? gos.findLast((frame) => frame < at) ?? 0 : at - 1,
      ArrowRight: shiftKey ? gos.find((frame) => frame > at) ?? last : at + 1,
      ...(final && { PageUp: at - 1, PageDown: at + 1 }), // from a presenter's remote control
      Home: 0,
      End: final ? at : last,
    }[key];
  }

  // Space plays even when a button has the focus, as a click leaves it there. Enter presses the button.
  function onKey(event) {
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    const leaves = event.key === "Escape" || (event.key === "PageDown" && at === last && !event.repeat);
    if (final && leaves && event.type === "keydown" && bracketBefore(id)) return back.click();
    const step = stepFor(event);
    if (event.key !== " " && step === undefined) return;
    event.preventDefault();
    if (event.type === "keyup") record();
    else if (step !== undefined) pauseAt(step);
    else if (!event.repeat) toggle();
  }

  function open(signal) {
    for (const type of ["keydown", "keyup"]) addEventListener(type, onKey, { signal });
    signal.addEventListener("abort", () => setTimer(null));
    show(at);
  }

  const controls = html("div", { class: "controls" }, play,
    button("←", () => jump(at - 1), { "aria-label": "Step back" }),
    button("→", () => jump(at + 1), { "aria-label": "Step forward" }),
    round,
    final
      ? [document.fullscreenEnabled && button("Full screen", toggleFullScreen), back]
      : slider);
  const used = Object.keys(MARKS).filter((kind) => final || frames.some((frame) => frame.kind === kind));
  const stage = html("div", { class: final ? "replay final" : "replay" },
    html("div", { class: "deck" }, controls, timeline),
    caption,
    seats,
    html("p", { class: "key" }, markKey(used), html("span", {}, "A faded board is from an earlier round."),
      !final && html("span", { class: "extra" }, KEYS)));
  return {
    title: `Game ${id}`,
    open,
    content: final ? stage : [
      html("p", { class: "lead" }, outcome(game), " · ", link, " · ",
        html("a", { class: "whole", href: `#final-${id}` }, "Show it as a final")),
      stage,
      ownWords(game),
      html("h2", {}, "Play this deal again"),
      html("p", { class: "soft" }, "Its seed is ", html("code", {}, game.seed), ". ", report.private
        ? `This plays your side alone, in a folder that holds your entry and any word list that the contest handed out. ${report.naming}`
        : "The organiser runs this in the database's folder."),
      commandBlock(game.command),
    ],
  };
}
