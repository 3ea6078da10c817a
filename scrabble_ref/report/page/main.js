// The address after the # chooses what is shown, so that Back works and every view has a link.
//
// A view is a title, its content, and perhaps `open(signal)`, which is called each time that it is put on
// the page. The signal is aborted when the reader leaves. Each entry in the browser's history keeps its own
// view, so Back finds the lists, the filters, the scroll and the focus as they were left.

const overview = document.getElementById("overview");
const viewHolder = document.getElementById("view");
const reportTitle = document.title;
const visits = new Map();
let [visit, leaving] = [null, null];

// Null for the first page.
function viewFor(hash) {
  const player = hash.match(/^#player-(\d+)$/);
  const list = hash.match(/^#games-of-(?:all|(\d+)(?:-against-(\d+))?(?:-(won|lost|neither))?)$/);
  const game = hash.match(/^#(game|final)-(\d+)(-round-\d+(?:-step-\d+)?|-end|)$/);
  const absent = (title, why) => ({ title, content: [html("p", {}, why)] });
  const noPage = absent("No such page", "This report has no page for that player.");
  const place = (row) => row && row - 1;
  if (player) return playerView(place(player[1])) ?? noPage;
  if (list) return listView({ ...(list[1] && { player: place(list[1]) }), rival: place(list[2]), result: list[3] }) ?? noPage;
  if (hash.startsWith("#show-knockout"))
    return knockoutView(Number(hash.match(/-(\d+)$/)?.[1] ?? 0)) ?? absent("No knockout", "This contest has had none.");
  if (hash.startsWith("#final") && !game) return finalsView(); // a mistyped link must not show the standings
  if (!game) return null;
  return gameView(Number(game[2]), game[3], game[1] === "final") ?? absent(`Game ${game[2]} is not in this report`, selection());
}

// Makes the address follow a change within a view, with no new entry in the history.
function setAddress(hash) {
  history.replaceState(history.state, "", hash);
}

function newVisit() {
  const view = viewFor(location.hash);
  const heading = view && html("h1", { tabindex: -1 }, view.title);
  history.replaceState(Math.random(), ""); // a count would repeat after a reload, which keeps the history
  visits.set(history.state, { view, focus: heading, node: view && html("div", {}, heading, view.content) });
  return visits.get(history.state);
}

function route() {
  leaving?.abort();
  leaving = new AbortController();
  viewHolder.replaceChildren();
  visit = visits.get(history.state) ?? newVisit();
  const { view, node, focus, scroll } = visit;
  overview.hidden = Boolean(view);
  viewHolder.hidden = !view;
  document.title = view ? `${view.title} · ${reportTitle}` : reportTitle;
  if (view) viewHolder.append(node);
  view?.open?.(leaving.signal);
  focus?.focus();
  scrollTo(0, scroll ?? 0);
  if (!view && scroll === undefined) document.getElementById(location.hash.slice(1))?.scrollIntoView();
  markOverflow();
}

if (isProbe) {
  parent.postMessage(report.live, "*");
} else {
  history.scrollRestoration = "manual";
  document.getElementById("games").append(gamesSection());
  fillKnockoutSection();
  addEventListener("popstate", route);
  addEventListener("scroll", () => (visit.scroll = scrollY));
  addEventListener("click", ({ target }) => Object.assign(visit, { scroll: scrollY, focus: target.closest("main a") }));
  addEventListener("scroll", markOverflow, { capture: true });
  addEventListener("resize", markOverflow);
  comeBack(route);
  if (report.live) follow();
}
