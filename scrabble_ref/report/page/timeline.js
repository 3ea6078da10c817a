// A replay's timeline: a column for each round, a row for each seat, and a mark for what it did.

const MARKS = { go: "●", late: "○", illegal: "✕", pass: "–", leave: "↩", fault: "⚠" };
const MARK_NAMES = {
  go: "called go", late: "finished too late", illegal: "illegal board",
  pass: "passed", leave: "stopped playing", fault: "fault",
};

// Long names are cut in the timeline, so a letter ties each row to its seat.
const seatLetter = (seat) => html("span", { class: "letter", "aria-hidden": "true" }, (seat + 10).toString(36).toUpperCase());

const markKey = (kinds) => kinds.map((kind) => html("span", {}, `${MARKS[kind]} ${MARK_NAMES[kind]}`));

// Each round and mark notes the frame from which it is known.
function drawTimeline(game, rounds, jump) {
  const mark = ({ kind, took, frame }) => html(
    "span",
    { class: kind, title: MARK_NAMES[kind], role: "img", "aria-label": MARK_NAMES[kind], "data-from": frame },
    MARKS[kind],
    kind === "go" ? html("small", {}, ` ${duration(took)}`) : " ",
  );
  const column = (at) => ({ "data-round": at + 1, "data-from": rounds[at].dealt, onclick: () => jump(rounds[at]) });
  return html("div", { class: "card scroll timeline" }, html(
    "table",
    { "aria-label": "Timeline of the gos" },
    html("thead", {}, html("tr", {}, html("th", {}, "Round"), rounds.map((_, at) =>
      html("th", column(at), button(at + 1, null, { "aria-label": `Round ${at + 1}` }))))),
    html("tbody", {}, game.players.map((place, seat) => html("tr", {},
      html("th", { scope: "row", title: nameOf(place) }, seatLetter(seat), html("span", { class: "name" }, nameOf(place))),
      rounds.map((round, at) => html("td", column(at), round.marks[seat].map(mark)))))),
  ));
}

// Points out `round`, and hides all that comes after the frame `known`.
function markRound(timeline, round, known) {
  for (const part of timeline.querySelectorAll("[data-from]")) part.hidden = part.dataset.from > known;
  for (const cell of timeline.querySelectorAll("[data-round]")) {
    const now = cell.classList.toggle("now", Number(cell.dataset.round) === round);
    const button = cell.querySelector("button");
    if (!button) continue;
    button.ariaCurrent = now ? "step" : null;
    button.tabIndex = now ? 0 : -1; // a marathon would take fifty presses of Tab
    if (now) timeline.scrollLeft += cell.getBoundingClientRect().left - innerWidth / 2;
  }
}
