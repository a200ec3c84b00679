// What the site adds to JupyterLite's service worker.

// Decodes an image for lib3d/files/in_browser.py.
self.addEventListener("fetch", (event) => {
  if (event.request.method !== "POST" || !event.request.url.endsWith("/lib3d-decode")) return;
  event.stopImmediatePropagation();
  const answer = (text, pixels = "") => new Response(pixels, { headers: { "lib3d-decoded": text } });

  async function decoded() {
    const options = { colorSpaceConversion: "none", premultiplyAlpha: "none" };
    const image = await createImageBitmap(await event.request.blob(), options);
    const { width, height } = image;
    if (width * height > 8192 * 8192) return answer("it has more than 67,108,864 pixels; scale it down");
    const canvas = new OffscreenCanvas(width, height).getContext("2d");
    canvas.drawImage(image, 0, 0);
    return answer(String(width), canvas.getImageData(0, 0, width, height).data);
  }
  event.respondWith(decoded().catch(() => answer("it is damaged, or not an image that a browser reads; save it as PNG or JPEG")));
});

// A browser checks this script at each visit, whatever it has cached. So this can replace a page
// from version 0.2.0, which does not itself ask whether it is current, and holds no lock to say so.
async function refreshOldPages() {
  const pages = await clients.matchAll({ includeUncontrolled: true });
  const { held } = await navigator.locks.query();
  const old = [];
  for (const page of pages.filter((it) => it.url.startsWith(registration.scope) && !held.some((lock) => lock.name === new URL(it.url).pathname))) {
    if ((await (await fetch(page.url, { cache: "reload" })).text()).includes("currentSite(")) old.push(page);
  }
  return old;
}

// A browser may keep this worker waiting. Then at least the next visit finds the new page.
self.addEventListener("install", (event) => event.waitUntil(refreshOldPages().catch(() => {})));
self.addEventListener("activate", () => clients.claim().then(refreshOldPages).then((old) => old.forEach((page) => page.navigate(page.url))));

// Each lesson's address has a copy of that page in the cache.
self.addEventListener("fetch", (event) => {
  if (event.request.mode !== "navigate" || event.request.method !== "GET") return;
  event.stopImmediatePropagation();
  event.respondWith(fetch(event.request, { cache: "no-cache" }).catch(() => fetch(event.request)));
});
