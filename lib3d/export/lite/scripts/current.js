// A host may let a browser keep any file for days. So each page asks afresh for one small file,
// which says what the site holds now, and the page is loaded again if it is not that site's.
async function currentSite(address, version) {
  navigator.locks?.request(location.pathname, { mode: "shared" }, () => new Promise(() => {})); // For worker.js.
  const site = await fetch(`${address}?${Date.now()}`, { cache: "no-store" }).then((it) => it.json()).catch(() => null);
  if (site && site.version !== version && history.state?.reloadedFor !== site.version) {
    history.replaceState({ reloadedFor: site.version }, ""); // Once, for the upload may be half done.
    await fetch(location.href, { cache: "reload" });
    location.reload();
    await new Promise(() => {});
  }
  return site;
}
