// The list of what was recognised, and of what was not.

import { $, announce, decibels, make, percent, segment, sentence, write } from "./dom.js";

const MOST = 30;
let captionTimer;

const meter = (label, value, ...segments) =>
  make(
    "div",
    { class: "meter" },
    make("p", {}, label, " ", value),
    make("div", { class: "track", "aria-hidden": true }, ...segments),
  );

function weights({ audio = 0, video = 0 }) {
  if (!audio && !video) return null;
  const heard = Math.round((100 * audio) / (audio + video)) / 100;
  return meter(
    make("span", { class: "audio" }, `Sound ${percent(heard)}`),
    make("span", { class: "video" }, `Lips ${percent(1 - heard)}`),
    segment("audio", 0, heard),
    segment("video", heard, 1),
  );
}

function verdict({ text, guess, reason, confidence, stream_weights }) {
  if (reason) {
    const share = confidence ? `, ${percent(confidence)}` : "";
    const nearest = guess ? ` Nearest word: “${guess}”${share}.` : "";
    const why = make("p", {}, sentence(reason) + nearest);
    return make("div", { class: "verdict rejected" }, make("b", {}, "Not accepted"), why);
  }
  return make(
    "div",
    { class: "verdict" },
    make("bdi", { class: "word" }, text),
    meter(
      make("span", {}, "Confidence"),
      make("span", {}, percent(confidence)),
      segment("sure", 0, confidence),
    ),
    weights(stream_weights),
  );
}

const nothing = () =>
  make(
    "div",
    { class: "verdict rejected" },
    make("b", {}, "Not accepted"),
    make("p", {}, "The recogniser found no word in that."),
  );

const spoken = ({ text, reason, confidence }) =>
  reason ? `Not accepted: ${reason}` : `${text}, confidence ${percent(confidence)}`;

function note(entry, content) {
  entry.querySelector(".notes").append(make("span", {}, content), " ");
}

export function showAnswer({ id, items, notes, snr }, source) {
  const verdicts = items.length ? items.map(verdict) : [nothing()];
  const entry = make("li", { id: `answer-${id}` }, ...verdicts, make("p", { class: "notes" }));
  if (source) note(entry, source);
  if (snr !== null) note(entry, `Babble at ${decibels(snr)}`);
  for (const text of notes) note(entry, sentence(text));
  $("answers").prepend(entry);
  $("answers").children[MOST]?.remove();
  if (!$("answers").contains(document.activeElement)) $("answers").scrollTop = 0;
  $("no-answers").hidden = true;
  announce(items.map(spoken).join(". ") || "No word was found.");

  if (!source) showCaption(items);
}

/** Put the answer on the picture too, since a phone has no room to show the list beside it. */
function showCaption(items) {
  const words = items.flatMap(({ text }) => text ?? []).join(" ");
  write("caption-text", words || "Not accepted");
  write("caption-reason", words ? "" : sentence(items[0]?.reason ?? "no word was found"));
  $("caption").hidden = false;
  clearTimeout(captionTimer);
  captionTimer = setTimeout(() => ($("caption").hidden = true), words ? 2500 : 4000);
}

/** Add what the sound alone would have given, and a button that plays the noisy sound. */
export function showDetails({ id, snr, sound, by_ear }, play) {
  const entry = $(`answer-${id}`);
  if (!entry || snr === null) return;
  if (by_ear) {
    const words = by_ear.flatMap(({ text }) => text ?? []).join(" ");
    note(entry, make("b", {}, `Sound alone: ${words ? `“${words}”` : "no answer"}`));
  }
  if (sound) note(entry, make("button", { class: "link", onclick: () => play(sound) }, "Hear it"));
}
