// Draws the lanes of `play --timeline` for the stretch of time in view. Times are in microseconds.

const { bounds, players, causes } = report;
const lanes = report.lanes.map((lane) => ({
  ...lane,
  spans: lane.spans.map(([start, end, work, cpu, waits, cause, round]) => ({ start, end, work, cpu, waits, cause, round })),
}));
const chart = document.getElementById("lanes");
const gameEnd = bounds.at(-1);
const view = { from: 0, to: 1, chosen: null, rows: [], left: 0, width: 1 };
const BAR = 18;
const LETTER = 6.4; // about the width of one, in pixels

const xOf = (time) => view.left + ((time - view.from) / (view.to - view.from)) * view.width;
const timeAt = (x) => view.from + ((x - view.left) / view.width) * (view.to - view.from);
const clipped = (time) => xOf(Math.min(view.to, Math.max(view.from, time)));
const inView = ({ start, end }) => end >= view.from && start <= view.to;
const cut = (text, width) => (text.length * LETTER <= width ? text : `${text.slice(0, Math.max(0, width / LETTER - 1))}…`);
const laneName = ({ name, seat }) => (seat >= 0 && name === `CompetitorThread ${players[seat].name}` ? "CompetitorThread" : name);

// The same rule as `stale_work` in lanes.py.
function staleFrom(lane, span) {
  const counts = lane.isPlayers && span.work && span.round > 0 && span.round < bounds.length && span.start < gameEnd;
  return counts ? Math.min(span.end, Math.max(span.start, bounds[span.round])) : span.end;
}

// Windows counts a thread's CPU time in steps of 16 ms, which says nothing of a short span.
const knowsCpu = (span) => span.cpu >= 0 && (report.fineCpu || span.work > 100_000);

// On a narrow screen each name goes above its lane, and leaves the whole width to the bars.
function layOut(keepRows) {
  const isNarrow = chart.clientWidth < 600;
  view.left = isNarrow ? 0 : 190;
  view.width = chart.clientWidth - view.left;
  if (keepRows) return;
  let [y, seat] = [8, -1];
  const isAlive = ({ spans }) => inView({ start: spans[0].start, end: spans.at(-1).end });
  view.rows = lanes
    .filter((lane, at) => lane.seat !== lanes[at - 1]?.seat || isAlive(lane))
    .map((lane) => {
      const isFirst = lane.seat !== seat;
      seat = lane.seat;
      y += (isFirst ? 34 : 0) + (isNarrow ? 15 : 0);
      const row = { lane, y, heading: isFirst && y - (isNarrow ? 23 : 8) };
      y += BAR + 6;
      return row;
    });
  chart.setAttribute("height", y + 6);
}

// A lane has one path for each colour, however many spans it has.
function bars({ lane, y }) {
  const paths = { wait: "", "work held": "", work: "", "stale held": "", stale: "", stripes: "" };
  const labels = [];
  const box = (kind, start, end, height = BAR) => {
    if (end <= start || !inView({ start, end })) return 0;
    const [x, width] = [clipped(start), Math.max(0.7, clipped(end) - clipped(start))];
    paths[kind] += `M${x.toFixed(1)} ${y + BAR}h${width.toFixed(1)}v${-height}h${-width.toFixed(1)}z`;
    return width;
  };
  const label = (time, text, attributes) => labels.push(svg("text", { x: clipped(time) + 5, y: y + 13, ...attributes }, text));
  for (const span of lane.spans.filter(inView)) {
    const { start, end } = span;
    if (!span.work) {
      const width = box("wait", start, end);
      const what = causes[span.cause]?.[0];
      if (what && width > 44) label(start, (what.length + 12) * LETTER < width ? `waits for ${what}` : cut(what, width - 8));
      continue;
    }
    const stale = staleFrom(lane, span);
    const running = (knowsCpu(span) ? Math.min(span.cpu, span.work) : span.work) / (end - start);
    for (const [kind, from, to] of [["work", start, stale], ["stale", stale, end]]) {
      box(`${kind} held`, from, to);
      box(kind, from, to, Math.max(1.5, BAR * running));
    }
    if (span.waits) box("stripes", start, end);
    else if (clipped(end) - clipped(stale) > 56) label(stale, duration(end - stale), { class: "figure" });
  }
  const drawn = Object.entries(paths).filter(([, d]) => d);
  return [drawn.map(([kind, d]) => svg("path", { class: `bar ${kind}`, d })), labels];
}

function arrows() {
  const middles = new Map(view.rows.map(({ lane, y }) => [lane, y + BAR / 2]));
  return report.arrows.flatMap(([kind, , source, sent, target, received]) => {
    const [x1, y1, x2, y2] = [xOf(sent), middles.get(lanes[source]), xOf(received), middles.get(lanes[target])];
    const showsAnEnd = [sent, received].some((time) => inView({ start: time, end: time }));
    if (!y1 || !y2 || !showsAnEnd) return [];
    const angle = Math.atan2(y2 - y1, x2 - x1);
    const barb = (turn) => `${x2 - 7 * Math.cos(angle + turn)} ${y2 - 7 * Math.sin(angle + turn)}`;
    const d = kind === "refused" ? `M${x2 - 4} ${y2 - 4}l8 8m0 -8l-8 8` : `M${x1} ${y1}L${x2} ${y2}M${barb(0.45)}L${x2} ${y2}L${barb(-0.45)}`;
    return svg("path", { class: `arrow to-${kind}`, d });
  });
}

function names({ lane, y, heading }) {
  const player = players[lane.seat];
  const place = view.left ? { y: y + 13 } : { y: y - 4 };
  return [
    heading && [
      svg("line", { class: "rule", x2: "100%", y1: heading - 20, y2: heading - 20 }),
      svg("text", { class: "name strong", y: heading }, cut(player.name, view.width - 90), player.inProcess && " · in a process"),
    ],
    svg("text", { class: player ? "name" : "name strong", ...place }, svg("title", {}, lane.name), cut(laneName(lane), (view.left || view.width) - 8)),
  ];
}

const roundsInView = () => bounds.slice(1).map((end, at) => ({ start: bounds[at], end, round: at + 1 })).filter(inView);
const band = ({ start, end, round }, height) =>
  round % 2 === 1 && svg("rect", { class: "band", x: clipped(start), width: clipped(end) - clipped(start), height });

function axis() {
  const least = ((view.to - view.from) / view.width) * 80;
  const unit = 10 ** Math.floor(Math.log10(least));
  const step = unit * [1, 2, 5, 10].find((n) => n * unit >= least);
  const [size, name] = step >= 1e5 ? [1e6, "s"] : [1e3, "ms"];
  const ticks = [];
  for (let n = Math.max(0, Math.ceil(view.from / step)); n * step < view.to; n++) {
    const x = xOf(n * step);
    ticks.push(svg("line", { class: "rule", x1: x, x2: x, y1: 28, y2: 46 }));
    if (x < view.left + view.width - 50) ticks.push(svg("text", { x: x + 4, y: 40 }, `${+((n * step) / size).toFixed(4)} ${name}`));
  }
  const titles = roundsInView().map((each) => {
    const [x, width] = [clipped(each.start), clipped(each.end) - clipped(each.start)];
    const wordings = [`Round ${each.round}: ${report.outcomes[each.round - 1]}`, `Round ${each.round}`, `${each.round}`];
    const text = wordings.find((words) => words.length * (LETTER + 0.8) + 4 < width);
    return [band(each, 46), text && svg("text", { class: "strong", x: x + width / 2, y: 18, "text-anchor": "middle" }, text)];
  });
  return svg("g", {}, titles, ticks, view.left > 0 && svg("text", { y: 40 }, "Real time since the deal"));
}

function draw(keepRows = false) {
  layOut(keepRows);
  const [rounds, row, span] = [roundsInView(), view.rows.find(({ lane }) => lane === view.chosen?.lane), view.chosen?.span];
  const outline = row && inView(span) && { x: clipped(span.start), y: row.y, width: Math.max(1, clipped(span.end) - clipped(span.start)) };
  chart.classList.toggle("crowded", rounds.length > 4);
  chart.replaceChildren(
    svg("pattern", { id: "stripes", width: 4, height: 4, patternUnits: "userSpaceOnUse" }, svg("rect", { width: 1.5, height: 4 })),
    svg("clipPath", { id: "plot" }, svg("rect", { x: view.left, width: view.width, height: "100%" })),
    svg("g", { "clip-path": "url(#plot)" }, rounds.map((each) => band(each, "100%")), view.rows.map(bars), arrows(),
      outline && svg("rect", { class: "chosen", height: BAR, ...outline })),
    svg("g", {}, view.rows.map(names)),
  );
  document.getElementById("axis").replaceChildren(axis());
}

// One span, in words.
function described(lane, span) {
  const who = html("b", {}, lane.seat < 0 ? lane.name : `${players[lane.seat].name}, ${laneName(lane)}`);
  const [what, place, code] = causes[span.cause] ?? [];
  const cause = [` for ${what}`, place && ` at ${place}`, code ? [": ", html("code", {}, code)] : "."];
  const length = duration(span.end - span.start);
  if (!span.work && span.waits) return [who, ` waited ${length}`, span.waits > 1 && ` in ${span.waits} waits, the last`, cause];
  const stale = ((span.end - staleFrom(lane, span)) * span.work) / (span.end - span.start);
  const held = span.work - span.cpu;
  return [
    who,
    ` worked for ${duration(span.work)}`,
    lane.isPlayers && span.round > 0 && ` on the rack of round ${span.round}`,
    ". ",
    stale > 0 && html("span", { class: "bad" }, `${duration(stale)} of that was stale. `),
    !knowsCpu(span) && "Its CPU time is not known, so it may have been waiting for the GIL or something unrecorded. ",
    knowsCpu(span) && held > span.work / 20 && `For ${duration(held)} it did not run: it waited for the GIL, a core or something unrecorded. `,
    span.waits > 0 && [`Merged with that are ${count(span.waits, "short wait")}, ${duration(span.end - span.start - span.work)} in all, the last`, cause],
  ];
}
