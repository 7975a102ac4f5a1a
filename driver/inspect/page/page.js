// The header, the two views and the keys.

function showView(name) {
  document.body.className = `shows-${name}`;
  for (const tab of document.querySelectorAll("nav button")) tab.setAttribute("aria-pressed", tab.value === name);
}

function drawHeader() {
  document.title = byId("title").textContent = data.path.split("/").slice(-2).join("/");
  const facts = {
    ...(timing ? { time: asTime(total(calls, "seconds")) } : { operations: asCount(total(calls, "operations")) }),
    nodes: data.nodes, kernels: calls.length,
    weights: asBytes(data.weights), workspace: asBytes(data.workspace), target: data.target,
  };
  for (const [name, value] of Object.entries(facts)) {
    add(byId("summary"), "dt", "", name);
    add(byId("summary"), "dd", "", value);
  }
}

function onKey(event) {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (step) {
    (document.body.className === "shows-code" ? stepInGraph : stepInRanking)(step);
  } else if (event.target === byId("search")) {
    if (event.key !== "Enter") return;
    showMatch(event.shiftKey ? -1 : 1);
  } else if (event.key === "/") {
    byId("search").select();
  } else {
    return;
  }
  event.preventDefault();
}

linkData();
drawHeader();
showView("answer");
drawAnswer();
drawCode();
document.addEventListener("keydown", onKey);
for (const tab of document.querySelectorAll("nav button")) tab.addEventListener("click", () => showView(tab.value));
