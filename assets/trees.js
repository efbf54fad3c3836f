// Moves a dendrogram's cut. See `cut_handle` in components/clustering/tree_map.py.
(() => {
  const STEPS = { ArrowRight: 1, ArrowUp: 1, ArrowLeft: -1, ArrowDown: -1, End: Infinity, Home: -Infinity };
  const stopsOf = (track) => JSON.parse(track.dataset.stops ?? "[]"); // [k, share of the way across]

  function move(track, stop) {
    if (!stop || String(stop[0]) === track.ariaValueNow) return;
    track.ariaValueNow = stop[0];
    track.style.setProperty("--at", stop[1]);
    cohortlensParts.put(track.dataset.cut, { ...JSON.parse(track.dataset.detail), k: stop[0] });
  }

  function follow(track, { clientX }) {
    const { left, width } = track.getBoundingClientRect();
    const away = (stop) => Math.abs(stop[1] - (clientX - left) / width);
    move(track, stopsOf(track).sort((one, other) => away(one) - away(other))[0]);
  }

  document.addEventListener("pointerdown", (event) => {
    if (!event.target.dataset?.cut || event.button) return;
    event.target.setPointerCapture(event.pointerId);
    if (event.pointerType !== "touch") follow(event.target, event); // a touch may be the start of a scroll
  });

  for (const kind of ["pointermove", "pointerup"]) {
    document.addEventListener(kind, (event) => {
      if (event.target.dataset?.cut && event.target.hasPointerCapture(event.pointerId)) follow(event.target, event);
    });
  }

  document.addEventListener("keydown", (event) => {
    const track = event.target;
    if (!track.dataset?.cut || !(event.key in STEPS) || event.altKey) return;
    event.preventDefault();
    const stops = stopsOf(track);
    const now = stops.findIndex(([k]) => String(k) === track.ariaValueNow);
    move(track, stops[Math.min(Math.max(now + STEPS[event.key], 0), stops.length - 1)]);
  });

  // The page's workbook lists the groups of items as they are cut now.
  document.addEventListener("click", ({ target }) => {
    const track = document.querySelector("#item-tree-card:not([hidden]) [data-stops]");
    if (!track || target.id !== "download-xlsx") return;
    const address = new URL(target.href);
    address.searchParams.set("item_k", track.ariaValueNow);
    target.href = address;
  });
})();
