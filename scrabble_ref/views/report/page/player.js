// One player's page.

const GAVE_UP = { pass: "It passed", leave: "It had stopped playing", timeout: "Time ran out" };

function citation({ game, round }, suffix = "") {
  const label = `Game ${game}${round ? `, round ${round}` : ""}`;
  const href = `#game-${game}${round ? `-round-${round}` : suffix}`;
  return html("h3", {}, gamesById.has(game) ? html("a", { href }, label) : label);
}

const example = (...children) => html("article", { class: "card example" }, children);
const section = (id, title, summary, ...children) =>
  html("section", { id }, html("h2", {}, title), summary && html("p", { class: "soft" }, summary), children);
const shown = (examples, total) =>
  examples.length < total ? ` ${number(examples.length)} ${examples.length === 1 ? "is" : "are"} shown.` : "";

function figures(player) {
  const figure = (title, value, note) =>
    html("div", { class: "card" }, html("dt", {}, title), html("dd", {}, value, html("small", {}, note)));
  const time = player.median_time === null ? "–" : duration(player.median_time * 1e6);
  return html(
    "dl",
    { class: "figures" },
    figure("Rank", player.rank, `of ${count(report.players.length, "player")}`),
    figure("Rating", number(player.rating), `${number(player.low)} to ${number(player.high)}`),
    figure("Wins", number(player.wins), `of ${count(player.games, "game")}`),
    figure("Per board", time, "median"),
  );
}

function timesSection({ times }) {
  const title = "Time per board";
  if (!times.length) return section("times", title, "It finished no legal board.");
  const width = Math.max(300, document.querySelector("main").clientWidth - 34);
  return section(
    "times",
    title,
    "",
    html("div", { class: "card" }, drawTimes(times, report.times, width),
      html("details", { class: "scroll" }, html("summary", {}, "The figures"), timesTable(times))),
    html("p", { class: "key" }, "Dots are its medians, with a bar up to the 90th percentile. The dashed line " +
      "is the median of all players. Only finished boards count, so a slow player's times are its lucky ones."),
  );
}

function faultsSection({ faults, totals }) {
  const hint = report.private ? "" : " Messages and tracebacks are in the author's private report.";
  const summary = `${count(totals.faults, "fault")}.${shown(faults, totals.faults)}${hint} ` +
    "Each command plays that deal again, in a folder that holds the entries.";
  return section("faults", "Faults", totals.faults ? summary : "None.",
    html("div", { class: "stack" }, faults.map((fault, at) => example(
      citation(fault, "-end"),
      html("p", { class: "bad" }, fault.message),
      fault.traceback && html("details", faults.findIndex((f) => f.message === fault.message) === at ? { open: "" } : {},
        html("summary", {}, "Traceback"), html("pre", {}, fault.traceback)),
      commandBlock(fault.command),
    ))));
}

function illegalSection({ illegal, totals }) {
  const summary = `${count(totals.illegal, "illegal board")}.${shown(illegal, totals.illegal)} ` +
    "A cross marks each wrong square.";
  return section("illegal", "Illegal boards", totals.illegal ? summary : "None.",
    html("div", { class: "cards" }, illegal.map((item) =>
      example(citation(item), drawRack(item.rack), item.board && drawBoard(item.board), html("p", {}, item.message)))));
}

function missedSection({ missed, totals: { givenUp, solvable, impossible } }) {
  const summary = `It gave up ${count(givenUp, "time")}. Of the ` +
    `${count(solvable + impossible, "different rack")} that the solver settled, ${number(solvable)} had a board ` +
    `and ${number(impossible)} had none.${shown(missed, solvable)}`;
  return section("missed", "Boards that it missed", givenUp ? summary : "It never gave up on a rack.",
    html("div", { class: "cards" }, missed.map((item) => example(
      citation(item),
      drawRack(item.rack),
      html("p", {}, `${GAVE_UP[item.how]}, but this board is legal:`),
      drawBoard(item.board),
    ))));
}

function printedSection({ printed }) {
  return printed.length > 0 && section("printed", "Output", "From the first games in which it printed.",
    html("div", { class: "stack" }, printed.map((item) => example(citation(item), html("pre", {}, item.text)))));
}

function rivalsSection({ rivals }) {
  return rivals.length > 0 && section("rivals", "Against each rival", "",
    html("ul", { class: "list" }, rivals.map(([place, wins, games]) => html("li", {}, html("div", {},
      html("span", { class: "grow" }, playerLink(place)),
      html("span", { class: "fixed" }, `won ${number(wins)} of ${number(games)}`))))));
}

function playerView(place) {
  const player = report.players[place];
  if (!player?.page) return null;
  const games = gamesOf(place);
  const sections = [timesSection, faultsSection, illegalSection, missedSection, printedSection, rivalsSection];
  const included = `${number(games.length)} of its ${count(player.games, "game")} can be replayed.`;
  return {
    title: player.name,
    content: [
      figures(player),
      sections.map((draw) => draw(player.page)),
      section("own-games", "Games", included, gameList(games)),
    ],
  };
}
