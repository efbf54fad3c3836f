// Clicks and edits become data in a store. See `action` in components/controls.py.
(() => {
  // The time makes the same action twice count as a change.
  const send = (store, detail) => dash_clientside.set_props(store, { data: { ...detail, at: Date.now() } });

  // Figures for each k that came ahead of the click. They are painted before the server is asked for the rest.
  let ahead = {};
  function put(store, detail) {
    if (store !== "k") return send(store, detail);
    const buttons = [...document.querySelectorAll(".k-picker button")];
    const picked = buttons.find((button) => button.textContent === String(detail.k));
    if (picked) for (const button of buttons) button.ariaPressed = button === picked;
    const chart = ahead.figures?.[detail.k] && document.querySelector(`#${ahead.chart}-card .js-plotly-plot`);
    if (!chart) return send(store, detail);
    const { data, layout } = structuredClone(ahead.figures[detail.k]);
    Plotly.react(chart, data, { ...layout, autosize: true }, chart._context);
    // With `painted`, the server can tell that this figure is still right, and need not send it again.
    const painted = ahead.basis;
    requestAnimationFrame(() => setTimeout(send, 8, store, { ...detail, painted }));
  }
  const act = ({ dataset }, extra) => put(dataset.store, { ...JSON.parse(dataset.detail), ...extra });

  document.addEventListener("click", (event) => {
    const button = event.target.closest("button[data-store]");
    if (button && (!button.dataset.confirm || confirm(button.dataset.confirm))) act(button);
  });

  document.addEventListener("change", ({ target }) => {
    if (target.dataset.store) act(target, { value: target.value });
  });

  document.addEventListener("keydown", (event) => {
    if (event.key === "Escape" && document.querySelector(".student-card")) put("student", {});
  });

  document.addEventListener("click", (event) => {
    const button = event.target.closest("[data-export]");
    if (!button) return;
    const card = button.closest(".card");
    const chart = card.querySelector(".js-plotly-plot");
    const title = card.querySelector("h2").textContent;
    const size = { width: Math.max(chart.clientWidth, 800), height: Math.max(chart.clientHeight, 420) };
    const format = button.dataset.export;
    Plotly.downloadImage(chart, { format, filename: title, scale: format === "png" ? 2 : 1, ...size });
  });

  window.dash_clientside ??= {};
  Object.assign((dash_clientside.cohortlens ??= {}), {
    put,
    keepAhead(text, job) {
      const sent = text ? JSON.parse(text) : {};
      ahead = sent.job === job?.id ? sent : {};
    },
    chartClicked() {
      const { triggered, triggered_id } = dash_clientside.callback_context;
      const point = triggered[0]?.value?.points.find((each) => each.customdata);
      if (!point) return;
      put(...point.customdata);
      dash_clientside.set_props(triggered_id, { clickData: null }); // so that the same point can be clicked again
    },
    markK(chosen) {
      // Plotly.relayout would draw each chart again, only to move one band.
      for (const chart of chosen ? document.querySelectorAll(".curves .js-plotly-plot") : []) {
        for (const band of chart.querySelectorAll(".shapelayer path")) {
          const shape = chart.layout.shapes[band.dataset.index];
          band.style.opacity = shape.opacity = Number(shape.name === String(chosen.k));
        }
      }
    },
    linkStudent(rows, student) {
      const selected = rows?.length ? Number(rows[0].id) : undefined;
      if (selected === student?.row) return;
      if (dash_clientside.callback_context.triggered_id === "student") dash_ag_grid.getApi("roster").deselectAll();
      else if (selected !== undefined) put("student", { row: selected });
    },
    countItems: (chosen, all) =>
      chosen.length === all.length ? `All ${all.length}` : `${chosen.length} of ${all.length}`,
    setItems: (choice, all) => (choice ? all.filter(() => choice.all).map((item) => item.value) : dash_clientside.no_update),
    async reloadGrid(...values) {
      const grid = await dash_ag_grid.getApiAsync(values.at(-1)).catch(() => null);
      setTimeout(() => grid?.isDestroyed() === false && grid.purgeInfiniteCache(), 60); // charts go first
    },
  });
})();
