// The browser's side of player.py: a play button that shows pictures as they fall due.
const MOST_REQUESTS = 2; // One for the kernel to work on, and one for it to go on to.
const LONGEST_LEAD = 500; // milliseconds
const CATCH_UP = 100; // milliseconds of lateness that are made up for
const REFRESH = 16; // milliseconds; a play that is quicker than the screen skips pictures
const SLIDER_REST = 150; // milliseconds; moving the slider costs as much as showing a picture

// Changes only what differs, so that the browser need not style and lay out the notebook again.
function patch(shown, wanted) {
  if (shown.isEqualNode(wanted)) return;
  const kind = (node) => [node.nodeName, node.getAttributeNames?.()].join();
  if (kind(shown) !== kind(wanted)) return shown.replaceWith(wanted.cloneNode(true));
  if (shown.nodeValue !== wanted.nodeValue) shown.nodeValue = wanted.nodeValue;
  for (const { name, value } of wanted.attributes ?? []) {
    if (shown.getAttribute(name) !== value) shown.setAttribute(name, value);
  }
  const [children, wantedChildren] = [[...shown.childNodes], [...wanted.childNodes]];
  children.slice(wantedChildren.length).forEach((child) => child.remove());
  wantedChildren.forEach((child, place) =>
    children[place] ? patch(children[place], child) : shown.append(child.cloneNode(true)),
  );
}

// One play for a model, however many views of the notebook show its button.
function makePlay(model, slider) {
  const buttons = new Set();
  let play = null; // The state of a play, from its start to its pause.
  let run = null; // The part of it since another control last moved.

  function label() {
    for (const button of buttons) {
      button.textContent = play ? "❚❚" : "▶\uFE0E";
      button.title = button.ariaLabel = play ? "Pause" : "Play";
    }
  }

  // A run's first request says where to begin, and the kernel carries on from there.
  function ask(place = {}) {
    const stock = run.asked.reduce((sum, { count }) => sum + count, run.waiting.length);
    const hasEnough = stock * model.get("interval") > play.lead;
    if (run.ended || hasEnough || run.asked.length === MOST_REQUESTS) return;
    const count = Math.min(run.count, model.get("batch"));
    run.count = 2 * count;
    run.asked.push({ at: performance.now(), count });
    model.send({ run: run.id, count, ...place });
  }

  function beginRun(after, count) {
    run = {
      id: Math.random(),
      count, // of pictures to ask for next
      waiting: [], // pictures that have come
      asked: [], // requests that have no answer yet
    };
    ask({ after });
  }

  // Draws again from the picture that is due, or the one on show if that has time left.
  function replaceRun(now) {
    const [interval, step, last] = [model.get("interval"), slider.get("step"), slider.get("max")];
    const late = Math.max(Math.floor(Math.min(now - play.due, CATCH_UP) / interval), -1);
    play.due += late * interval;
    beginRun(Math.min(play.value + late * step, Math.max(play.value, last - step)), 1);
  }

  function show([value, html], now) {
    const template = Object.assign(document.createElement("template"), { innerHTML: html });
    for (const button of buttons) {
      const view = button.closest(".l3-controls")?.querySelector(".l3-view");
      if (view) patch(view, template.content.firstChild);
    }
    play.value = value;
    if (now - play.slid < SLIDER_REST) return;
    play.slid = now;
    slider.set("value", value); // The kernel hears of it at the pause.
  }

  // Once for each refresh of the screen, so a hidden tab draws nothing.
  function tick(now) {
    const interval = model.get("interval");
    play.tick = requestAnimationFrame(tick);
    if (run.waiting.length && now >= (play.due ??= now)) {
      const pictures = run.waiting.splice(0, Math.ceil(REFRESH / interval));
      show(pictures.at(-1), now);
      play.due = Math.max(play.due, now - CATCH_UP) + pictures.length * interval;
    }
    // Only now, so that each run shows a picture while a slider is dragged.
    if (run.recalled) replaceRun(now);
    else if (run.ended && !run.waiting.length) pause();
    else ask();
  }

  function start() {
    const [value, step] = [slider.get("value"), slider.get("step")];
    play = {
      tick: requestAnimationFrame(tick),
      value, // of the picture on show
      due: null, // when the next picture should show, once the first has come
      slid: 0, // when the slider last moved
      lead: LONGEST_LEAD, // milliseconds of play to keep in hand
    };
    beginRun(value + step > slider.get("max") ? slider.get("min") - step : value, Infinity);
    label();
  }

  function pause() {
    if (!play) return;
    cancelAnimationFrame(play.tick);
    slider.set("value", play.value);
    play = run = null;
    label();
    if (!slider.comm_live) return;
    slider.save_changes();
    model.send({ run: null });
  }

  slider.on("comm_live_update", pause);
  slider.on("msg:custom", ({ run: id, pictures, recalled }) => {
    if (id !== run?.id) return;
    if (recalled) return (run.recalled = true);
    run.waiting.push(...pictures);
    // Keep no more in hand than this machine needs: another control would waste them.
    const trip = performance.now() - run.asked.shift().at;
    play.lead = Math.min(Math.max(2 * trip, 0.9 * play.lead), LONGEST_LEAD);
    run.ended ||= !pictures.length;
  });
  return { buttons, label, pause, toggle: () => (play ? pause() : start()) };
}

export default () => {
  let shared;
  return {
    async render({ model, el }) {
      const slider = await model.widget_manager.get_model(model.get("slider"));
      const { buttons, label, pause, toggle } = (shared ??= makePlay(model, slider));
      const button = document.createElement("button");
      button.className = "jupyter-widgets jupyter-button l3-play";
      button.addEventListener("click", toggle);
      buttons.add(el.appendChild(button));
      label();

      // The reader takes over: by this player's slider, or by any other button of the figure.
      function interrupt({ type, target }) {
        if (button.contains(target) || !el.closest(".l3-controls")?.contains(target)) return;
        if (type === "click" ? target.closest("button") : el.closest(".l3-player").contains(target)) pause();
      }

      const listening = new AbortController();
      for (const type of ["click", "pointerdown", "keydown"]) {
        window.addEventListener(type, interrupt, { signal: listening.signal, capture: true });
      }
      return () => {
        listening.abort();
        buttons.delete(button);
        if (!buttons.size) pause();
      };
    },
  };
};
