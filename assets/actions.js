// Clicks and edits become data in a store. See `action` in components/controls.py.
(() => {
  const ahead = new Map(); // by store: see cohortlens/pages/ahead.py

  function stored(store) {
    try {
      return dash_component_api.getLayout(store)?.props.data;
    } catch {
      return undefined; // this page has no such store
    }
  }

  function Ahead({ store, sent }) {
    React.useEffect(() => {
      ahead.set(store, sent);
      return () => ahead.delete(store);
    }, [sent]);
    return null;
  }

  function paintAhead(store, detail) {
    const { job, choices } = ahead.get(store) ?? {};
    const matches = ([wanted]) => Object.entries(wanted).every(([name, value]) => detail[name] === value);
    const found = job && job === stored("job")?.id && choices.find(matches);
    if (found) for (const [id, properties] of JSON.parse(found[1])) dash_clientside.set_props(id, properties);
    return found;
  }

  function put(store, detail) {
    // The time makes the same action twice count as a change.
    const send = () => dash_clientside.set_props(store, { data: { ...detail, at: Date.now() } });
    // What came ahead is painted before the server is asked for the rest.
    if (paintAhead(store, detail)) cohortlensParts.afterPaint(send);
    else send();
    if (store !== "k") return;
    for (const plot of document.querySelectorAll(".js-plotly-plot")) cohortlensParts.markK(plot, detail.k);
  }
  const act = ({ dataset }, extra) => put(dataset.store, { ...JSON.parse(dataset.detail), ...extra });

  document.addEventListener("click", (event) => {
    const button = event.target.closest("button[data-store]");
    const choices = button?.closest(".k-picker")?.children ?? [];
    for (const choice of choices) choice.ariaPressed = choice === button;
    if (button && (!button.dataset.confirm || confirm(button.dataset.confirm))) act(button);
  });

  document.addEventListener("change", ({ target }) => {
    if (target.dataset.store) act(target, { value: target.value });
  });

  document.addEventListener("keydown", (event) => {
    if (event.key === "Escape" && document.querySelector(".student-card")) put("student", {});
  });

  Object.assign((window.cohortlensParts ??= {}), { Ahead, put, stored });
  window.dash_clientside ??= {};
  Object.assign((dash_clientside.cohortlens ??= {}), {
    linkStudent(rows, student) {
      const selected = rows?.length ? Number(rows[0].id) : undefined;
      if (selected === student?.row) return;
      if (dash_clientside.callback_context.triggered_id === "student") dash_ag_grid.getApi("roster").deselectAll();
      else if (selected !== undefined) put("student", { row: selected });
    },
    besideWanted: (names, drawn, asked) => (drawn && (names.length || asked) ? { ...drawn, names } : dash_clientside.no_update),
    reloadGrid(...values) {
      const name = values.at(-1);
      const place = document.getElementById(name); // a grid that is yet to be drawn asks for its rows by itself
      const reload = (grid) => grid.isDestroyed() || grid.purgeInfiniteCache();
      if (place) cohortlensParts.whenSeen(place, () => dash_ag_grid.getApiAsync(name).then(reload, () => {}));
    },
  });
})();
