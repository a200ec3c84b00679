// For a student who has only a touch screen.
function onFinger(type, selector, act) {
  addEventListener(type, (event) => event.pointerType !== "mouse" && event.target.closest?.(selector) && act(event), true);
}

// A menu acts on the item that the pointer last moved over, and a finger lands without moving.
onFinger("pointerdown", ".lm-Menu", (event) => {
  event.target.dispatchEvent(new PointerEvent("pointermove", event));
  // The menu is gone by then, so the tap would click on what was under it.
  event.target.addEventListener("touchend", (end) => end.cancelable && end.preventDefault(), { once: true });
});
// A finger that lifts has not wandered off, so the submenu that it opened stays.
onFinger("pointerleave", ".lm-Menu", (event) => event.stopPropagation());
// One tap opens a file.
onFinger("pointerup", ".jp-DirListing-item", ({ target }) => {
  target.addEventListener("click", (click) => target.dispatchEvent(new MouseEvent("dblclick", click)), { once: true });
});
