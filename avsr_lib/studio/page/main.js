// Joins the steps. The open one is named in the address, so a reload returns to it.

import "./clicks.js";
import { turnOn } from "./devices.js";
import { $, complain, sentence, write } from "./dom.js";
import { connect, on, state } from "./link.js";
import { isComplete, pause } from "./record.js";
import { update } from "./speak.js";
import "./train.js";
import "./words.js";

const STEPS = ["words", "record", "train", "speak"];
const linkTo = (step) => document.querySelector(`nav a[href="#${step}"]`);

function whereLeftOff() {
  if (state.model || state.loading) return "speak";
  if (state.progress || (!state.obstacle && (isComplete() || state.read_only))) return "train";
  return state.words.length < 2 ? "words" : "record";
}

function show() {
  if (!STEPS.includes(location.hash.slice(1))) history.replaceState(null, "", `#${whereLeftOff()}`);
  const open = location.hash.slice(1);
  for (const step of STEPS) {
    $(`step-${step}`).hidden = step !== open;
    linkTo(step).ariaCurrent = step === open ? "step" : null;
  }
  document.body.dataset.step = open;
  if (open !== "record") pause();
  if (open === "speak" && (state.model || state.loading)) turnOn();
  update();
  return open;
}

addEventListener("hashchange", () => {
  complain("");
  if (state) $(`${show()}-title`).focus({ preventScroll: true });
});
on("error", ({ text }) => complain(sentence(text)));
on("state", () => {
  write("folder", state.folder);
  const done = [state.words.length >= 2, !state.obstacle, state.model && !state.stale];
  done.forEach((is, index) => linkTo(STEPS[index]).classList.toggle("done", Boolean(is)));
  if (!document.body.dataset.step) show();
});
connect();
