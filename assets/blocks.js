// The Blocks page: printing, and the keyboard's way into the topic editor.
(() => {
  document.addEventListener("click", ({ target }) => target.closest("[data-print]") && print());

  let opener = null;
  window.dash_clientside ??= {};
  Object.assign((dash_clientside.cohortlens ??= {}), {
    focusTopic(hidden) {
      const next = hidden ? opener : document.getElementById("topic-name");
      opener = hidden ? null : document.activeElement;
      setTimeout(() => next?.focus(), 30);
    },
  });
})();
