const one = (selector) => root.querySelector(selector);
function make(parent, tag, attributes = {}, text = "") {
  const isDrawn = tag === "svg" || parent instanceof SVGElement;
  const space = `http://www.w3.org/${isDrawn ? "2000/svg" : "1999/xhtml"}`;
  const made = parent.appendChild(document.createElementNS(space, tag));
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.textContent = text;
  return made;
}
function canvas(width, height, label) {
  one(".drawing").replaceChildren();
  const style = `width:100%;max-width:${width * 1.25}px;min-width:${width * 0.72}px`;
  const about = { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": label, style };
  return make(one(".drawing"), "svg", about);
}
const write = (svg, x, y, text, more) =>
  make(svg, "text", { x, y, dy: "0.35em", "text-anchor": "middle", ...more }, text);
const number = (value, places) => value.toFixed(places).replace("-", "−");
function showAnswer(place, words) {
  place.replaceChildren();
  for (const [word, isRight] of words) {
    make(place, "span", isRight ? {} : { class: "wrong", title: "Wrong" }, word);
    place.append(" ");
  }
}
// Back and Next walk through `count()` steps. They stay focusable at the ends, for the keyboard.
function stepper(count, draw) {
  let step = 0;
  function go(wanted) {
    step = Math.max(0, Math.min(wanted, count() - 1));
    one(".back").setAttribute("aria-disabled", step === 0);
    one(".next").setAttribute("aria-disabled", step === count() - 1);
    one(".step").textContent = `Step ${step + 1} of ${count()}`;
    draw(step);
  }
  one(".back").onclick = () => go(step - 1);
  one(".next").onclick = () => go(step + 1);
  go(0);
  return go;
}
// JupyterLab takes the arrow keys as its own shortcuts, unless the focused element itself opts out.
root.addEventListener("focusin", (event) => { event.target.dataset.lmSuppressShortcuts = true; });
one(".no-script").remove();
