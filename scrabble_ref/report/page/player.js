// One player's page.

const GAVE_UP = {
  pass: "It passed", leave: "It had stopped playing", timeout: "Time ran out", illegal: "It handed in an illegal board",
  late_start: "It was still setting up", untaken: "It had not taken its new tile",
};

function citation({ game, round }, suffix) {
  const label = `Game ${game}${round ? `, round ${round}` : round === 0 ? ", set-up" : round === null ? ", at its end" : ""}`;
  const href = `#game-${game}${suffix ?? (round ? `-round-${round}` : "")}`;
  return html("h3", {}, gamesById.has(game) ? html("a", { href }, label) : label);
}

const example = (...children) => html("article", { class: "card example" }, children);
const boardBox = (board) => html("div", { class: "scroll" }, drawBoard(board));
const section = (id, title, summary, ...children) =>
  html("section", { id }, html("h2", {}, title), summary && html("p", { class: "soft" }, summary), children);
const shown = (examples, total) =>
  examples.length < total ? ` ${number(examples.length)} ${examples.length === 1 ? "is" : "are"} shown.` : "";

function figures(player) {
  const figure = (title, value, note) =>
    html("div", { class: "card" }, html("dt", {}, title), html("dd", {}, value, html("small", {}, note)));
  if (player.figures) return html("dl", { class: "figures" }, player.figures.map((row) => figure(...row))); // a grading
  const time = (seconds) => (seconds === null ? "–" : duration(seconds * 1e6));
  return html(
    "dl",
    { class: "figures" },
    player.why_unranked ? figure("Rank", "–", player.why_unranked) : [
      figure("Rank", player.rank, `of ${count(report.players.filter(({ rank }) => rank).length, "player")}`),
      figure("Rating", number(player.rating), `${number(player.low)} to ${number(player.high)}`),
    ],
    figure("Wins", number(player.wins), `of ${count(player.games, "game")}`),
    figure("Per board", time(player.median_time), "median"),
    figure("Last round", time(player.last_round_time), "median"),
  );
}

function outrunSummary({ behind, unfinished }, hasCauses) {
  return [
    behind.rounds > 0 && `In ${count(behind.rounds, "round")} it finished after a rival's go, ` +
      `by a median of ${duration(behind.median)}.`,
    unfinished.rounds > 0 && hasCauses && `In ${count(unfinished.rounds, "other round")} a rival called go first, after a ` +
      `median of ${duration(unfinished.median)}. The cause above may have cost it those too.`,
    unfinished.rounds > 0 && !hasCauses && `In ${count(unfinished.rounds, "round")} it was outrun: it was still working when a ` +
      `rival called go, after a median of ${duration(unfinished.median)}. How much longer it needed is not known.`,
  ].filter(Boolean).join(" ");
}

function causesSection({ causes }) {
  return causes.length > 0 && section("causes", "Why it lost rounds", "",
    causes.map((cause) => html("p", { class: "notice" }, cause)));
}

function timesSection({ times, outrun, causes }) {
  const title = "Time per board";
  const summary = outrunSummary(outrun, causes.length > 0);
  if (!times.length) return section("times", title, summary || "It finished no legal board.");
  const width = Math.max(300, document.querySelector("main").clientWidth - 34);
  return section(
    "times",
    title,
    summary,
    html("div", { class: "card" }, drawTimes(times, report.times, width),
      html("details", { class: "scroll" }, html("summary", {}, "The figures"), timesTable(times))),
    html("p", { class: "key" }, "Dots are its medians, with a bar up to the 90th percentile. " +
      (report.times.length ? "The dashed line is the median of all players. " : "") +
      "Only finished boards count, so a slow player's times are its lucky ones."),
  );
}

function faultsSection({ faults, totals }, place) {
  const hint = report.private ? "" : " Messages and tracebacks are in the author's private report.";
  const summary = `${count(totals.faults, "fault")}.${shown(faults, totals.faults)}${hint} ` +
    "Each command plays the entry's side of that game again, with no rival. " +
    "Run it in a folder that holds the entry, and any word list or contest.toml that the contest handed out. " + report.naming;
  return section("faults", "Faults", totals.faults ? summary : "None.",
    html("div", { class: "stack" }, faults.map((fault, at) => example(
      citation(fault, addressOf("fault", fault, place)),
      fault.rack && drawRack(fault.rack),
      html("p", { class: "bad" }, fault.message),
      fault.traceback && html("details", faults.findIndex((f) => f.message === fault.message) === at ? { open: "" } : {},
        html("summary", {}, "Traceback"), html("pre", {}, fault.traceback)),
      commandBlock(fault.command),
      fault.rerun && html("p", { class: "soft" }, "With its rivals, for the organiser, in the database's folder:"),
      fault.rerun && commandBlock(fault.rerun),
    ))));
}

function threadsSection({ threads }) {
  return threads.length > 0 && section("threads", "Exceptions in its threads",
    `These are not faults: it played on. ${report.naming}`,
    html("div", { class: "stack" }, threads.map((item) =>
      example(citation(item), html("pre", {}, item.text), commandBlock(item.command)))));
}

function illegalSection({ illegal, totals }, place) {
  const summary = `${count(totals.illegal, "illegal board")}.${shown(illegal, totals.illegal)} ` +
    "A cross marks each wrong square.";
  return section("illegal", "Illegal boards", totals.illegal ? summary : "None.",
    html("div", { class: "cards" }, illegal.map((item) =>
      example(citation(item, addressOf("illegal", item, place)), drawRack(item.rack), item.board && boardBox(item.board),
        html("p", {}, item.message)))));
}

function missedSection({ missed, causes, totals: { givenUp, solvable, impossible } }) {
  const how = causes.length ? "It missed a rack, for the cause above or another," : "It gave up, or had only illegal boards,";
  const summary = `${how} ${count(givenUp, "time")}.` + (solvable + impossible
    ? ` Of the ${count(solvable + impossible, "different rack")} that the solver settled, ${number(solvable)} had a board ` +
      `and ${number(impossible)} had none.${shown(missed, solvable)}`
    : "");
  return section("missed", "Boards that it missed", givenUp ? summary : "It never gave up on a rack.",
    html("div", { class: "cards" }, missed.map((item) => example(
      citation(item),
      drawRack(item.rack),
      html("p", {}, `${GAVE_UP[item.how]}, but this board is legal:`),
      boardBox(item.board),
    ))));
}

function printedSection({ printed }) {
  return printed.length > 0 && section("printed", "Output", "From the first games in which it printed.",
    html("div", { class: "stack" }, printed.map((item) => example(citation(item), html("pre", {}, item.text)))));
}

function rivalsSection({ rivals }, player) {
  return rivals.length > 0 && section("rivals", "Against each rival", "",
    html("ul", { class: "list" }, rivals.map(([place, wins, games]) => html("li", {},
      html("a", { href: listAddress({ player, rival: place }) },
        html("span", { class: "grow" }, nameOf(place)),
        html("span", { class: "fixed" }, `won ${number(wins)} of ${number(games)}`))))));
}

function playerView(place) {
  const player = report.players[place];
  if (!player?.page) return null;
  const sections = [
    causesSection, timesSection, faultsSection, threadsSection, illegalSection, missedSection, printedSection,
    rivalsSection,
  ];
  return {
    title: player.name,
    content: [
      figures(player),
      sections.map((draw) => draw(player.page, place)),
      section("own-games", "Games", "", gameFinder({ player: place }, { filters: ["rival", "result"] })),
    ],
  };
}
