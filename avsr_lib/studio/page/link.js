// The page's link to the studio: requests, and the socket that carries signals and news.

import { complain, sentence, write } from "./dom.js";

const STOPPED =
  "The studio has stopped. Your takes and model are safe: run avsr studio again, and open the address that it prints.";

const listeners = {};
let socket;

/** All that the studio last said of its folder. */
export let state = null;

export const on = (type, listener) => (listeners[type] ??= []).push(listener);

export function emit(type, message) {
  if (type === "state") state = message;
  for (const listener of listeners[type] ?? []) listener(message);
}

export function connect() {
  socket = new WebSocket(new URL("live", location.href).href.replace(/^http/, "ws"));
  socket.onmessage = ({ data }) => {
    const message = JSON.parse(data);
    emit(message.type, message);
  };
  socket.onopen = () => write("offline", "");
  socket.onclose = () => {
    emit("stopped");
    setTimeout(connect, 3000);
  };
}

on("stopped", () => write("offline", STOPPED));

export function send(message) {
  if (socket.readyState === WebSocket.OPEN) socket.send(JSON.stringify(message));
}

async function post(path, body) {
  const response = await fetch(path, { method: "POST", body }).catch(() => {
    throw new Error("the studio does not answer");
  });
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

/** Ask for a change, and return whether it was made. If not, `refuse` is told why. */
export async function act(action, details = {}, refuse = complain) {
  try {
    emit("state", await post(`do/${action}`, JSON.stringify(details)));
    return true;
  } catch (error) {
    refuse(sentence(error.message));
    return false;
  }
}

/** Send files one by one, pass on each reply, and name those that are refused. */
export async function upload(purpose, files, query, received) {
  const refusals = [];
  complain("");
  document.body.classList.add("busy");
  for (const file of files) {
    try {
      const limit = state.limits.upload;
      if (file.size > limit) throw new Error(`is larger than the limit of ${limit / 1e6} MB`);
      const address = `upload/${purpose}?${new URLSearchParams({ name: file.name, ...query })}`;
      received(await post(address, file), file);
    } catch (error) {
      refusals.push(`${file.name}: ${error.message}.`);
      complain(refusals.join("\n"));
    }
  }
  document.body.classList.remove("busy");
}
