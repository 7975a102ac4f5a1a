// The view of the graph and its code, which keeps one selection lit in all its parts.

const PANES = ["fused", "core", "loops", "c"];

function linkData() {
  for (const entry of [...items, ...groups]) entry.rows = [];
  for (const row of rows) {
    row.item = items[row.item];
    row.group = groups[row.group];
    row.sources = row.sources.map((index) => rows[index]);
    row.readers = [];
    row.item.rows.push(row);
    row.group.rows.push(row);
    for (const source of row.sources) source.readers.push(row);
  }
  calls.forEach((call, index) => { call.number = index + 1; });
  for (const group of groups) {
    group.calls = calls.slice(group.firstCall, group.firstCall + group.callCount);
    group.functions = group.calls.map((call) => call.name).join(", ");
    group.shapes = [];
    for (const call of group.calls) call.group = group;
  }
}

// The selection is a list of rows: those of one node, of one kernel, or of a piece of code.

let selected = [];

// `from` is the element that was clicked, whose own part of the page stays where it is.
function select(chosen, from) {
  selected = chosen;
  const inGroups = [...new Set(chosen.map((row) => row.group))];
  const isChosen = new Set(chosen);
  const lit = [...chosen.flatMap((row) => [row.element, ...row.edges]),
               ...inGroups.flatMap((group) => [group.element, ...group.shapes])];
  const near = [];
  const reveals = [[chosen[0]?.element, 0.3]];
  for (const name of PANES) {
    const own = data[name].filter((piece) => piece.rows.some((row) => isChosen.has(row)));
    lit.push(...own.map((piece) => piece.element));
    // Of several functions, the longest does the work, and the others pad or pack for it.
    if (name === "loops" || name === "c") own.sort((a, b) => b.text.length - a.text.length);
    reveals.push([own[0]?.element, 0.05]);
    for (const piece of data[name])
      if (piece.rows.some((row) => row.group.callCount && inGroups.includes(row.group)))
        near.push(piece.element);
  }
  mark(lit, "lit");
  mark(near, "near");
  const dots = byId("edges").querySelector("circle");
  for (const edge of chosen.flatMap((row) => row.edges)) dots.before(edge); // over the other edges
  for (const [element, margin] of reveals)
    if (!element?.closest(".scroller").contains(from ?? null)) reveal(element, margin);
  showDetails(chosen, inGroups);
}

function selectOnClick(element, chosen) {
  element.addEventListener("click", (event) => {
    event.stopPropagation();
    if (getSelection().isCollapsed) select(chosen, element); // otherwise text is being copied
  });
}

function addLinks(parent, heading, others) {
  if (others.length) add(parent, "small", "", heading);
  for (const item of new Set(others.map((row) => row.item)))
    selectOnClick(add(parent, "a", "", item.name || item.op), item.rows);
}

function showItem(details, item) {
  const line = add(details, "p");
  add(line, "b", "", item.op);
  add(line, "span", "", item.name);
  add(line, "code", "", item.type);
  if ("bytes" in item) add(line, "small", "", `alone: ${asCost(item)}`);
  const links = add(details, "p");
  const others = (key) => item.rows.flatMap((row) => row[key]).filter((row) => row.item !== item);
  addLinks(links, "reads", others("sources"));
  addLinks(links, "is read by", others("readers"));
}

function showGroup(details, group) {
  const line = add(details, "p");
  selectOnClick(add(line, "a", "", group.title), group.rows);
  if (group.callCount) add(line, "code", "", group.functions);
  if (timing && group.callCount) add(line, "b", "", asShare(group.calls));
  for (const value of group.stored) {
    const reason = add(details, "p", "stored");
    add(reason, "code", "", `${value.name} ${value.type}`);
    add(reason, "i", "comment", `stored because ${value.why}`);
  }
  for (const call of group.calls) describeCall(details, call);
}

function showDetails(chosen, inGroups) {
  const details = byId("details");
  details.replaceChildren();
  details.scrollTop = 0;
  if (!chosen.length) {
    add(details, "p", "", "Click a node, a kernel, a piece of code or a bar to see it everywhere.");
    add(add(details, "p"), "small", "", "↑ and ↓ step through the nodes. / searches, and Enter goes to the next match.");
  } else if (chosen.every((row) => row.item === chosen[0].item)) {
    showItem(details, chosen[0].item);
  }
  for (const group of inGroups) if (group.callCount || group.stored.length) showGroup(details, group);
}

// The source graph

function drawGroup(group) {
  const card = group.element = add(byId("graph"), "div", "group");
  card.hidden = !group.rows.length && !group.callCount;
  const heading = group.heading = add(card, "h3");
  add(heading, "span", "", group.title);
  add(heading, "span", "name", group.functions);
  if (timing && group.callCount) add(heading, "span", "", asShare(group.calls));
  selectOnClick(card, group.rows);
  for (const row of group.rows) {
    const { op, name, type } = row.item;
    row.element = add(card, "div", "row");
    row.element.title = `${op} ${name} ${type}`;
    add(row.element, "span", "", op.split(".").at(-1));
    add(add(row.element, "span", "name"), "bdi", "", name);
    add(row.element, "small", "", type.replaceAll(" ", ""));
    selectOnClick(row.element, row.item.rows);
  }
  const moved = group.calls.find((call) => call.heading !== call.op);
  if (moved) heading.querySelector(".name").after(add(heading, "span", "tag", moved.heading));
  if (group.stored.length) add(card, "p", "why", `stored because ${group.stored.at(-1).why}`);
}

// An edge to the next row is straight. The others of a row share the first lane that is free.
function drawEdges() {
  const DOT = 54, PITCH = 7, LANES = 7, BEND = 9;
  const edges = byId("edges"), busyUntil = [];
  for (const row of rows) Object.assign(row, { y: row.element.offsetTop + row.element.offsetHeight / 2, edges: [] });
  edges.replaceChildren();
  edges.style.height = `${rows.at(-1)?.y + BEND}px`;
  rows.forEach((row, index) => {
    const far = row.readers.filter((reader) => reader !== rows[index + 1]);
    let lane = 0;
    while (busyUntil[lane] > row.y) lane++;
    if (far.length) busyUntil[lane] = far.at(-1).y;
    const x = DOT - PITCH * (1 + lane % LANES);
    for (const reader of row.readers) {
      const around = `Q${x} ${row.y} ${x} ${row.y + BEND}V${reader.y - BEND}Q${x} ${reader.y} ${DOT} ${reader.y}`;
      const path = addShape(edges, "path", { d: `M${DOT} ${row.y}${far.includes(reader) ? around : `V${reader.y}`}` });
      row.edges.push(path);
      reader.edges.push(path);
    }
  });
  for (const row of rows)
    if (row.edges.length) addShape(edges, "circle", { cx: DOT, cy: row.y, r: 3 });
}

// The code. A piece has its height from the start, and its text only while it is near the view.

const TOKENS = new RegExp([
  /(\/\*[^]*?\*\/|# .*|stored because .*|"(?:[^"\\\n]|\\.)*")/,
  /\b(for|in(?= )|if|else|while|let|var|return|const|static|void|kernel|kernels|KERNEL|tensor|buffer|check|loop|sum|over)\b/,
  /(?<![\w%])(\d[\w.]*)/,
].map((pattern) => pattern.source).join("|"));

function paint({ element, text }) {
  const kinds = ["", "comment", "keyword", "number"];
  text.split(TOKENS).forEach((part, index) => {
    if (part) add(element, "span", kinds[index % kinds.length], part);
  });
}

function drawPane(name) {
  const pane = byId(name), pieceOf = new Map();
  const watcher = new IntersectionObserver((changes) => {
    for (const { target, isIntersecting } of changes) {
      target.replaceChildren();
      if (isIntersecting) paint(pieceOf.get(target));
    }
  }, { root: pane, rootMargin: "600px 100000px" });
  data[name] = data[name].map(([text, ofItems, ofGroups]) => {
    const inGroups = ofGroups.map((index) => groups[index]);
    const own = ofItems.length
      ? ofItems.flatMap((index) => items[index].rows).filter((row) => !inGroups.length || inGroups.includes(row.group))
      : inGroups.flatMap((group) => group.rows);
    const piece = {
      text: text.replace(/^\n/, "").replace(/^( +)\1/gm, "$1"), // half the indent, for narrow panes
      rows: own,
      element: add(pane, "pre", own.length ? "linked" : ""),
    };
    const lines = piece.text.split("\n");
    piece.element.style.height = `calc(${lines.length - 1} * var(--line))`;
    piece.element.style.width = `${lines.reduce((most, line) => Math.max(most, line.length), 0) + 4}ch`;
    if (text.startsWith("\n")) piece.element.style.marginTop = "var(--line)";
    if (own.length) selectOnClick(piece.element, own);
    pieceOf.set(piece.element, piece);
    watcher.observe(piece.element);
    return piece;
  });
}

// The charts, which share the calls as their horizontal axis

function addBar(chart, ofGroups, attributes, tip) {
  const bar = addShape(chart, "rect", attributes, tip);
  for (const group of ofGroups) group.shapes.push(bar);
  selectOnClick(bar, ofGroups[0].rows);
}

const orderAxis = () => linearAxis("kernel, in the order of a run", calls.length + 0.5, String, 10, 1);

function drawCosts() {
  const chart = byId("costs"), key = timing ? "seconds" : "operations";
  const most = largest([0, ...calls.map((call) => call[key])]);
  const { x, y } = drawAxes(chart, orderAxis(), linearAxis(timing ? "time" : key, most, timing ? asTime : asCount, 3));
  for (const call of calls) {
    const column = { x: x(call.number - 0.5), width: x(1) - x(0) }, cost = timing ? asShare([call]) : asCost(call);
    addBar(chart, [call.group], { ...column, y: y(call[key]), height: y(0) - y(call[key]) });
    addBar(chart, [call.group], { ...column, y: y(most), height: y(0) - y(most), class: "column" },
           `Kernel ${call.number}, ${cost}: ${call.action}`);
  }
}

function drawMemory() {
  const chart = byId("memory"), uses = buffers.map(() => []);
  const { x, y } = drawAxes(chart, orderAxis(), linearAxis("offset", data.workspace, asBytes, 3, 1));
  for (const call of calls) for (const index of call.buffers) uses[index].push(call);
  buffers.forEach(({ name, offset, bytes }, index) => {
    if (!uses[index].length || !bytes) return;
    const first = uses[index][0].number, last = uses[index].at(-1).number;
    const height = Math.max(y(0) - y(bytes), 2); // so that the smallest show
    addBar(chart, uses[index].map((call) => call.group),
           { x: x(first - 0.5), width: x(last + 1) - x(first), y: y(offset) - height, height },
           `work${index} ${name}: ${asBytes(bytes)} at byte ${offset}, kernels ${first} to ${last}`);
  });
}

// Reasons wrap and charts stretch, so these follow the size of their part of the page.
function drawShapes() {
  for (const group of groups) group.shapes = [];
  drawEdges();
  drawCosts();
  drawMemory();
  select(selected);
}

// Search

let matches = [], current = 0;

function showMatch(step) {
  current = (current + step + matches.length) % matches.length || 0;
  const none = byId("search").value.trim() ? "no match" : "";
  byId("matches").textContent = matches.length ? `${current + 1} of ${matches.length}` : none;
  if (matches.length) select(matches[current].rows);
}

function search() {
  showView("code");
  const query = byId("search").value.trim().toLowerCase();
  const has = (...texts) => query && texts.join(" ").toLowerCase().includes(query);
  const found = items.filter((item) => has(item.op, item.name, item.type));
  const kernels = groups.filter((group) => has(group.title, group.functions, ...group.calls.map((call) => call.action),
                                               ...group.stored.flatMap((value) => [value.name, value.why])));
  const order = (entry) => entry.rows[0]?.y ?? 0;
  matches = [...found.sort((a, b) => order(a) - order(b)), ...kernels];
  mark([...found.flatMap((item) => item.rows.map((row) => row.element)),
        ...kernels.map((group) => group.heading)], "match");
  current = 0;
  showMatch(0);
}

function stepInGraph(step) {
  const next = rows[rows.indexOf(selected[0]) + step];
  if (next) select([next]);
}

function chooseCore(event) {
  for (const name of ["fused", "core"]) byId(name).hidden = name !== event.target.value;
  select(selected);
}

function drawCode() {
  groups.forEach(drawGroup);
  PANES.forEach(drawPane);
  byId("cost-title").textContent = timing ? "Time" : "Operations";
  document.querySelector("footer").classList.toggle("dense", calls.length > 100);
  drawShapes();
  new ResizeObserver(drawShapes).observe(document.querySelector("footer"));
  byId("search").addEventListener("input", search);
  for (const heading of document.querySelectorAll("main h2")) {
    const button = Object.assign(add(heading, "button", "", "↔"), { title: "Widen this pane" });
    button.addEventListener("click", () => mark(heading.closest(".wide") ? [] : [heading.parentNode], "wide"));
  }
  for (const choice of document.getElementsByName("core")) choice.addEventListener("change", chooseCore);
}
