// The view on which the page opens: the kernels by rank, one of them in full, the roofline, and the
// totals by op. Every sentence comes from ranking.c.

const ranked = data.ranks.map((index) => calls[index]);
let chosenCall;

const ownerOf = (call) => `${call.op} ${call.node}`.trim();

function addLimit(parent, call) {
  if (call.limit) add(parent, "span", `tag ${call.limit}`, call.limit);
}

function addShareBar(parent, share, most) {
  const cell = add(parent, "td", "share");
  add(cell, "span", "bar").style.width = `${100 * share / (most || 1)}%`;
  add(cell, "span", "", asPercent(share));
}

function addHeadings(table, headings) {
  const line = add(add(table, "thead"), "tr");
  for (const heading of headings) if (heading) add(line, "th", "", heading);
  return add(table, "tbody");
}

function describeCall(parent, call) {
  const facts = {
    computes: call.action, shapes: call.shapes, method: call.method, layout: call.layout,
    work: asCost(call), weights: call.weights, limit: call.verdict,
  };
  const list = add(parent, "dl", "facts");
  for (const [name, text] of Object.entries(facts)) {
    if (!text) continue;
    add(list, "dt", "", name);
    add(list, "dd", "", text);
  }
}

function chooseCall(call) {
  chosenCall = call;
  mark([call.line, call.dot].filter(Boolean), "chosen");
  call.dot?.parentNode.append(call.dot); // over its neighbours
  reveal(call.line, 0.3);
  const card = byId("card");
  card.replaceChildren();
  const heading = add(card, "h2", "", `Kernel ${call.number}`);
  add(heading, "small", "", timing ? asShare([call]) : `${asPercent(call.share)} of the arithmetic`);
  addLimit(heading, call);
  add(heading, "a", "", "Its nodes and code").addEventListener("click", () => {
    showView("code");
    select(call.group.rows);
  });
  add(card, "p", "owner", ownerOf(call));
  describeCall(card, call);
}

function drawRanking() {
  byId("rank-title").textContent = timing ? "Kernels, slowest first" : "Kernels, by their arithmetic";
  const body = addHeadings(byId("ranking"), [
    "Kernel", timing ? "Time" : "Operations", "Share", "What it computes", timing && "Limit", "Weights"]);
  for (const call of ranked) {
    const line = call.line = add(body, "tr");
    add(line, "td", "figure", call.number);
    add(line, "td", "figure", timing ? asTime(call.seconds) : asCount(call.operations));
    addShareBar(line, call.share, ranked[0].share);
    const what = add(line, "td", "what");
    if (call.heading !== call.op) add(what, "span", "tag", call.heading);
    add(what, "span", "", call.action);
    add(what, "small", "", ownerOf(call));
    if (timing) addLimit(add(line, "td"), call);
    add(line, "td", "figure", call.weightBytes ? asBytes(call.weightBytes) : "");
    line.addEventListener("click", () => chooseCall(call));
  }
}

function drawTotals() {
  const body = addHeadings(byId("totals"), ["Op", "Kernels", timing && "Time", "Share"]);
  for (const { op, kernels, seconds, share } of data.totals) {
    const line = add(body, "tr");
    add(line, "td", "what", op);
    add(line, "td", "figure", kernels);
    if (timing) add(line, "td", "figure", asTime(seconds));
    addShareBar(line, share, data.totals[0].share);
  }
}

// A slope is what reading at a peak allows, and the level part is the peak of arithmetic.
function drawRoofs(chart, { x, y }, [leastIntensity, mostIntensity], leastRate) {
  const level = y(timing.gflops);
  for (const [name, rate, kind] of [["cache", timing.cacheGbytes, "cache"], ["main memory", timing.gbytes, "memory"]]) {
    const start = Math.max(leastIntensity, leastRate / rate);
    const from = [x(start), y(start * rate)], ridge = x(timing.gflops / rate);
    addShape(chart, "path", { class: `roof ${kind}`, d: `M${from.join(" ")}L${ridge} ${level}` });
    const angle = Math.atan2(level - from[1], ridge - from[0]) * 180 / Math.PI;
    addLabel(chart, `${name}, ${round(rate)} GB/s`,
             { class: kind, x: 24, y: kind === "cache" ? -4 : 13, transform: `translate(${from.join(" ")}) rotate(${angle})` });
  }
  addShape(chart, "path", { class: "roof arithmetic", d: `M${x(timing.gflops / timing.cacheGbytes)} ${level}H${x(mostIntensity)}` });
  addLabel(chart, `arithmetic, ${round(timing.gflops)} GFLOP/s`,
           { class: "arithmetic", x: x(mostIntensity), y: level - 13, "text-anchor": "end" });
}

function drawRoofline() {
  const chart = byId("roofline");
  const shown = ranked.filter((call) => call.operations && call.bytes && !["unknown", "overhead"].includes(call.limit));
  const intensity = (call) => call.operations / call.bytes, rate = (call) => 1e-9 * call.operations / call.seconds;
  const least = (measure, roof) => -largest([-roof, ...shown.map((call) => -measure(call))]);
  const mostIntensity = 2 * largest([2 * timing.gflops / timing.gbytes, ...shown.map(intensity)]);
  const across = logarithmicAxis("operations for each byte that is moved",
                                 least(intensity, 0.1 * timing.gflops / timing.cacheGbytes), mostIntensity);
  const up = logarithmicAxis("GFLOP/s", least(rate, timing.gflops / 30), 3 * largest([timing.gflops, ...shown.map(rate)]));
  const { x, y } = drawAxes(chart, across, up);
  drawRoofs(chart, { x, y }, [across.ticks[0], mostIntensity], up.ticks[0]);
  for (const call of shown) {
    const place = { cx: x(intensity(call)), cy: y(rate(call)), r: 2 + 8 * Math.sqrt(call.share / ranked[0].share) };
    call.dot = addShape(chart, "circle", { ...place, class: call.limit },
                        `Kernel ${call.number}, ${asShare([call])}: ${call.action}`);
    call.dot.addEventListener("click", () => chooseCall(call));
  }
  if (chosenCall) chooseCall(chosenCall);
}

function drawAnswer() {
  byId("headline").textContent = data.headline;
  Object.assign(byId("noise"), { hidden: !timing?.noise, textContent: `Noisy measurement. ${timing?.noise}` });
  byId("roofline-box").hidden = !timing;
  drawRanking();
  drawTotals();
  if (ranked.length) chooseCall(ranked[0]);
  if (timing) new ResizeObserver(drawRoofline).observe(byId("roofline-box"));
}

function stepInRanking(step) {
  const next = ranked[ranked.indexOf(chosenCall) + step];
  if (next) chooseCall(next);
}
