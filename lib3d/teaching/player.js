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

export default {
  async render({ model, el }) {
    const slider = await model.widget_manager.get_model(model.get("slider"));
    const button = document.createElement("button");
    button.className = "jupyter-widgets jupyter-button l3-play";
    el.append(button);
    let run = null; // The state of a play, from its start to its pause.

    function label() {
      button.textContent = run ? "❚❚" : "▶\uFE0E";
      button.title = button.ariaLabel = run ? "Pause" : "Play";
    }

    // A run's first request says where to begin, and the kernel carries on from there.
    function ask(place = {}) {
      const stock = run.waiting.length + run.asked.length * model.get("batch");
      const hasEnough = stock * model.get("interval") > run.lead;
      if (run.ended || hasEnough || run.asked.length === MOST_REQUESTS) return;
      run.asked.push(performance.now());
      model.send({ run: run.id, ...place });
    }

    function show([value, html], now) {
      const template = Object.assign(document.createElement("template"), { innerHTML: html });
      const views = document.querySelectorAll(`[data-figure="${model.get("figure")}"]`);
      views.forEach((view) => patch(view, template.content.firstChild));
      run.value = value;
      if (now - run.slid < SLIDER_REST) return;
      run.slid = now;
      slider.set("value", value); // The kernel hears of it at the pause.
    }

    // Once for each refresh of the screen, so a hidden tab draws nothing.
    function tick(now) {
      const interval = model.get("interval");
      run.tick = requestAnimationFrame(tick);
      if (run.waiting.length && now >= (run.due ??= now)) {
        const pictures = run.waiting.splice(0, Math.ceil(REFRESH / interval));
        show(pictures.at(-1), now);
        run.due = Math.max(run.due, now - CATCH_UP) + pictures.length * interval;
      }
      if (run.ended && !run.waiting.length) pause();
      else ask();
    }

    function start() {
      const [value, step] = [slider.get("value"), slider.get("step")];
      const id = requestAnimationFrame(tick);
      run = {
        id,
        tick: id,
        value, // of the picture on show
        waiting: [], // pictures that have come
        asked: [], // when each unanswered request was sent
        due: null, // when the next picture should show, once the first has come
        slid: 0, // when the slider last moved
        lead: LONGEST_LEAD, // milliseconds of play to keep in hand
      };
      ask({ after: value + step > slider.get("max") ? slider.get("min") - step : value });
      label();
    }

    function pause() {
      if (!run) return;
      cancelAnimationFrame(run.tick);
      slider.set("value", run.value);
      run = null;
      slider.save_changes();
      model.send({ run: null });
      label();
    }

    function receive({ run: id, pictures }) {
      if (id !== run?.id) return;
      run.waiting.push(...pictures);
      // Keep no more in hand than this machine needs: a control takes that long to have its effect.
      const trip = performance.now() - run.asked.shift();
      run.lead = Math.min(Math.max(2 * trip, 0.9 * run.lead), LONGEST_LEAD);
      run.ended ||= !pictures.length;
    }

    // The reader takes over: by this player's slider, or by any other button of the figure.
    function interrupt({ type, target }) {
      if (button.contains(target) || !el.closest(".l3-controls")?.contains(target)) return;
      if (type === "click" ? target.closest("button") : el.closest(".l3-player").contains(target)) pause();
    }

    const listening = new AbortController();
    for (const type of ["click", "pointerdown", "keydown"]) {
      window.addEventListener(type, interrupt, { signal: listening.signal, capture: true });
    }
    button.addEventListener("click", () => (run ? pause() : start()));
    slider.on("msg:custom", receive);
    label();
    return () => {
      pause();
      listening.abort();
      slider.off("msg:custom", receive);
    };
  },
};
