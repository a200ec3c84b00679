// Part of the site's service worker: decodes an image for lib3d/files/in_browser.py.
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
self.addEventListener("activate", async () => {
  await clients.claim();
  for (const page of await clients.matchAll()) {
    const { held } = await navigator.locks.query();
    if (held.some((lock) => lock.clientId === page.id)) continue;
    const now = await fetch(page.url, { cache: "reload" });
    if ((await now.text()).includes("currentSite(")) await page.navigate(page.url).catch(() => {});
  }
});

// Each lesson's address has a copy of that page in the cache.
self.addEventListener("fetch", (event) => {
  if (event.request.mode !== "navigate" || event.request.method !== "GET") return;
  event.stopImmediatePropagation();
  event.respondWith(fetch(event.request, { cache: "no-cache" }).catch(() => fetch(event.request)));
});
