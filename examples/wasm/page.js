// Keeps the strokes that are drawn, turns them into the model's image, and shows its answer.
"use strict";

// The training data was made so: a digit fills the height of 32 x 32 dots and about 70% of
// their width, in a thick pen, and a pixel counts the dots that are inked in a block of 4 x 4.
const SIDE = 8, BLOCK = 4, DOTS = SIDE * BLOCK, DIGIT_WIDTH = 23, PEN_DOTS = 6;
const MOST_STRETCH = 1.5; // or the wobble of a 1 would fill the width
const FULL_INK = BLOCK * BLOCK, DIGITS = 10, PAD_PEN = 16;

const element = (id) => document.getElementById(id);

function paint(canvas, strokes, penWidth) {
  const pen = canvas.getContext("2d");
  pen.clearRect(0, 0, canvas.width, canvas.height);
  Object.assign(pen, { lineWidth: penWidth, lineCap: "round", lineJoin: "round" });
  pen.beginPath();
  for (const stroke of strokes) {
    pen.moveTo(stroke[0].x, stroke[0].y);
    for (const { x, y } of stroke) pen.lineTo(x, y);
  }
  pen.stroke();
  return pen;
}

function extentOf(values) {
  const least = Math.min(...values), most = Math.max(...values);
  return { middle: (least + most) / 2, size: Math.max(most - least, 1) };
}

// Wherever a digit is drawn, and at whatever size, it comes out the same.
function fitToDots(strokes) {
  const across = extentOf(strokes.flat().map((point) => point.x));
  const down = extentOf(strokes.flat().map((point) => point.y));
  const scaleDown = (DOTS - PEN_DOTS) / down.size;
  const scaleAcross = Math.min((DIGIT_WIDTH - PEN_DOTS) / across.size, MOST_STRETCH * scaleDown);
  const fit = ({ x, y }) => ({
    x: DOTS / 2 + (x - across.middle) * scaleAcross,
    y: DOTS / 2 + (y - down.middle) * scaleDown,
  });
  return strokes.map((stroke) => stroke.map(fit));
}

function imageOf(strokes) {
  const canvas = Object.assign(document.createElement("canvas"), { width: DOTS, height: DOTS });
  const colours = paint(canvas, fitToDots(strokes), PEN_DOTS).getImageData(0, 0, DOTS, DOTS).data;
  const image = new Float32Array(SIDE * SIDE);
  for (let y = 0; y < DOTS; y++)
    for (let x = 0; x < DOTS; x++) {
      const opacity = colours[4 * (y * DOTS + x) + 3] / 255;
      image[Math.floor(y / BLOCK) * SIDE + Math.floor(x / BLOCK)] += opacity;
    }
  return image;
}

// `model` has the functions of exports.c. Returns the chance of each digit.
function classify(model, image) {
  new Float32Array(model.memory.buffer, model.image(), image.length).set(image);
  if (model.classify() !== 0) throw new Error("the model failed");
  const logits = new Float32Array(model.memory.buffer, model.logits(), DIGITS);
  const weights = Array.from(logits, (logit) => Math.exp(logit - Math.max(...logits)));
  const total = weights.reduce((sum, weight) => sum + weight);
  return weights.map((weight) => weight / total);
}

function show(model, strokes) {
  paint(element("pad"), strokes, PAD_PEN);
  const image = imageOf(strokes), seen = new ImageData(SIDE, SIDE);
  image.forEach((ink, pixel) => (seen.data[4 * pixel + 3] = (255 * ink) / FULL_INK));
  element("seen").getContext("2d").putImageData(seen, 0, 0);

  const chances = strokes.length ? classify(model, image) : Array(DIGITS).fill(0);
  element("answer").value = strokes.length ? chances.indexOf(Math.max(...chances)) : "";
  document.querySelectorAll("progress").forEach((bar, digit) => (bar.value = chances[digit]));
}

function listen(model) {
  const pad = element("pad"), strokes = [];
  const extend = (event) => {
    strokes.at(-1).push({ x: event.offsetX, y: event.offsetY });
    show(model, strokes);
  };
  pad.onpointerdown = (event) => {
    pad.setPointerCapture(event.pointerId);
    strokes.push([]);
    extend(event);
    pad.onpointermove = extend;
  };
  pad.onpointerup = pad.onpointercancel = () => (pad.onpointermove = null);
  element("clear").onclick = () => {
    strokes.length = 0;
    show(model, strokes);
  };
}

for (let digit = 0; digit < DIGITS; digit++)
  element("chances").innerHTML += `<label>${digit} <progress value="0"></progress></label>`;

WebAssembly.instantiate(Uint8Array.from(atob(DIGITS_WASM), (byte) => byte.charCodeAt(0))).then(
  ({ instance }) => listen(instance.exports),
  (error) => (element("status").textContent = `This browser cannot run the model: ${error.message}`),
);
