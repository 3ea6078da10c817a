// Time per board by rack size. A row is [tiles, boards, median, 90th percentile], in microseconds.

function drawTimes(rows, field, width) {
  const [height, left, right, top, bottom] = [240, 58, 14, 12, 44];
  const sizes = [...rows, ...field].map(([size]) => size);
  const [least, most] = [Math.min(...sizes), Math.max(...sizes)];
  const power = (time) => Math.log10(Math.max(time, 1));
  const powers = [...rows.flatMap((row) => row.slice(2)), ...field.map((row) => row[2])].map(power);
  const low = Math.floor(Math.min(...powers));
  const high = Math.max(Math.ceil(Math.max(...powers)), low + 1);
  const x = (size) => left + ((size - least + 0.5) / (most - least + 1)) * (width - left - right);
  const y = (time) => top + ((high - power(time)) / (high - low)) * (height - top - bottom);
  const points = (line) => line.map(([size, , median]) => `${x(size)},${y(median)}`).join(" ");

  const axes = [];
  for (let time = 10 ** low; time <= 10 ** high; time *= 10) {
    const label = time >= 1e6 ? `${time / 1e6} s` : `${time / 1e3} ms`;
    axes.push(
      svg("line", { class: "rule", x1: left, x2: width - right, y1: y(time), y2: y(time) }),
      svg("text", { x: left - 6, y: y(time) + 4, "text-anchor": "end" }, label),
    );
  }
  const stride = Math.ceil((most - least + 1) / ((width - left) / 28));
  for (let size = least; size <= most; size += stride)
    axes.push(svg("text", { x: x(size), y: height - 26, "text-anchor": "middle" }, size));

  return svg(
    "svg",
    { class: "chart", viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": "Time per board by rack size" },
    axes,
    svg("text", { x: (left + width - right) / 2, y: height - 6, "text-anchor": "middle" }, "tiles in the rack"),
    svg("polyline", { class: "field", points: points(field) }),
    svg("polyline", { points: points(rows) }),
    rows.map(([size, , median, slow]) => [
      svg("line", { class: "whisker", x1: x(size), x2: x(size), y1: y(median), y2: y(slow) }),
      svg("circle", { cx: x(size), cy: y(median), r: 4 }, svg("title", {}, `${size} tiles: ${duration(median)}`)),
    ]),
  );
}

function timesTable(rows) {
  const titles = ["Tiles", "Boards", "Median", "90% within"];
  return html(
    "table",
    {},
    html("thead", {}, html("tr", {}, titles.map((title) => html("th", { scope: "col" }, title)))),
    html("tbody", {}, rows.map(([size, boards, ...times]) =>
      html("tr", {}, [size, number(boards), ...times.map(duration)].map((cell) => html("td", {}, cell))))),
  );
}
