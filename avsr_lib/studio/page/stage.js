// The picture, and what is drawn on and under it.

import { devices, isOn, turnOff, turnOn } from "./devices.js";
import { $, write } from "./dom.js";
import { on, send } from "./link.js";

const WARNINGS = {
  dark: "Too dark: face a window or a lamp.",
  faceless: "No face in view: look at the camera, with your whole face in the picture.",
  scrambled: "The browser scrambles the picture: allow this page to read canvas data.",
  quiet: "Too quiet: speak up, or move closer to the microphone.",
  loud: "Too loud: move back from the microphone.",
  silent: "The microphone is silent: check that it is not muted.",
};
const ACTIVITIES = { idle: "Ready", record: "Recording", listen: "Listening" };

let mode = { mode: "idle" };
let hintTimer;

export const currentMode = () => mode.mode;

/** Tell the studio what to do with the words that it finds. */
export function setMode(next) {
  if (JSON.stringify(next) !== JSON.stringify(mode)) send({ type: "mode", ...next });
  mode = next;
  draw();
}

export function hint(text) {
  write("hint", text);
  clearTimeout(hintTimer);
  hintTimer = setTimeout(() => write("hint", ""), 6000);
}

function draw() {
  let curtain = devices.microphone ? "Sound alone" : "The camera and microphone are off.";
  if (devices.opening) curtain = "Waiting for the camera. Your browser may ask you first.";
  $("mirror").hidden = !devices.camera;
  $("curtain").hidden = devices.camera;
  write("curtain-text", curtain);
  write("device-note", devices.note);
  write("devices", isOn() ? "Turn off" : "Turn on camera");
  const activity = mode.mute ? "Watching" : ACTIVITIES[mode.mode];
  write("activity", isOn() ? activity : "Off");
  $("camera").dataset.mode = isOn() ? mode.mode : "off";
  $("camera").classList.toggle("covered", Boolean(mode.cover));
  $("camera").classList.toggle("muted", Boolean(mode.mute));
  if (!isOn()) drawMeter({ level: -100, warnings: [] });
}

function drawMeter({ mouth, level, speaking, warnings }) {
  $("mouth").setAttribute("points", (mouth ?? []).join(" "));
  $("level").firstChild.style.width = `${Math.max(0, Math.min(100, (level + 70) / 0.6))}%`;
  $("camera").classList.toggle("speaking", Boolean(speaking));
  write("warnings", warnings.map((name) => WARNINGS[name]).join("\n"));
}

$("devices").onclick = () => (isOn() ? turnOff() : turnOn());
on("devices", draw);
on("meter", (meter) => isOn() && drawMeter(meter));
on("hint", ({ text }) => hint(text));
