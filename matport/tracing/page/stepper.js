// Moves through the stops, and shows the current one. build.py describes the data.

const byId = (id) => document.getElementById(id);
const trace = JSON.parse(byId("data").textContent);
const { stops, original } = trace;
const last = stops.length - 1;
let position = trace.start;
let openPort = null;

// ---- Where each control leads. Each gives a position, or undefined if it leads nowhere.

// The nearest stop in a direction (1 or -1) that passes a test.
function find(direction, test, from = position) {
  for (let i = from + direction; i >= 0 && i <= last; i += direction) {
    if (test(stops[i], i)) return i;
  }
}

const isShown = (stop, i) => stop.depth === 0 || byId("helpers").checked || i === last;
const byStatement = (direction) => find(direction, isShown);

// The same statement in the neighbouring iteration, so that one variable can be followed.
// If it does not run there, that iteration's start.
function byIteration(direction) {
  const here = stops[position];
  const edge = find(direction, (stop) => stop.iteration !== null && stop.iteration !== here.iteration);
  if (edge === undefined) {
    const end = direction > 0 ? last : 0;
    return here.iteration === null || position === end ? undefined : end;
  }
  const inIt = (stop) => stop.iteration === stops[edge].iteration;
  const isSame = (stop) => inIt(stop) && stop.fn === here.fn && stop.line === here.line;
  const counter = trace.ports[trace.fn].counter;
  const samePass = (stop) =>
    Object.keys(stop.indices).every((name) => name === counter || stop.indices[name] === here.indices[name]);
  const first = (test) => find(1, test, -1);
  return first((stop) => isSame(stop) && samePass(stop)) ?? first(isSame) ?? first(inIt);
}

// The next stop that passes a test, or else the first.
const runTo = (test) => go(find(1, test) ?? find(1, test, -1));

const CONTROLS = [
  ["first", "Home", () => (position > 0 ? 0 : undefined)],
  ["iteration-back", "ArrowUp", () => byIteration(-1)],
  ["back", "ArrowLeft", () => byStatement(-1)],
  ["next", "ArrowRight", () => byStatement(1)],
  ["iteration-next", "ArrowDown", () => byIteration(1)],
  ["last", "End", () => (position < last ? last : undefined)],
];

// ---- Showing a stop.

const portLines = ({ span: [first, end] }) => Array.from({ length: end - first + 1 }, (_, i) => first + i);
const originalLine = (stop) => (stop.fn === original.fn ? original.lines[stop.line] : undefined);

const portPane = new SourcePane(byId("port"), "#", (line) =>
  runTo((stop) => stop.fn === openPort && portLines(stop).includes(line)));
const originalPane = new SourcePane(byId("original"), "%", (line) =>
  runTo((stop) => originalLine(stop) === line));

function go(target) {
  if (target === undefined) return;
  position = target;
  const stop = stops[position];
  for (const [id, , destination] of CONTROLS) byId(id).ariaDisabled = destination() === undefined;
  byId("slider").value = position;
  byId("events").value = stop.event ? position : "";
  showStatus(stop);
  showSources(stop);
  showValues(stop);
  showPicture();
}

function showStatus(stop) {
  const counter = trace.ports[trace.fn].counter;
  const indices = stop.iteration === null ? stop.indices : { [counter]: stop.iteration, ...stop.indices };
  const loops = Object.entries(indices).map(([name, value]) => `${name} = ${value}`);
  const failed = trace.error && position === last;
  byId("where").textContent = [`${stop.fn}.m, line ${stop.line}`, ...loops].join(" · ");
  byId("caption").textContent = failed ? `Then the call fails: ${trace.error}` : caption(stop);
  byId("status").className = failed ? "error" : stop.event ? "event" : "";
}

function caption(stop) {
  const differs = trace.ports[stop.fn].differs[stop.line];
  if (stop.caption) return stop.caption;
  if (position === last) return "This is the last statement.";
  if (differs) return `Here the port's value differs from MATLAB's (${differs}).`;
  if (stop.kind === "function") return "The call begins.";
  if (stop.kind === "for") return "A pass of the loop begins.";
  return stop.kind ? `The condition is ${stop.entered}.` : "";
}

function showSources(stop) {
  if (stop.fn !== openPort) {
    openPort = stop.fn;
    const runs = new Set(stops.filter((other) => other.fn === openPort).flatMap(portLines));
    portPane.open(`The port of ${openPort}.m`, trace.ports[openPort].text, runs);
  }
  portPane.mark(...stop.span);
  if (original) {
    // Inside a helper, the mark stays on the line that called it, whose stop comes afterwards.
    const caller = stop.depth > original.depth ? find(1, (other) => other.depth <= original.depth) : position;
    originalPane.mark(caller === undefined ? undefined : originalLine(stops[caller]));
  }
}

function showValues(stop) {
  byId("values").replaceChildren(...stop.views.map((number) => valueBox(trace.views[number])));

  const isHead = (other) => other.depth === stop.depth && other.kind === "function";
  const latest = new Map();
  for (let i = find(-1, isHead, position + 1); i <= position; i++) {
    if (stops[i].depth !== stop.depth) continue;
    for (const view of stops[i].views.map((number) => trace.views[number])) latest.set(view.name, [view, i]);
  }
  byId("variables").replaceChildren(
    ...[...latest.values()].map(([view, i]) => variableButton(view, () => go(i))));
}

function showPicture() {
  if (!trace.picture) return;
  const state = {};
  for (const stop of stops.slice(0, position + 1)) Object.assign(state, stop.draw);
  const pen = new Pen(document.querySelector("canvas"));
  byId("legend").textContent = PICTURES[trace.picture.kind](pen, trace.picture.points, state);
}

// In a notebook, light text around the frame means a dark theme. Elsewhere the browser knows.
function followTheme() {
  let dark = matchMedia("(prefers-color-scheme: dark)").matches;
  if (window.frameElement) {
    const [red, green, blue] = parent.getComputedStyle(frameElement).color.match(/[\d.]+/g) ?? [];
    dark = Number(red) + Number(green) + Number(blue) > 3 * 128;
  }
  if (dark === document.documentElement.classList.contains("dark")) return;
  document.documentElement.classList.toggle("dark", dark);
  showPicture();
}

// ---- Setting up.

for (const [id, , destination] of CONTROLS) byId(id).addEventListener("click", () => go(destination()));
document.addEventListener("keydown", (event) => {
  const control = CONTROLS.find(([, key]) => key === event.key);
  if (!control || event.altKey || event.ctrlKey || event.metaKey || event.shiftKey) return;
  if (event.target === byId("events")) return; // the list needs its own arrow keys
  event.preventDefault();
  go(control[2]());
});
byId("slider").max = last;
byId("slider").addEventListener("input", (event) => go(find(1, isShown, event.target.value - 1)));
byId("helpers").addEventListener("change", () => go(position));
byId("helpers").parentElement.hidden = stops.every((stop) => stop.depth === 0);

stops.forEach((stop, i) => stop.event && byId("events").append(new Option(stop.event, i)));
byId("events").hidden = byId("events").length === 1;
byId("events").addEventListener("change", (event) => {
  if (event.target.value) go(Number(event.target.value));
  byId("next").focus({ preventScroll: true });
});

byId("left-out").textContent = trace.leftOut;
byId("picture").hidden = !trace.picture;
if (original) {
  original.depth = stops.find((stop) => stop.fn === original.fn)?.depth ?? Infinity;
  byId("original").hidden = false;
  const lacking = new Set(stops.filter((stop) => stop.fn === original.fn && !originalLine(stop)).map((stop) => stop.line));
  const warning = lacking.size ? `. Not found in it: ${original.fn}.m's lines ${[...lacking].join(", ")}.` : "";
  originalPane.open(`Your ${original.name}${warning}`, original.text, new Set(stops.map(originalLine)));
}

go(position);
followTheme();
setInterval(followTheme, 1000); // a notebook gives no sign when its theme changes
// A notebook may lay the frame out only after it has loaded, or resize it.
new ResizeObserver(() => go(position)).observe(document.documentElement);
