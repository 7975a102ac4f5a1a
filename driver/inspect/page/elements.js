// The data that page.c writes, and what the other scripts draw it with.
// Text from the model only ever becomes a text node.
"use strict";

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const { items, rows, groups, calls, buffers, timing } = data;

const total = (list, key) => list.reduce((sum, entry) => sum + entry[key], 0);
const largest = (values) => values.reduce((most, value) => Math.max(most, value), -Infinity);
const round = (value) => Number(value.toPrecision(3));

function scaled(value, units) {
  let step = 0;
  for (; round(value) >= 1000 && step < units.length - 1; step++) value /= 1000;
  return `${round(value)} ${units[step]}`.trim();
}

const asBytes = (value) => scaled(value, ["B", "kB", "MB", "GB", "TB"]);
const asCount = (value) => scaled(value, ["", "k", "M", "G", "T"]);
const asTime = (seconds) => scaled(seconds * 1e9, ["ns", "µs", "ms", "s"]);
const asPercent = (share) => `${(100 * share).toFixed(1)}%`;
const asCost = (of) => `${asCount(of.operations)} operations, ${asBytes(of.bytes)} moved`;
const asShare = (list) => `${asTime(total(list, "seconds"))} · ${asPercent(total(list, "share"))}`;

function add(parent, tag, className = "", text = "") {
  const element = parent.appendChild(document.createElement(tag));
  return Object.assign(element, { className, textContent: text });
}

function addShape(parent, tag, attributes, tip) {
  const shape = parent.appendChild(document.createElementNS(parent.namespaceURI, tag));
  for (const [name, value] of Object.entries(attributes)) shape.setAttribute(name, value);
  if (tip) addShape(shape, "title", {}).textContent = tip;
  return shape;
}

function addLabel(chart, text, attributes) {
  addShape(chart, "text", attributes).textContent = text;
}

function mark(elements, className) {
  for (const old of document.querySelectorAll(`.${className}`)) old.classList.remove(className);
  for (const element of elements) element.classList.add(className);
}

// Scrolls its own part of the page until the element is in view, `margin` of the way down.
function reveal(element, margin) {
  const scroller = element?.closest(".scroller");
  if (!scroller) return;
  const top = element.offsetTop - scroller.scrollTop;
  if (top < 0 || top + element.offsetHeight > scroller.clientHeight)
    scroller.scrollTo(0, element.offsetTop - margin * scroller.clientHeight);
}

// An axis has a title, its ticks, and `along`, which says how far along it a value lies, from 0 to 1.

function linearAxis(title, most, format, tickCount, leastStep = 0) {
  most ||= 1;
  const decade = 10 ** Math.floor(Math.log10(most / tickCount));
  const step = Math.max(leastStep, decade * [1, 2, 5, 10].find((factor) => most / (decade * factor) <= tickCount));
  const ticks = Array.from({ length: Math.floor(most / step) + 1 }, (_, n) => n * step);
  return { title, ticks, format, along: (value) => value / most };
}

function logarithmicAxis(title, least, most) {
  const from = Math.floor(Math.log10(least)), to = Math.log10(most);
  const ticks = Array.from({ length: Math.floor(to) - from + 1 }, (_, n) => 10 ** (from + n));
  return { title, ticks, format: round, along: (value) => (Math.log10(value) - from) / (to - from) };
}

// Empties the chart and draws its axes. Returns the functions from values to pixels.
function drawAxes(chart, across, up) {
  const { width, height } = chart.getBoundingClientRect();
  const left = 70, right = width - 14, top = 8, bottom = height - 34;
  const x = (value) => left + (right - left) * across.along(value);
  const y = (value) => bottom - (bottom - top) * up.along(value);
  chart.replaceChildren();
  const axes = addShape(chart, "g", { class: "axes" });
  for (const tick of across.ticks) {
    addShape(axes, "path", { d: `M${x(tick)} ${top}V${bottom + 3}` });
    addLabel(axes, across.format(tick), { x: x(tick), y: bottom + 15, "text-anchor": "middle" });
  }
  for (const tick of up.ticks) {
    addShape(axes, "path", { d: `M${left - 3} ${y(tick)}H${right}` });
    addLabel(axes, tick ? up.format(tick) : 0, { x: left - 6, y: y(tick) + 4, "text-anchor": "end" });
  }
  addLabel(axes, across.title, { x: (left + right) / 2, y: height - 4, "text-anchor": "middle" });
  addLabel(axes, up.title, { transform: `translate(12 ${(top + bottom) / 2}) rotate(-90)`, "text-anchor": "middle" });
  return { x, y };
}
