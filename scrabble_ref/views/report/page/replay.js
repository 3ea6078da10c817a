// One game, step by step. Its steps are written by replays.py.

const PACE = { deal: 550, other: 1000 };
const MARKS = { go: "●", late: "○", illegal: "✕", pass: "–", leave: "↩", fault: "⚠" };
const MARK_NAMES = {
  go: "called go", late: "finished too late", illegal: "illegal board",
  pass: "passed", leave: "stopped playing", fault: "fault",
};

// A frame is all that is on the table after a step. Each round notes who did what, and its last frame.
function framesOf(game) {
  const [frames, rounds] = [[], []];
  let seats = game.players.map(() => ({ rack: "", added: 0, board: "", status: "Setting up" }));
  for (const [kind, time, seat, ...details] of game.steps) {
    if (kind === "output") continue;
    seats = seats.map((state) => ({ ...state }));
    const [mine, name] = [seats[seat], seat === null ? "" : nameOf(game.players[seat])];
    let [caption, round, took, active] = ["", rounds.length, null, seat];
    if (kind === "deal") {
      seats.forEach((state, at) => {
        state.added = state.rack ? [...details[0][at]].length : 0;
        state.rack += details[0][at];
        state.old = true;
        if (!state.out) state.status = "Thinking";
      });
      rounds.push({ tiles: [...seats[0].rack].length, marks: seats.map(() => new Map()), frame: frames.length });
      caption = `Round ${rounds.length}: ${count(rounds.at(-1).tiles, "tile")} each.`;
    } else if (kind === "go" || kind === "late") {
      [round, mine.board, took] = details;
      mine.old = kind === "late";
      mine.status = `${kind === "go" ? "Go" : `Round ${round}'s board, late,`} after ${duration(took)}`;
      caption = kind === "go" ? `${name} calls go after ${duration(took)}.` : `${name} finishes round ${round} too late.`;
    } else if (kind === "illegal") {
      [round, mine.board] = details;
      Object.assign(mine, { old: false, status: "Illegal board" });
      caption = `${name} hands in an illegal board. ${details[2]}`;
    } else if (kind === "pass") {
      mine.status = "Passed";
      caption = `${name} passes.`;
    } else if (kind === "leave" || kind === "fault") {
      Object.assign(mine, { out: true, status: kind === "fault" ? "Out, with a fault" : "Stopped playing" });
      caption = kind === "fault" ? `${name} has a fault: ${details[0]}` : `${name} stops playing.`;
    } else if (kind === "stall") {
      caption = details[0] === "passed" ? "Everyone has passed." : "Time runs out.";
    } else if (kind === "end") {
      active = game.players.indexOf(game.winner);
      for (const state of seats) if (state.status === "Thinking") state.status = "Did not finish";
      if (active >= 0) seats[active].status = "★ Winner";
      caption = active >= 0 ? `${nameOf(game.winner)} wins.` : "No winner: nobody finished the last rack.";
    }
    if (kind in MARKS) rounds[round - 1]?.marks[seat].set(kind, took);
    if (kind === "go" || kind === "stall") rounds.at(-1).frame = frames.length;
    frames.push({ kind, time, seats, active, caption, round: rounds.length });
  }
  return { frames, rounds };
}

// Room for every legal board of the game, so that nothing jumps while it plays.
function frameFor(game) {
  const boards = game.steps.filter(([kind]) => kind === "go" || kind === "late").map((step) => unpack(step[4]));
  return {
    rows: Math.max(5, ...boards.map((board) => board.rows)),
    columns: Math.max(7, ...boards.map((board) => board.columns)),
  };
}

function drawTimeline(game, rounds, jump) {
  const mark = ([kind, took]) => html(
    "span",
    { class: kind, title: MARK_NAMES[kind], role: "img", "aria-label": MARK_NAMES[kind] },
    MARKS[kind],
    kind === "go" ? html("small", {}, ` ${duration(took)}`) : " ",
  );
  const column = (at) => ({ "data-round": at + 1, onclick: () => jump(rounds[at].frame) });
  return html("div", { class: "card scroll timeline" }, html(
    "table",
    { "aria-label": "Timeline of the gos" },
    html("thead", {}, html("tr", {}, html("th", {}, "Round"), rounds.map((_, at) =>
      html("th", column(at), html("button", { type: "button", "aria-label": `Round ${at + 1}` }, at + 1))))),
    html("tbody", {}, game.players.map((place, seat) => html("tr", {},
      html("th", { scope: "row" }, nameOf(place)),
      rounds.map((round, at) => html("td", column(at), [...round.marks[seat]].map(mark)))))),
  ));
}

function markRound(timeline, round) {
  for (const cell of timeline.querySelectorAll("[data-round]")) {
    const now = cell.classList.toggle("now", Number(cell.dataset.round) === round);
    const button = cell.querySelector("button");
    if (!button) continue;
    button.ariaCurrent = now ? "step" : null;
    if (now) timeline.scrollLeft += cell.getBoundingClientRect().left - innerWidth / 2;
  }
}

function ownWords(game) {
  return game.steps.map(([kind, , , text, traceback]) => [
    kind === "fault" && traceback && [html("h2", {}, "Traceback"), html("pre", {}, traceback)],
    kind === "output" && [html("h2", {}, "Output"), html("pre", {}, text)],
  ]);
}

// `start` is a round's number, "end", or undefined for the beginning.
function gameView(id, start) {
  const game = gamesById.get(id);
  if (!game) return null;
  const { frames, rounds } = framesOf(game);
  const [last, frame, room] = [frames.length - 1, frameFor(game), rounds.at(-1)?.tiles];
  let [at, timer] = [0, null];

  const button = (label, text, onclick, style = "") =>
    html("button", { type: "button", class: style, "aria-label": label, onclick }, text);
  const play = button("Play", "Play", toggle, "play");
  const slider = html("input", {
    type: "range", min: 0, max: last, "aria-label": "Step", oninput: () => jump(Number(slider.value)),
  });
  const caption = html("p", { class: "caption", "aria-live": "polite" });
  const timeline = drawTimeline(game, rounds, jump);
  const seats = game.players.map((place) =>
    html("section", { class: "card seat" }, html("h2", {}, playerLink(place)), html("div")));

  function show(step) {
    at = Math.max(0, Math.min(last, step));
    const now = frames[at];
    slider.value = at;
    slider.ariaValueText = now.caption;
    caption.replaceChildren(html("span", { class: "soft" }, `${duration(now.time)} · `), now.caption);
    now.seats.forEach((state, seat) => {
      seats[seat].classList.toggle("active", seat === now.active);
      seats[seat].lastChild.replaceChildren(
        html("p", { class: "status" }, state.status),
        drawRack(state.rack, { added: state.added, room }),
        drawBoard(state.board, frame, state.old ? "old" : ""),
      );
    });
    markRound(timeline, now.round);
  }

  function setTimer(next) {
    clearTimeout(timer);
    timer = next;
    play.ariaLabel = play.textContent = timer === null ? "Play" : "Pause";
  }

  function playFrom(step) {
    show(step);
    const pace = PACE[frames[at].kind] ?? PACE.other;
    setTimer(at < last ? setTimeout(() => playFrom(at + 1), pace) : null);
  }

  function jump(step) {
    setTimer(null);
    show(step);
  }

  function toggle() {
    if (timer === null) playFrom(at === last ? 0 : at + 1);
    else setTimer(null);
  }

  function onKey(event) {
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    if (event.key === " " && event.target.closest("button")) return; // that presses the button
    const step = { ArrowLeft: at - 1, ArrowRight: at + 1, Home: 0, End: last }[event.key];
    if (event.key === " ") toggle();
    else if (step !== undefined) jump(step);
    else return;
    event.preventDefault();
  }

  const used = Object.keys(MARKS).filter((kind) => frames.some((step) => step.kind === kind));
  return {
    title: `Game ${id}`,
    onKey,
    open: () => show(start === "end" ? last : rounds[start - 1]?.frame ?? 0),
    close: () => setTimer(null),
    content: [
      html("p", { class: "lead" }, outcome(game), " · ", html("a", { class: "whole", href: `#game-${id}` }, "Link to this game")),
      html("div", { class: "controls" }, play,
        button("Step back", "←", () => jump(at - 1)), button("Step forward", "→", () => jump(at + 1)), slider),
      caption,
      html("div", { class: `seats${frame.columns > 14 ? " wide" : ""}` }, seats),
      timeline,
      html("p", { class: "key" }, used.map((kind) => html("span", {}, `${MARKS[kind]} ${MARK_NAMES[kind]}`)),
        html("span", {}, "A faded board is from an earlier round."),
        html("span", { class: "extra" }, "Keys: Space plays and pauses, ← and → step, Home and End jump.")),
      ownWords(game),
      html("h2", {}, "Play this deal again"),
      html("p", { class: "soft" }, "Its seed is ", html("code", {}, game.seed), "."),
      commandBlock(game.command),
    ],
  };
}
