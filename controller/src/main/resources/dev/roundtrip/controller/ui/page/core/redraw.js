// Gathers any number of changes into one drawing.
let draw = () => {};
let due = false;

export function onRedraw(callback) {
  draw = callback;
}

export function redraw() {
  if (due) return;
  due = true;
  queueMicrotask(() => {
    due = false;
    draw();
  });
}
