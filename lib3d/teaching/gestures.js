// Turns presses and drags on a figure's pictures into values for its controls.
// The notebook and the exported page both use it, each with its own `figure`:
//   owns(picture), sliders(picture) -> {name: [value, low, high]}, move({name: value}), add(name, x, y)
function watchPointer(figure, signal) {
  const SLOP = 8; // Pixels that a finger may wander and still be tapping.
  let held = null;

  const pictureAt = (event) => {
    const picture = event.target.closest?.("[data-gesture]");
    return picture && figure.owns(picture) ? picture : null;
  };
  const fraction = (event, box) => [
    (event.clientX - box.left) / box.width,
    (event.clientY - box.top) / box.height,
  ];
  const pointAt = ([across, down], [left, right, top, bottom]) => [
    left + across * (right - left),
    top + down * (bottom - top),
  ];

  function nearestHandle({ gesture, box, start, sliders }) {
    if (gesture.names.length === 1) return gesture.names[0];
    const [left, right, top, bottom] = gesture.window;
    const point = pointAt(start, gesture.window);
    const scale = [box.width / (right - left), box.height / (bottom - top)];
    const distance = (names) =>
      Math.hypot(...names.map((name, i) => (sliders[name] ? (sliders[name][0] - point[i]) * scale[i] : 0)));
    const movable = gesture.names.filter((names) => names.some((name) => sliders[name]));
    return movable.reduce((a, b) => (distance(b) < distance(a) ? b : a), movable[0] ?? []);
  }

  function follow(event) {
    const { gesture, box, start, sliders, names } = held;
    const now = fraction(event, box);
    const moves = {};
    names.forEach((name, i) => {
      if (!sliders[name]) return;
      const [before, low, high] = sliders[name];
      if (gesture.kind === "pick") {
        moves[name] = pointAt(now, gesture.window)[i];
        return;
      }
      const value = before + (now[i] - start[i]) * gesture.reach[i];
      const isFullTurn = high - low === 360;
      moves[name] = isFullTurn ? low + ((((value - low) % 360) + 360) % 360) : value;
    });
    figure.move(moves);
  }

  function press(event) {
    const { gesture, start } = held;
    held.isWaiting = false;
    if (gesture.kind !== "click") return follow(event);
    held = null;
    figure.add(gesture.names[0][0], ...pointAt(start, gesture.window));
  }

  // Every redraw replaces the picture, so listen on the document and keep the picture's box.
  const listen = (type, handler) =>
    document.addEventListener(type, handler, { signal, capture: true });
  listen("pointerdown", (event) => {
    held = null; // A second finger is a pinch.
    const picture = pictureAt(event);
    if (!picture || event.button !== 0 || !event.isPrimary) return;
    event.preventDefault();
    // A finger's events would otherwise stay with the picture after it has been replaced.
    event.target.releasePointerCapture(event.pointerId);
    const gesture = JSON.parse(picture.dataset.gesture);
    const box = picture.getBoundingClientRect();
    held = { gesture, box, start: fraction(event, box), down: event, isWaiting: true };
    if (gesture.kind !== "click") {
      held.sliders = figure.sliders(picture);
      held.names = nearestHandle(held);
    }
    // A finger may be about to scroll the page, so it has to lift or go sideways first.
    if (event.pointerType === "mouse") press(event);
  });
  listen("pointermove", (event) => {
    if (!event.buttons) held = null; // It was let go outside this document.
    if (event.pointerId !== held?.down.pointerId) return;
    if (!held.isWaiting) return follow(event);
    const across = Math.abs(event.clientX - held.down.clientX);
    const down = Math.abs(event.clientY - held.down.clientY);
    if (Math.max(across, down) <= SLOP) return;
    if (across > down) press(event);
    else held = null;
  });
  listen("pointerup", () => {
    if (held?.isWaiting) press(held.down);
    held = null;
  });
  listen("pointercancel", () => (held = null));
  listen("dragstart", (event) => pictureAt(event) && event.preventDefault());
}
