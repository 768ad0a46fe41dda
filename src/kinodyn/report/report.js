const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const COLOURS = data.colours;
const COMPONENT_COLOURS = ["#2b8a3e", "#9c36b5", "#795548"];
const [LEFT, RIGHT, TOP, BOTTOM] = [80, 8, 18, 16];
const LANE = 15;
const SPAN_COLOURS = { suspect: "#e03131", missing: "#868e96" };
const OTHER_SPAN_COLOUR = "#f5b800";
const MARK_COLOUR = "#0b7285";
const MARK_LABEL = 40; // characters
const TIME_ROUNDING = 1e-4;
const PEN_UP = [NaN, NaN, NaN];

// Undoes `packed` in series.py, and returns the columns.
async function unpack({ step, rows, packed }) {
  const bytes = Uint8Array.from(atob(packed), (each) => each.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  const counts = new Int16Array(await new Response(stream).arrayBuffer());
  for (let i = 1; i < counts.length; i++) counts[i] += counts[i - 1];
  const values = Float32Array.from(counts, (count) => (count === -32768 ? NaN : count * step));
  return Array.from({ length: values.length / rows }, (_, c) => values.subarray(c * rows, (c + 1) * rows));
}

for (const [key, value] of Object.entries(data)) if (value.packed) data[key] = await unpack(value);
let elapsed = data.start;
const time = data.time.map((step) => (elapsed += step));
const last = time.length - 1;
const view = { frame: 0, yaw: -1.0, pitch: 0.25, zoom: 1, playing: false, hidden: new Set() };
const vector = (columns, index, row) => [0, 1, 2].map((axis) => columns[3 * index + axis][row]);
const plus = (a, b, factor = 1) => a.map((value, axis) => value + factor * b[axis]);
const spoken = (name) => name.replaceAll("_", " ");
const spanColour = (kind) => SPAN_COLOURS[kind] ?? OTHER_SPAN_COLOUR;

function frameAt(when) {
  let [low, high] = [0, last];
  while (low < high) {
    const middle = (low + high) >> 1;
    time[middle] < when ? (low = middle + 1) : (high = middle);
  }
  return low;
}

const isSuspect = new Uint8Array(time.length);
for (const [start, end, kind] of data.spans) {
  if (kind === "suspect") isSuspect.fill(1, frameAt(start - TIME_ROUNDING), frameAt(end - TIME_ROUNDING) + 1);
}

function shownTimes() {
  const span = Math.min(Number(byId("span").value), time[last] - time[0]);
  const start = Math.min(time[0] + Math.floor((time[view.frame] - time[0]) / span) * span, time[last] - span);
  return [start, start + span];
}

function blank(id) {
  const canvas = byId(id);
  const [width, height] = [canvas.clientWidth, canvas.clientHeight];
  [canvas.width, canvas.height] = [width * devicePixelRatio, height * devicePixelRatio];
  const pen = canvas.getContext("2d");
  pen.scale(devicePixelRatio, devicePixelRatio);
  Object.assign(pen, { font: "11px system-ui, sans-serif", lineCap: "round", lineJoin: "round" });
  return { pen, width, height };
}

// A point that is not finite breaks the line, so that unknown values are never drawn.
function stroke(pen, points, colour, width = 1, dash = []) {
  Object.assign(pen, { strokeStyle: colour, lineWidth: width });
  pen.setLineDash(dash);
  pen.beginPath();
  let down = false;
  for (const [x, y] of points) {
    const known = Number.isFinite(x + y);
    if (known) down ? pen.lineTo(x, y) : pen.moveTo(x, y);
    down = known;
  }
  pen.stroke();
}

function write(pen, text, x, y, align = "left", colour = "#555") {
  Object.assign(pen, { fillStyle: colour, textAlign: align });
  pen.fillText(text, x, y);
}

function ticks(low, high, count) {
  const rough = (high - low) / count;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((each) => each * power >= rough);
  const first = Math.ceil(low / step);
  return Array.from({ length: Math.floor(high / step) - first + 1 }, (_, i) => +((first + i) * step).toPrecision(6));
}

function timeAxis(id) {
  const { pen, width, height } = blank(id);
  const [start, end] = shownTimes();
  const x = (when) => LEFT + ((when - start) / (end - start)) * (width - LEFT - RIGHT);
  for (const when of ticks(start, end, 8)) write(pen, `${when} s`, x(when), height - 3, "center");
  stroke(pen, [[x(time[view.frame]), 4], [x(time[view.frame]), height - BOTTOM]], "#222");
  return { pen, width, height, x, first: frameAt(start), stop: frameAt(end) + 1 };
}

// Each frame reaches halfway to its neighbours, and no span is too short to be seen.
function shadeSpans({ pen, width, x }, top, bottom, opacity) {
  const halfFrame = (time[last] - time[0]) / last / 2;
  for (const [start, end, kind] of data.spans) {
    const left = Math.max(x(start - halfFrame), LEFT);
    const right = Math.min(x(end + halfFrame), width - RIGHT);
    pen.fillStyle = spanColour(kind) + opacity;
    if (right >= left) pen.fillRect(left, top, Math.max(right - left, 2), bottom - top);
  }
}

// The marks within the time that is shown, each with its place and its number in the list.
function shownMarks({ x }) {
  const [start, end] = shownTimes();
  const marks = data.marks.map(([when, text], k) => ({ when, left: x(when), label: `${k + 1}. ${text}` }));
  return marks.filter(({ when }) => when >= start - TIME_ROUNDING && when <= end + TIME_ROUNDING);
}

function drawMarks(axis, top) {
  for (const { left } of shownMarks(axis)) {
    stroke(axis.pen, [[left, top], [left, axis.height - BOTTOM]], MARK_COLOUR, 1, [2, 3]);
  }
}

// A label is cut where the next mark stands, and left out if not even its number fits.
function labelMarks(axis, baseline) {
  const marks = shownMarks(axis);
  marks.forEach(({ left, label }, k) => {
    const room = (marks[k + 1]?.left ?? axis.width) - left - 5;
    const letters = [...label];
    const cuts = Array.from({ length: MARK_LABEL }, (_, i) => MARK_LABEL - i).filter((n) => n > label.indexOf(" "));
    const choices = cuts.map((n) => (n < letters.length ? `${letters.slice(0, n).join("")}…` : label));
    const fitting = [...choices, parseInt(label)].find((each) => axis.pen.measureText(each).width <= room);
    if (fitting) write(axis.pen, fitting, left + 3, baseline, "left", MARK_COLOUR);
  });
}

// Keeps the extremes of each pixel's frames, so that no peak is lost in a long recording.
function extremes(values, first, stop, pixels) {
  const size = Math.ceil((stop - first) / pixels);
  const rows = [];
  for (let start = first; start < stop; start += size) {
    let [low, high] = [start, start];
    for (let i = start; i < Math.min(start + size, stop); i++) {
      if (values[i] < values[low]) low = i;
      if (values[i] > values[high]) high = i;
    }
    rows.push(Math.min(low, high), Math.max(low, high));
  }
  return rows;
}

function chart(id, title, curves) {
  const axis = timeAxis(id);
  const { pen, width, height, x, first, stop } = axis;
  shadeSpans(axis, TOP, height - BOTTOM, "38");
  drawMarks(axis, TOP);
  const rows = curves.map(({ values }) => extremes(values, first, stop, width));
  // Suspect frames do not set the scale, or one absurd peak would flatten all the rest.
  const sound = curves.flatMap(({ values }, c) => rows[c].filter((i) => !isSuspect[i]).map((i) => values[i]));
  const seen = sound.filter(Number.isFinite);
  const [low, high] = [Math.min(0, ...seen), Math.max(seen.length ? 0.01 * data.weight : 3 * data.weight, ...seen)];
  const y = (value) => TOP + ((high - value) / (high - low)) * (height - TOP - BOTTOM);
  for (const value of ticks(low, high, 4)) {
    stroke(pen, [[LEFT, y(value)], [width - RIGHT, y(value)]], "#0001");
    write(pen, value, LEFT - 6, y(value) + 4, "right");
  }
  write(pen, title, LEFT, 11, "left", "#222");
  curves.forEach(({ values, reach, colour, dash, name }, c) => {
    const within = (value) => Math.min(Math.max(y(value), TOP - 4), height - BOTTOM + 4);
    const edge = (sign) => rows[c].map((i) => [x(time[i]), within(values[i] + sign * (reach[i] || 0) || 0)]);
    if (reach) {
      pen.fillStyle = `${colour}30`;
      pen.beginPath();
      for (const point of [...edge(1), ...edge(-1).reverse()]) pen.lineTo(...point);
      pen.fill();
    }
    stroke(pen, rows[c].map((i) => [x(time[i]), within(values[i])]), colour, dash ? 1 : 1.5, dash);
    if (name) write(pen, name, width - RIGHT - 90 * (curves.length - 1 - c), 11, "right", colour);
  });
}

function drawTimeline() {
  const axis = timeAxis("timeline");
  const { pen, x, first, stop } = axis;
  const lanes = data.contacts.map((name, k) => [spoken(name), COLOURS[k], (i) => data.touching[k][i] === 1]);
  write(pen, "flagged", 0, (lanes.length + 0.5) * LANE + 8);
  shadeSpans(axis, lanes.length * LANE + 5, (lanes.length + 1) * LANE + 3, "b0");
  if (data.marks.length) write(pen, "marks", 0, (lanes.length + 1.5) * LANE + 8);
  drawMarks(axis, 4);
  labelMarks(axis, (lanes.length + 1.5) * LANE + 8);
  lanes.forEach(([name, colour, on], k) => {
    write(pen, name, 0, (k + 0.5) * LANE + 8);
    pen.fillStyle = `${colour}b0`;
    for (let i = first, from = i; i < stop; i++) {
      if (!on(i)) from = i + 1;
      else if (i === stop - 1 || !on(i + 1)) {
        pen.fillRect(x(time[from]), k * LANE + 5, Math.max(x(time[i]) - x(time[from]), 1), LANE - 2);
      }
    }
  });
}

function drawFigure() {
  const { pen, width, height } = blank("figure");
  const pose = Math.floor(view.frame / data.stride);
  const root = vector(data.root, 0, view.frame);
  if (Number.isNaN(root[0])) return write(pen, "no pose", width / 2, height / 2, "center");
  const [cos, sin, scale] = [Math.cos(view.yaw), Math.sin(view.yaw), (view.zoom * height) / 2.4];
  const screen = ([x, y, z]) => [
    width / 2 + scale * (cos * y - sin * x),
    0.47 * height - scale * (Math.cos(view.pitch) * z - Math.sin(view.pitch) * (cos * x + sin * y)),
  ];
  const line = (points, ...style) => stroke(pen, points.map(screen), ...style);
  for (let step = -4; step <= 4; step++) {
    const [x, y, z] = [step / 2 - (root[0] % 0.5), step / 2 - (root[1] % 0.5), floor - root[2]];
    line([[x, -2, z], [x, 2, z]], "#d5d8dd");
    line([[-2, y, z], [2, y, z]], "#d5d8dd");
  }
  line(data.meshes.flatMap((edge) => [...edge.map((point) => plus(point, root, -1)), PEN_UP]), "#8a7a5a90", 0.8);
  for (const edge of data.scene.flat()) line(edge.map((point) => plus(point, root, -1)), "#8a7a5a", 1.5);
  for (const bone of data.bones) line(bone.map((index) => vector(data.points, index, pose)), "#495057", 5 * view.zoom);
  data.contacts.forEach((_, k) => {
    const from = vector(data.cop, k, view.frame);
    const arrow = (columns, ...style) => {
      const [tail, tip] = [from, plus(from, vector(columns, k, view.frame), 0.8 / data.weight)].map(screen);
      const back = Math.atan2(tail[1] - tip[1], tail[0] - tip[0]);
      const barb = (turn) => [tip[0] + 9 * Math.cos(back + turn), tip[1] + 9 * Math.sin(back + turn)];
      stroke(pen, [tail, tip, barb(0.45), tip, barb(-0.45)], ...style);
    };
    arrow(data.force, COLOURS[k], 3);
    if (data.measured) arrow(data.measured, "#222", 1, [4, 3]);
  });
}

function drawPressure() {
  const { pen, width, height } = blank("pressure");
  const [first, stop] = shownTimes().map(frameAt);
  const at = (k, i) => [0, 1].map((axis) => data.root[axis][i] + data.cop[3 * k + axis][i]);
  const skip = Math.ceil(((stop - first + 1) * data.contacts.length) / 12000);
  const length = (stop - first) / skip;
  const paths = data.contacts.map((_, k) => Array.from({ length }, (_, i) => at(k, first + skip * i)));
  const known = paths.flat().filter(([x]) => Number.isFinite(x));
  if (!known.length) return;
  const ends = [0, 1].map((axis) => [Math.min, Math.max].map((end) => end(...known.map((point) => point[axis]))));
  const scale = Math.min(...[width, height].map((size, axis) => (size - 40) / (ends[axis][1] - ends[axis][0] + 0.1)));
  const [x, y] = ends.map(([low, high]) => (low + high) / 2);
  const screen = (point) => [width / 2 + scale * (point[0] - x), height / 2 - scale * (point[1] - y)];
  paths.forEach((path, k) => {
    const now = screen(at(k, view.frame));
    stroke(pen, path.map(screen), COLOURS[k], 1.5);
    stroke(pen, [now, [now[0] + 0.1, now[1]]], COLOURS[k], 9);
  });
  const bar = ticks(0, width / scale, 8)[1];
  stroke(pen, [[10, height - 10], [10 + bar * scale, height - 10]], "#555");
  write(pen, `${bar} m along x`, 10, height - 15);
}

function draw() {
  byId("slider").value = view.frame;
  byId("clock").value = `${time[view.frame].toFixed(2)} s`;
  drawFigure();
  drawPressure();
  drawTimeline();
  for (const axis of [0, 1, 2]) {
    const column = (columns, k) => ({ values: columns[3 * k + axis], colour: COLOURS[k] });
    const shown = [...data.contacts.keys()].filter((k) => !view.hidden.has(k));
    const curves = shown.map((k) => ({ ...column(data.force, k), reach: data.interval[3 * k + axis] }));
    if (data.measured) curves.push(...shown.map((k) => ({ ...column(data.measured, k), dash: [4, 3] })));
    chart(`force${axis}`, `Force ${"xyz"[axis]} (${data.unit})`, curves);
  }
  const named = (names, columns) => names.map((name, c) => ({ name, values: columns[c], colour: COMPONENT_COLOURS[c] }));
  const moments = data.moments.slice(3 * byId("joint").selectedIndex);
  chart("moments", `Joint moment (${data.unit} m)`, named(["flexion", "abduction", "rotation"], moments));
  chart("residual", `Residual (${data.unit}, ${data.unit} m)`, named(["force", "moment"], data.residual));
}

function show(frame) {
  view.frame = frame;
  draw();
}

function play(began, from) {
  if (!view.playing) return;
  show(frameAt(time[0] + ((from + (performance.now() - began) / 1000) % (time[last] - time[0]))));
  requestAnimationFrame(() => play(began, from));
}

const heights = data.contacts.flatMap((_, k) => Array.from(data.cop[3 * k + 2], (z, i) => z + data.root[2][i]));
const floor = heights.reduce((lowest, z) => (z < lowest ? z : lowest), Infinity);
function addToLegend(text, colour, ...controls) {
  const label = byId("legend").appendChild(document.createElement("label"));
  label.append(...controls, text);
  label.style.color = label.style.accentColor = colour;
}

data.contacts.forEach((name, k) => {
  const box = Object.assign(document.createElement("input"), { type: "checkbox", checked: true });
  box.onchange = () => {
    box.checked ? view.hidden.delete(k) : view.hidden.add(k);
    draw();
  };
  addToLegend(spoken(name), COLOURS[k], box);
});
if (data.interval.some((column) => column.some(Number.isFinite))) addToLegend("band: 90 % interval", "#555");
if (data.measured) addToLegend("dashed: reference", "#555");
document.querySelectorAll("#spans li").forEach((item, k) => {
  const [start, , kind] = data.spans[k];
  item.style.borderColor = spanColour(kind);
  item.querySelector("button").onclick = () => show(frameAt(start - TIME_ROUNDING));
});
document.querySelectorAll("#marks button").forEach((button, k) => {
  button.onclick = () => show(frameAt(data.marks[k][0] - TIME_ROUNDING));
});
for (const name of data.joints) byId("joint").add(new Option(spoken(name)));
byId("span").value = time[last] - time[0] > 20 ? "10" : "Infinity";
byId("timeline").style.height = `${LANE * (data.contacts.length + (data.marks.length ? 2 : 1)) + BOTTOM + 4}px`;
byId("slider").max = last;
byId("slider").oninput = (event) => show(Number(event.target.value));
byId("span").onchange = byId("joint").onchange = window.onresize = draw;
byId("play").onclick = () => {
  view.playing = !view.playing;
  byId("play").textContent = view.playing ? "Pause" : "Play";
  play(performance.now(), time[view.frame] - time[0]);
};
for (const canvas of document.querySelectorAll(".timed")) {
  canvas.onpointerdown = canvas.onpointermove = (event) => {
    const [start, end] = shownTimes();
    const share = (event.offsetX - LEFT) / (canvas.clientWidth - LEFT - RIGHT);
    if (event.buttons) show(frameAt(start + Math.min(Math.max(share, 0), 0.999) * (end - start)));
  };
}
byId("figure").onpointermove = (event) => {
  if (!event.buttons) return;
  view.yaw -= event.movementX / 100;
  view.pitch = Math.min(Math.max(view.pitch + event.movementY / 100, -0.2), 1.5);
  drawFigure();
};
byId("figure").onwheel = (event) => {
  event.preventDefault();
  view.zoom = Math.min(Math.max(view.zoom * Math.exp(-event.deltaY / 1000), 0.3), 4);
  drawFigure();
};
draw();
document.body.dataset.ready = "true";
