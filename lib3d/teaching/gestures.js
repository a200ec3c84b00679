// Turns presses and drags on a figure's pictures into values for its controls.
// The notebook and the exported page both use it, each with its own `figure`:
//   owns(picture), sliders(picture) -> {name: [value, low, high]}, move({name: value}), add(name, x, y)
function watchPointer(figure, signal) {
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

  // Every redraw replaces the picture, so listen on the document and keep the picture's box.
  const listen = (type, handler) =>
    document.addEventListener(type, handler, { signal, capture: true });
  listen("pointerdown", (event) => {
    const picture = pictureAt(event);
    if (!picture || event.button !== 0) return;
    event.preventDefault();
    const gesture = JSON.parse(picture.dataset.gesture);
    const box = picture.getBoundingClientRect();
    const start = fraction(event, box);
    if (gesture.kind === "click") {
      figure.add(gesture.names[0][0], ...pointAt(start, gesture.window));
      return;
    }
    // A finger's events would otherwise stay with the picture after it has been replaced.
    event.target.releasePointerCapture(event.pointerId);
    held = { gesture, box, start, sliders: figure.sliders(picture) };
    held.names = nearestHandle(held);
    follow(event);
  });
  listen("pointermove", (event) => held && follow(event));
  listen("pointerup", () => (held = null));
  listen("pointercancel", () => (held = null));
  listen("dragstart", (event) => pictureAt(event) && event.preventDefault());
}
