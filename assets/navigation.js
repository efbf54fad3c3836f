// Addresses. Links are real, but following one redraws the page and reloads nothing.
(() => {
  let visit = 0;
  const draw = () =>
    dash_clientside.set_props("address", {
      data: { address: location.pathname + location.search, visit, at: Date.now() },
    });

  // So that the keyboard goes on from where a link has led.
  function focus(element) {
    if (element && element.tabIndex < 0) element.tabIndex = -1;
    element?.focus({ preventScroll: true });
  }

  function open(address) {
    history.pushState(null, "", address);
    visit += 1;
    scrollTo(0, 0);
    focus(document.getElementById("top"));
    draw();
  }

  addEventListener("popstate", () => {
    visit += 1;
    draw();
  });

  document.addEventListener("click", (event) => {
    const place = event.target.closest("a[href^='#']");
    if (place) {
      event.preventDefault(); // a new history entry would draw the page again
      const target = document.querySelector(place.hash);
      const box = target?.getClientRects().length ? target : target?.firstElementChild;
      box?.scrollIntoView({ block: "center" });
      focus(box);
    }
    const link = event.target.closest("a[href^='/']:not([download], [target])");
    if (link && !(event.ctrlKey || event.metaKey || event.shiftKey || event.altKey)) {
      event.preventDefault();
      open(link.getAttribute("href"));
    }
  });

  window.dash_clientside ??= {};
  Object.assign((dash_clientside.cohortlens ??= {}), {
    open,
    visit: () => visit,
    start: draw,
    goTo: ({ address }) => (address ? open(address) : draw()),
    showAddress(address) {
      // A late answer must not rename a page that the teacher has moved on to.
      if (address.split("?")[0] === location.pathname) history.replaceState(null, "", address);
    },
    showTitle(title) {
      document.title = title;
    },
    hideNames(hidden) {
      const path = document.querySelector(".brand").pathname.replace(/(.)\/$/, "$1");
      const secure = location.protocol === "https:" ? "; secure" : "";
      document.cookie = `hide-names=${hidden}; path=${path}; max-age=31536000; samesite=lax${secure}`;
      visit += 1;
      draw();
    },
  });
})();
