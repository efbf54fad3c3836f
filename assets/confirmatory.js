// The table in which items are given to factors. See `model_builder` in components/factors/confirmatory.py.
(() => {
  const MOVES = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };

  // Without the items that the class no longer has. An empty model gets two factors to fill.
  function draftOf({ model, linked = [], same_data = false }, items) {
    const known = new Set(items.map(([key]) => key));
    const factors = model.map(([name, keys]) => [name, keys.filter((key) => known.has(key))]);
    return { model: factors.length ? factors : [["Factor 1", []], ["Factor 2", []]], linked, same_data };
  }

  function optionsOf({ model, linked, same_data }) {
    const factors = model.filter(([, keys]) => keys.length).map(([name, keys]) => [name.trim(), keys]);
    const used = new Set(factors.flatMap(([, keys]) => keys));
    return { model: factors, linked: linked.filter((pair) => pair.every((key) => used.has(key))), same_data };
  }

  function obstacle({ model }) {
    const names = model.map(([name]) => name);
    if (!model.length) return "Tick three or more items for each factor.";
    if (names.includes("")) return "Give each factor a name.";
    return new Set(names).size < names.length ? "Give each factor a name of its own." : "";
  }

  function ModelBuilder({ items, tested, starts, store }) {
    const h = React.createElement;
    const inviting = !tested.model.length;
    const [draft, setDraft] = React.useState(() => draftOf(tested, items));
    const [open, setOpen] = React.useState(tested.unsettled);
    const [cursor, setCursor] = React.useState([0, 0]);
    const table = React.useRef();
    const lastTested = JSON.stringify(optionsOf(draftOf(tested, items)));
    const [sent, adder] = [React.useRef(), React.useRef()];
    React.useEffect(() => {
      // A model that was changed elsewhere replaces the draft. One from here must not undo what was ticked since.
      if (lastTested !== sent.current) setDraft(draftOf(tested, items));
      sent.current = undefined;
    }, [lastTested]);
    React.useEffect(() => void (tested.unsettled && setOpen(true)), [tested.unsettled]);

    const options = optionsOf(draft);
    const problem = obstacle(options);
    const untested = JSON.stringify(options) !== lastTested;
    const change = (changes) => setDraft({ ...draft, ...changes });
    const setFactor = (at, name, keys) => change({ model: draft.model.map((each, i) => (i === at ? [name, keys] : each)) });
    const button = (label, onClick, more) => h("button", { type: "button", className: "link-button", onClick, ...more }, label);
    // The button that was pressed goes, and would take the keyboard's place with it.
    const remove = (changes) => () => (change(changes), adder.current.focus());
    const nameOf = (key) => items.find(([own]) => own === key)[1];

    function addFactor() {
      let number = draft.model.length + 1;
      while (draft.model.some(([name]) => name === `Factor ${number}`)) number += 1;
      change({ model: [...draft.model, [`Factor ${number}`, []]] });
    }

    function tick(row, column, { target, nativeEvent }) {
      const [name, keys] = draft.model[column];
      const from = nativeEvent.shiftKey && table.current.lastTick?.[1] === column ? table.current.lastTick[0] : row;
      const span = items.slice(Math.min(from, row), Math.max(from, row) + 1).map(([key]) => key);
      table.current.lastTick = [row, column];
      setFactor(column, name, target.checked ? [...new Set([...keys, ...span])] : keys.filter((key) => !span.includes(key)));
    }

    // The boxes are one stop for Tab, and the arrow keys move among them.
    function move(row, column, event) {
      if (!MOVES[event.key]) return;
      event.preventDefault();
      const [down, across] = MOVES[event.key];
      table.current.tBodies[0].rows[row + down]?.querySelectorAll("input")[column + across]?.focus();
    }

    const heading = ([name, keys], at) =>
      h("th", { key: at, scope: "col" },
        h("input", { value: name, maxLength: 80, "aria-label": `Name of factor ${at + 1}`, onChange: ({ target }) => setFactor(at, target.value, keys) }),
        h("span", { className: "fine" }, `${keys.length} ${keys.length === 1 ? "item" : "items"}`),
        draft.model.length > 1 &&
          button("Remove", remove({ model: draft.model.toSpliced(at, 1) }), { className: "plain", "aria-label": `Remove ${name}` }));

    const box = (row, [key, item]) => ([name, keys], column) =>
      h("td", { key: column },
        h("label", null,
          h("input", {
            type: "checkbox", checked: keys.includes(key), "aria-label": `${item} measures ${name}`,
            tabIndex: row === cursor[0] && column === Math.min(cursor[1], draft.model.length - 1) ? 0 : -1,
            onChange: (event) => tick(row, column, event),
            onKeyDown: (event) => move(row, column, event),
            onFocus: () => setCursor([row, column]),
          })));

    const rows = items.map((item, row) =>
      h("tr", { key: row }, h("th", { scope: "row" }, item[1]), draft.model.map(box(row, item))));
    const links = options.linked.map((pair, at) =>
      button(`Unlink ${pair.map(nameOf).join(" and ")}`, remove({ linked: options.linked.toSpliced(at, 1) }), { key: at }));

    function test() {
      if (problem) return;
      sent.current = JSON.stringify(options);
      dash_clientside.set_props(store, { data: { ...options, at: Date.now() } });
    }

    return h("div", { className: `model-builder ${inviting ? "inviting" : ""}` },
      inviting
        ? h("h2", null, "Which items do you think measure the same thing?")
        : button(open ? "Hide the model" : "Change the model", () => setOpen(!open), { "aria-expanded": open }),
      (open || inviting) && h("div", null,
        h("p", { className: "sentence" },
          "A factor is one thing that several items measure, such as a topic. Tick its items, and test whether the marks " +
          "bear that out. Items without a tick are left out. Arrow keys move, Space ticks, and with Shift it ticks a run."),
        starts.length > 0 && h("div", { className: "row" },
          h("span", { className: "fine" }, "Start from"),
          starts.map(([label, start]) => button(label, () => setDraft(draftOf(start, items)), { key: label }))),
        h("div", { className: "model-table" },
          h("table", { ref: table },
            h("thead", null, h("tr", null, h("th", { scope: "col" }, "Item"), draft.model.map(heading))),
            h("tbody", null, rows))),
        links.length > 0 && h("div", { className: "row" }, links),
        h("div", { className: "row" },
          button("Test this model", test, { className: "link-button filled", "aria-disabled": Boolean(problem) }),
          button("Add a factor", addFactor, { ref: adder }),
          h("label", { className: "row" },
            h("input", { type: "checkbox", checked: draft.same_data, onChange: ({ target }) => change({ same_data: target.checked }) }),
            "Chosen after looking at these marks"),
          h("span", { className: "fine", role: "status" }, problem || (untested ? "Not tested yet." : "")))));
  }

  window.cohortlensConfirmatory = { ModelBuilder };
})();
