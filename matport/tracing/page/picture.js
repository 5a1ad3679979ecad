// The picture: EM in the plane, or directions on the sphere. pictures.py describes a state.

const COLOURS = [
  "#1f83c4", "#e69f00", "#009e73", "#cc79a7", "#d55e00", "#8a6fdf", "#56b4e9", "#b5a800",
  "#8c8c8c", "#a6761d", "#e7298a", "#66a61e", "#44aa99", "#c98f8f", "#aa4499",
];
const colourOf = (component) => COLOURS[(component - 1) % COLOURS.length];
const themeColour = (name) => getComputedStyle(document.documentElement).getPropertyValue(name);
const AROUND = Array.from({ length: 73 }, (_, i) => (i * Math.PI) / 36);

// Draws on a canvas in CSS pixels.
class Pen {
  constructor(canvas) {
    [this.width, this.height] = [canvas.clientWidth, canvas.clientHeight];
    [canvas.width, canvas.height] = [this.width * devicePixelRatio, this.height * devicePixelRatio];
    this.context = canvas.getContext("2d");
    this.context.scale(devicePixelRatio, devicePixelRatio);
  }

  line(points, colour, width = 1.5, dashed = false) {
    Object.assign(this.context, { strokeStyle: colour, lineWidth: width });
    this.context.setLineDash(dashed ? [5, 4] : []);
    this.context.beginPath();
    for (const point of points) this.context.lineTo(...point);
    this.context.stroke();
  }

  dot([x, y], colour, radius) {
    this.context.fillStyle = colour;
    this.context.beginPath();
    this.context.arc(x, y, radius, 0, 2 * Math.PI);
    this.context.fill();
  }

  text([x, y], words, colour, textAlign = "center") {
    const font = "600 11px system-ui, sans-serif";
    Object.assign(this.context, { fillStyle: colour, font, textAlign, textBaseline: "middle" });
    this.context.fillText(words, x, y + 0.5);
  }

  // A component's number in a ring of its colour.
  badge(place, number, colour) {
    this.dot(place, colour, 8.5);
    this.dot(place, themeColour("--paper"), 7);
    this.text(place, number, themeColour("--ink"));
  }
}

// Each of these two draws a state and returns its legend.
const PICTURES = { plane: drawPlane, sphere: drawSphere };

function drawPlane(pen, points, { means = [], covs = [], labels = [], columns, trial }) {
  const place = planeToCanvas(points, pen.width, pen.height - 26);
  const radius = points.length < 100 ? 3 : 2;
  if (trial) {
    const outline = ellipse(means[trial.k - 1], trial.cov).map(place);
    pen.line(outline, themeColour(trial.rejected ? "--alarm" : "--ink"), 1.5, !trial.rejected);
  }
  points.forEach((point, n) => {
    pen.dot(place(point), labels[n] ? colourOf(labels[n]) : themeColour("--faint"), radius);
  });
  means.forEach((mean, k) => {
    const pruned = columns && !columns.includes(k + 1);
    if (covs[k]) pen.line(ellipse(mean, covs[k]).map(place), colourOf(k + 1), 1.8, pruned);
    pen.badge(place(mean), k + 1, colourOf(k + 1));
  });
  if (columns) drawColumns(pen, columns, means.length);
  if (!trial) return "A point has the colour of its likeliest component. Ellipses show means and covs.";
  return trial.rejected
    ? `Red: the rejected newcovs of component ${trial.k}. It is flat, and the old ellipse stays.`
    : `Dashed: newcovs of component ${trial.k}, which must pass the chol test.`;
}

// Equal scales on both axes, unless that would flatten the points. A few far ones may fall outside.
function planeToCanvas(points, width, height) {
  const [x, y] = [0, 1].map((axis) => {
    const sorted = points.map((point) => point[axis]).sort((a, b) => a - b);
    const outliers = Math.floor(sorted.length / 100);
    const [low, high] = [sorted[outliers], sorted.at(-1 - outliers)];
    return { middle: (low + high) / 2, span: 1.45 * (high - low) || 1 };
  });
  let [across, up] = [width / x.span, height / y.span];
  if (Math.max(across / up, up / across) < 5) across = up = Math.min(across, up);
  return ([a, b]) => [width / 2 + (a - x.middle) * across, height / 2 - (b - y.middle) * up];
}

// The points at a Mahalanobis distance of 2, from the Cholesky factor of a 2 x 2 matrix.
function ellipse([x, y], [[xx], [xy, yy]]) {
  const a = Math.sqrt(xx);
  const b = a ? xy / a : 0;
  const c = Math.sqrt(Math.max(yy - b * b, 0));
  return AROUND.map((t) => [x + 2 * a * Math.cos(t), y + 2 * (b * Math.cos(t) + c * Math.sin(t))]);
}

function drawColumns(pen, columns, K) {
  const y = pen.height - 11;
  pen.context.clearRect(0, y - 12, pen.width, 24);
  pen.text([0, y], "Columns of R:", themeColour("--faint"), "left");
  for (let k = 1; k <= K; k++) {
    const x = 100 + (k - 1) * Math.min(22, (pen.width - 110) / K);
    pen.badge([x, y], k, columns.includes(k) ? colourOf(k) : themeColour("--rule"));
    if (!columns.includes(k)) {
      for (const up of [-8, 8]) pen.line([[x - 8, y + up], [x + 8, y - up]], themeColour("--alarm"));
    }
  }
}

function drawSphere(pen, points, { components = [], labels = [], merges, groups = [], clusters = [] }) {
  const width = merges ? 0.6 * pen.width : pen.width;
  const place = sphereToCanvas(points, width, pen.height);
  const colour = (k) => colourOf(groups.find((group) => group.includes(k))?.[0] ?? k);
  const hasMean = (eta) => Math.hypot(...eta) > 0; // a row is 0 until its turn in the loop

  pen.context.save();
  pen.context.rect(0, 0, width, pen.height);
  pen.context.clip();
  for (const degrees of [30, 60, 90, 120, 150]) {
    const ring = circleAround([0, 0, Math.cos((degrees * Math.PI) / 180)], [0, 0, 1]);
    pen.line(ring.map(place), themeColour("--rule"), degrees === 90 ? 1.2 : 0.5);
  }
  points.forEach((point, n) => {
    pen.dot(place(point), labels[n] ? colour(labels[n]) : themeColour("--faint"), 1.8);
  });
  components.forEach((eta, k) => {
    if (hasMean(eta)) pen.line(circleAround(eta).map(place), colour(k + 1), 1);
  });
  clusters.forEach((eta, i) => {
    if (hasMean(eta)) pen.line(circleAround(eta).map(place), colour(groups[i][0]), 3);
  });
  components.forEach((eta, k) => {
    if (hasMean(eta)) pen.badge(place(eta), k + 1, colour(k + 1));
  });
  pen.context.restore();

  if (!merges) return "The sphere, flattened around the data's mean. A circle shows a row of eta.";
  drawTree(pen, width + 10, merges, groups.length || components.length, colour);
  return "Thin circles: the components (eta). Thick ones: this level's clusters (Up_eta). " +
    "The tree shows the order of the merges, cut at this level.";
}

const unit = (vector) => vector.map((x) => x / Math.hypot(...vector));
const cross = ([a, b, c], [x, y, z]) => [b * z - c * y, c * x - a * z, a * y - b * x];

// Lambert's equal-area map, which shows the far side too, zoomed to the points.
function sphereToCanvas(points, width, height) {
  const flat = (vector) => {
    const [x, y, z] = unit(vector);
    const stretch = Math.sqrt(2 / Math.max(1 + z, 1e-9));
    return [x * stretch, y * stretch];
  };
  const radii = points.map((point) => Math.hypot(...flat(point))).filter(Number.isFinite);
  const scale = (0.48 * Math.min(width, height)) / Math.max(...radii, 1e-3);
  return (vector) => {
    const [x, y] = flat(vector);
    return [width / 2 + x * scale, height / 2 - y * scale];
  };
}

// Where the plane through `centre`, across `axis`, cuts the sphere. For a mean eta, that is the
// circle of directions whose cosine with it is the average one.
function circleAround(centre, axis = unit(centre)) {
  const u = unit(cross(axis, Math.abs(axis[0]) < 0.9 ? [1, 0, 0] : [0, 1, 0]));
  const v = cross(axis, u);
  const radius = Math.sqrt(Math.max(1 - Math.hypot(...centre) ** 2, 0));
  return AROUND.map((t) => centre.map((x, i) => x + radius * (u[i] * Math.cos(t) + v[i] * Math.sin(t))));
}

// As in MATLAB's Z, nodes 1 to K are the components, and merge i makes node K + i.
function drawTree(pen, left, merges, level, colour) {
  const K = merges.length + 1;
  const leaves = (node) => (node <= K ? [node] : merges[node - K - 1].flatMap(leaves));
  const order = leaves(2 * K - 1);
  const x = (merge) => left + 12 + (merge * (pen.width - left - 14)) / K;
  const place = (node) => {
    if (node <= K) return [x(0), ((order.indexOf(node) + 0.5) * pen.height) / K];
    const [a, b] = merges[node - K - 1].map(place);
    return [x(node - K), (a[1] + b[1]) / 2];
  };
  merges.forEach((pair, i) => {
    const [a, b] = pair.map(place);
    const done = i < K - level;
    const ink = done ? colour(leaves(pair[0])[0]) : themeColour("--rule");
    pen.line([a, [x(i + 1), a[1]], [x(i + 1), b[1]], b], ink, done ? 2.5 : 1.5);
  });
  const cut = x(K - level + 0.5);
  pen.line([[cut, 0], [cut, pen.height]], themeColour("--faint"), 1, true);
  for (const leaf of order) pen.badge(place(leaf), leaf, colour(leaf));
}
