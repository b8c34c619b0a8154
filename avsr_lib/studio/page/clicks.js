// A double click is one action. The first click may change what a button does, or move another
// one under the pointer, so the second must not reach either.

const DOUBLE_CLICK = 500; // milliseconds
const SAME_PLACE = 8; // pixels

let last;

function repeatsLast(click) {
  if (click.detail > 1) return true;
  if (!last || click.timeStamp - last.timeStamp > DOUBLE_CLICK) return false;
  const distance = Math.hypot(click.screenX - last.screenX, click.screenY - last.screenY);
  // A key makes a click too, with a detail of 0 and no place.
  return click.target === last.target || (click.detail > 0 && distance < SAME_PLACE);
}

addEventListener(
  "click",
  (click) => {
    // Each Enter in a text box clicks its form's button, and is meant.
    if (document.activeElement?.type === "text" && !click.detail) return;
    if (repeatsLast(click) && click.target.closest("button, a, summary")) {
      click.preventDefault();
      click.stopPropagation();
    } else last = click;
  },
  { capture: true },
);
