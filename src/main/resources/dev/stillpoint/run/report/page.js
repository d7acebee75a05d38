"use strict";
// Draws each .chart from its data-chart attribute. Values are transformed here and drawn on
// linear scales, so that a logarithmic axis can hold step 0 and span any range.

const COLOURS = ["#1f66c1", "#d9730d", "#1a8a5a", "#b5369b", "#6b54d3", "#c53030", "#0e8a9c", "#6b7280"];
// Five dashes and seven markers tell 35 curves apart without their colours.
const DASHES = [[], [14, 4], [2, 3], [11, 3, 3, 3], [9, 3, 2, 3, 2, 3]];
const MARKERS = [
  "m-3.5,0a3.5,3.5 0 1 0 7,0a3.5,3.5 0 1 0 -7,0z", "m-3,-3h6v6h-6z", "m0,-4.5l4,7h-8z", "m0,-4.5l4.5,4.5l-4.5,4.5l-4.5,-4.5z",
  "m0,4.5l4,-7h-8z", "m-1,-4.5h2v3.5h3.5v2h-3.5v3.5h-2v-3.5h-3.5v-2h3.5z", "m-4,-4l8,8v-8l-8,8z",
];
const PLAIN = { to: (v) => v, from: (v) => v };
const LOG = { to: Math.log10, from: (v) => 10 ** v, log: true };
const LOG_FROM_ZERO = {
  to: (v) => (v < 1 ? (v - 1) / 3 : Math.log10(v)),
  from: (v) => (v < 0 ? 3 * v + 1 : 10 ** v),
  log: true,
};

function format(value, digits) {
  const rounded = Number(value.toPrecision(digits));
  const size = Math.abs(rounded);
  return size === 0 || (size >= 1e-3 && size < 1e6)
    ? rounded.toLocaleString("en-US", { maximumSignificantDigits: digits })
    : rounded.toExponential().replace("e+", "e");
}

function evenTicks(low, high, most, least) {
  const rough = (high - low) / most;
  const unit = 10 ** Math.floor(Math.log10(rough));
  const gap = Math.max(least, unit * [1, 2, 5, 10, 20].find((m) => m * unit >= rough));
  const first = Math.ceil(low / gap);
  return Array.from({ length: Math.floor(high / gap) - first + 1 }, (_, k) => (first + k) * gap);
}

// Round values between two drawn positions, no two of them closer than the least gap.
function ticks(scale, min, max, most, least) {
  const [low, high] = [scale.from(min), scale.from(max)];
  if (!scale.log || max - min < 0.5) return evenTicks(low, high, most, least);
  const perDecade = most / (max - min);
  const multiples = perDecade > 7 ? [1, 2, 3, 5, 7] : perDecade > 2.5 ? [1, 2, 5] : [1];
  const powers = evenTicks(Math.floor(min), max, most + 1, 1);
  return [0, ...powers.flatMap((power) => multiples.map((m) => m * 10 ** power))]
    .filter((v) => (v === 0 || v >= least) && scale.to(v) >= min - 1e-9 && scale.to(v) <= max);
}

function axis(scale, spacing, least, settings) {
  const room = (u, index) => (index === 0 ? u.width : u.height) / spacing;
  return {
    stroke: "#596474",
    font: "12px system-ui, sans-serif",
    labelFont: "13px system-ui, sans-serif",
    labelSize: 20,
    grid: { stroke: "#eceff3", width: 1 },
    ticks: { show: false },
    splits: (u, index, min, max) => ticks(scale, min, max, room(u, index), least).map(scale.to),
    values: (u, splits) => splits.map((v) => format(scale.from(v), 9)),
    ...settings,
  };
}

function padded(scale, min, max) {
  const flat = max - min <= 1e-5 * (scale.log ? 1 : Math.abs(max));
  const margin = flat ? 0.3 : 0.06 * (max - min);
  return [min - margin, max + margin];
}

// Curves have steps of their own, so each shows its nearest point. None does outside the plot.
function nearest(u, series, index) {
  const [xs, ys] = [u.data[0], u.data[series]];
  if (index === null) return null;
  let best = null;
  ys.forEach((y, i) => {
    if (y != null && (best === null || Math.abs(xs[i] - xs[index]) < Math.abs(xs[best] - xs[index]))) best = i;
  });
  return best;
}

// uPlot needs distinct positions, so a vertical stretch of a curve leans a little.
function rising(xs) {
  const lean = 1e-9 * (xs.at(-1) - xs[0] || 1);
  let last = -Infinity;
  return xs.map((x) => (last = x > last ? x : last + lean));
}

// How a curve is drawn. A guide is thin and dashed, and has the open marker of the curve that it belongs to.
function penOf(curve, all) {
  const curves = all.filter((other) => !other.dashed);
  const few = curve.x.length <= 16;
  const alone = curve.x.length === 1;
  const marked = curve.pen >= 0 && (curves.length > 1 || alone || (few && !curve.dashed));
  const colour = curve.pen < 0 ? COLOURS.at(-1) : COLOURS[curve.pen % COLOURS.length];
  return {
    colour,
    width: alone ? 0 : curve.dashed ? 1.25 : 2,
    dash: curve.dashed ? [6, 6] : DASHES[curve.pen % DASHES.length],
    marker: marked ? MARKERS[curve.pen % MARKERS.length] : "",
    fill: curve.dashed ? "#fff" : colour,
    gap: few ? 0 : 70,
    phase: (0.38 * curve.pen + (curve.dashed ? 0.7 : 0.2)) % 1,
  };
}

// A path of markers on some of the points. Each pen has its own phase, so that curves that coincide all show.
function markers(pen, points) {
  const cell = (i) => Math.floor(points[i][0] / pen.gap - pen.phase);
  const chosen = points.filter((_, i) => pen.marker && (pen.gap === 0 || (i > 0 && cell(i) > cell(i - 1))));
  return chosen.map((point) => `M${point}${pen.marker}`).join("");
}

function pointsOf(u, index, across, up) {
  return u.data[index].flatMap((v, i) => (v == null ? [] : [[across(u.data[0][i]), up(v)].map((at) => +at.toFixed(2))]));
}

function paintMarkers(u) {
  const { ctx, bbox } = u;
  ctx.save();
  ctx.translate(bbox.left, bbox.top);
  ctx.scale(uPlot.pxRatio, uPlot.pxRatio);
  ctx.setLineDash([]);
  const inside = ([x, y]) => x > -1 && y > -1 && x < bbox.width / uPlot.pxRatio + 1 && y < bbox.height / uPlot.pxRatio + 1;
  u.series.forEach(({ pen, show }, index) => {
    if (!pen || !show) return;
    const points = pointsOf(u, index, (v) => u.valToPos(v, "x"), (v) => u.valToPos(v, "y"));
    const path = new Path2D(markers(pen, points.filter(inside)));
    Object.assign(ctx, { fillStyle: pen.fill, strokeStyle: pen.colour, lineWidth: 1 });
    ctx.fill(path);
    ctx.stroke(path);
  });
  ctx.restore();
}

function make(parent, name, attributes, text = "") {
  const node = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const [key, value] of Object.entries(attributes)) node.setAttribute(key, value);
  node.textContent = text;
  parent?.append(node);
  return node;
}

// A curve in SVG, with its markers.
function trace(parent, pen, points, marks = markers(pen, points)) {
  const stroke = pen.colour;
  make(parent, "polyline", { points: points.join(" "), fill: "none", stroke, "stroke-width": pen.width, "stroke-dasharray": pen.dash.join(" ") || "none" });
  make(parent, "path", { d: marks, fill: pen.fill, stroke });
}

// A curve's sample in a legend.
function sample(parent, pen, x, y) {
  trace(parent, pen, [[x, y], [x + 42, y]], markers({ ...pen, gap: 0 }, [[x + 37, y]]));
}

function fillLegend(u) {
  u.root.querySelectorAll(".u-marker").forEach((marker, index) => {
    if (u.series[index].pen) sample(make(marker, "svg", { width: 42, height: 12 }), u.series[index].pen, 0, 6);
  });
}

function draw(element, logSteps) {
  const chart = JSON.parse(element.dataset.chart);
  const bySteps = ["step", "round"].includes(chart.x);
  const across = bySteps ? (logSteps ? LOG_FROM_ZERO : PLAIN) : chart.logX ? LOG : PLAIN;
  const up = chart.logY ? LOG : PLAIN;
  const showX = (v) => (bySteps ? Math.round(v).toLocaleString("en-US") : format(v, 4));
  const series = [{ label: chart.x, value: (u, v) => (v == null ? "" : showX(across.from(v))) }];
  const tables = [];
  const bands = [];
  for (const curve of chart.series) {
    const pen = penOf(curve, chart.series);
    const table = [rising(curve.x.map(across.to)), curve.y.map(up.to)];
    const readout = (u, v, index, at) => {
      if (v == null) return "";
      const i = table[0].indexOf(u.data[0][nearest(u, index, at)]);
      const limits = curve.high?.[i] == null ? "" : ` (${format(curve.low[i], 4)} to ${format(curve.high[i], 4)})`;
      return format(up.from(v), limits ? 4 : 7) + limits;
    };
    series.push({
      label: curve.label, pen, stroke: pen.colour, width: pen.width, spanGaps: true, value: readout,
      dash: pen.dash.map((length) => length * uPlot.pxRatio), points: { show: false },
    });
    if (curve.high?.some((v) => v !== null)) {
      // A lower limit of 0 is off a logarithmic axis, so the band is cut a decade below the mean.
      const low = curve.low.map((v, i) => (v === null || !up.log ? v : Math.max(v, curve.y[i] / 10)));
      table.push(...[curve.high, low].map((limit) => limit.map((v) => (v === null ? null : up.to(v)))));
      bands.push({ series: [series.length, series.length + 1], fill: pen.colour + "30" });
      const limit = { class: "limit", stroke: "#0000", width: 0, spanGaps: true, points: { show: false } };
      series.push({ ...limit }, { ...limit });
    }
    tables.push(table);
  }
  const widest = (u, labels) => 16 + 7 * Math.max(3, ...(labels ?? []).map((label) => label.length));
  return new uPlot({
    width: element.clientWidth,
    height: 270,
    padding: [8, 22, 0, 0],
    series,
    bands,
    cursor: { y: false, dataIdx: nearest },
    legend: { markers: { width: 0 } },
    hooks: { init: [fillLegend], draw: [paintMarkers] },
    scales: {
      x: { time: false, range: (u, min, max) => (min < max ? [min, max] : [min, min + 1]) },
      y: { range: (u, min, max) => (min == null ? [0, 1] : padded(up, min, max)) },
    },
    axes: [
      axis(across, chart.logX ? 100 : 75, bySteps ? 1 : 0, { size: 28, label: chart.x }),
      axis(up, 36, 0, { size: widest, label: chart.y }),
    ],
  }, uPlot.join(tables), element);
}

for (const search of document.querySelectorAll(".intervals input")) {
  search.addEventListener("input", () => {
    const wanted = search.value.trim().toLowerCase();
    for (const row of search.parentElement.querySelectorAll("tbody tr")) {
      row.hidden = !row.cells[0].textContent.toLowerCase().includes(wanted);
    }
  });
}

// A table's figures stay on one line each, unless the table would then be cut off.
for (const frame of document.querySelectorAll(".scroll")) {
  for (const cell of frame.querySelectorAll("td + td:not(:has(*))")) {
    // Even then a line must not break after the minus of 5e-7.
    const pieces = cell.textContent.replace(/(±|\bat) (?=\d)/g, "$1\u00a0").split(/([\d.]+e-\d+)/);
    const whole = (textContent) => Object.assign(document.createElement("span"), { className: "whole", textContent });
    cell.replaceChildren(...pieces.map((piece, index) => (index % 2 ? whole(piece) : piece)));
  }
  const fit = () => {
    frame.classList.remove("tight");
    frame.classList.toggle("tight", frame.scrollWidth > frame.clientWidth);
  };
  fit();
  addEventListener("resize", fit);
}

// The plot as it is shown, with its zoom and a legend, as a vector picture.
function picture(u) {
  const [left, top, width, height] = [76, 10, 540, 300];
  const curves = u.series.map((line, index) => ({ ...line, index })).filter((line) => line.pen && line.show);
  const svg = make(null, "svg", { width: 640, height: top + height + 56 + 18 * curves.length, "font-family": "sans-serif", "font-size": 12 });
  svg.setAttribute("viewBox", `0 0 640 ${svg.getAttribute("height")}`);
  make(svg, "rect", { width: "100%", height: "100%", fill: "#fff" });
  const share = (scale, v) => (v - scale.min) / (scale.max - scale.min);
  const across = (v) => left + width * share(u.scales.x, v);
  const up = (v) => top + height * (1 - share(u.scales.y, v));
  [u.scales.x, u.scales.y].forEach((scale, index) => {
    const splits = u.axes[index].splits(u, index, scale.min, scale.max);
    u.axes[index].values(u, splits).forEach((label, i) => {
      const [x, y] = index === 0 ? [across(splits[i]), top + height] : [left, up(splits[i])];
      make(svg, "path", { d: `M${x},${y}${index === 0 ? `v${-height}` : `h${width}`}`, stroke: "#e5e8ed" });
      make(svg, "text", index === 0 ? { x, y: y + 16, "text-anchor": "middle" } : { x: x - 6, y: y + 4, "text-anchor": "end" }, label);
    });
  });
  const title = { "text-anchor": "middle", "font-size": 13 };
  make(svg, "text", { ...title, x: left + width / 2, y: top + height + 36 }, u.axes[0].label);
  make(svg, "text", { ...title, transform: `translate(16,${top + height / 2}) rotate(-90)` }, u.axes[1].label);
  const frame = { x: left, y: top, width, height };
  make(make(svg, "clipPath", { id: "frame" }), "rect", frame);
  const inside = make(svg, "g", { "clip-path": "url(#frame)" });
  const points = (index) => pointsOf(u, index, across, up);
  curves.forEach((line, row) => {
    if (u.series[line.index + 1]?.class) {
      const outline = [...points(line.index + 1), ...points(line.index + 2).reverse()];
      make(inside, "polygon", { points: outline.join(" "), fill: line.pen.colour, "fill-opacity": 0.19 });
    }
    trace(inside, line.pen, points(line.index));
    const y = top + height + 58 + 18 * row;
    sample(svg, line.pen, left, y - 4);
    make(svg, "text", { x: left + 50, y }, line.label);
  });
  make(svg, "rect", { ...frame, fill: "none", stroke: "#596474" });
  return `data:image/svg+xml,${encodeURIComponent(new XMLSerializer().serializeToString(svg))}`;
}

async function save(u, title, type) {
  let href = picture(u);
  if (type === "png") {
    const image = Object.assign(new Image(), { src: href });
    await image.decode();
    const canvas = Object.assign(document.createElement("canvas"), { width: 3 * image.width, height: 3 * image.height });
    canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
    href = canvas.toDataURL();
  }
  const download = `${title.toLowerCase().replace(/[^\p{L}\d]+/gu, "-")}.${type}`;
  Object.assign(document.createElement("a"), { href, download }).click();
}

const toggle = document.getElementById("log-steps");
toggle.checked = document.body.dataset.command === "study";
toggle.parentElement.hidden = ["evaluate", "tune"].includes(document.body.dataset.command);
for (const element of document.querySelectorAll(".chart")) {
  let plot = draw(element, toggle.checked);
  for (const button of element.parentElement.querySelectorAll(".save button")) {
    button.addEventListener("click", () => save(plot, element.parentElement.querySelector("h2").textContent, button.value));
  }
  new ResizeObserver(() => plot.setSize({ width: element.clientWidth, height: plot.height })).observe(element);
  toggle.addEventListener("change", () => {
    plot.destroy();
    plot = draw(element, toggle.checked);
  });
}
