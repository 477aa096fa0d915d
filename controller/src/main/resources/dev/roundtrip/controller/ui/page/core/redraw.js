// Combines any number of changes into one redraw.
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
