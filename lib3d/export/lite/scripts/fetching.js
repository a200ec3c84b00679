// Lessons, their lists and the settings keep their names from one upload to the next. Each comes
// from the browser's cache if its checksum is the current one, and otherwise from the host.
const ROOT = new URL("..", location.href);
const nameIn = (url) => url.pathname.slice(ROOT.pathname.length).replace(/(%[0-9a-f]{2})+/gi, decodeURIComponent);
const usualFetch = window.fetch.bind(window);
const whenCurrent = currentSite("site.json", VERSION).then((site) => site ?? { files: {}, lessons: {} });

window.fetch = async (wanted, options) => {
  const url = new URL(wanted.url ?? wanted, location.href);
  if (!url.href.startsWith(ROOT.href) || options?.cache) return usualFetch(wanted, options);
  const expected = (await whenCurrent).files[nameIn(url)];
  if (expected === undefined) return usualFetch(wanted, options);
  const kept = await usualFetch(url, { cache: "force-cache" });
  return crc32(await bytesOf(kept.clone())) === expected ? kept : usualFetch(url, { cache: "reload" });
};
