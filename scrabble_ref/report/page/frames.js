// One game as the frames of a replay. Its steps are written by replays.py.

// A frame is all that is on the table after a step. Each round notes who did what at which
// frame, the frame of its deal, and the frame of its go.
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
      const tiles = [...seats[0].rack].length;
      rounds.push({ tiles, marks: seats.map(() => []), dealt: frames.length, frame: frames.length });
      caption = `Round ${rounds.length}: ${count(tiles, "tile")} each.`;
    } else if (kind === "go" || kind === "late") {
      [round, mine.board, took] = details;
      mine.old = kind === "late";
      mine.status = `${kind === "go" ? "Go" : `Round ${round}'s board, late,`} after ${duration(took)}`;
      caption = kind === "go" ? `${name} calls go after ${duration(took)}.` : `${name} finishes round ${round} too late.`;
    } else if (kind === "illegal") {
      [round, mine.board] = details;
      const late = round < rounds.length ? ` for round ${round}, which is over` : "";
      Object.assign(mine, { old: false, status: "Illegal board" });
      caption = `${name} hands in an illegal board${late}. ${details[2]}`;
    } else if (kind === "pass") {
      const refused = mine.status === "Illegal board";
      if (!refused) mine.status = "Passed";
      caption = `${name} passes${refused ? ", as its board was illegal" : ""}.`;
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
    const marks = kind in MARKS && rounds[round - 1]?.marks[seat];
    if (marks && !marks.some((mark) => mark.kind === kind)) marks.push({ kind, took, frame: frames.length });
    if (kind === "go" || kind === "stall") rounds.at(-1).frame = frames.length;
    // An illegal board is shown with the rack that it was judged by, even if another tile has come since.
    frames.push({ kind, time, seats, active, caption, round: kind === "illegal" ? round : rounds.length });
  }
  addAddresses(frames, rounds);
  return { frames, rounds };
}

// A frame's address is what follows `#game-12` in a link to it. A round's own address is that of its go.
function addAddresses(frames, rounds) {
  const steps = [];
  for (const frame of frames) {
    steps[frame.round] = (steps[frame.round] ?? 0) + 1;
    frame.address = `-round-${frame.round}-step-${steps[frame.round]}`;
  }
  rounds.forEach((round, at) => (frames[round.frame].address = `-round-${at + 1}`));
  frames[0].address = "";
  frames.at(-1).address = "-end";
}

function frameAt(address, { frames, rounds }) {
  const exact = frames.findIndex((frame) => frame.address === address);
  return exact >= 0 ? exact : rounds[address.match(/^-round-(\d+)/)?.[1] - 1]?.frame ?? 0;
}

// The address of the frame in which the player at `place` has its fault, or hands in this illegal board.
function addressOf(kind, { game: id, round, board }, place) {
  const game = gamesById.get(id);
  return game && framesOf(game).frames.find((frame) =>
    frame.kind === kind && game.players[frame.active] === place &&
    (kind === "fault" || (frame.round === round && frame.seats[frame.active].board === board)))?.address;
}
