// The items that an analysis uses. See components/form.py.
(() => {
  const h = React.createElement;
  const FEW = 12; // more than this get a search box

  function ItemPicker({ options, value, setProps }) {
    const [open, setOpen] = React.useState(false);
    const [search, setSearch] = React.useState("");
    const [whole, opener] = [React.useRef(), React.useRef()];
    React.useEffect(() => {
      const leave = ({ target }) => whole.current.contains(target) || setOpen(false);
      const types = open ? ["pointerdown", "focusin"] : [];
      types.forEach((type) => document.addEventListener(type, leave));
      return () => types.forEach((type) => document.removeEventListener(type, leave));
    }, [open]);

    function onKeyDown({ key }) {
      if (key !== "Escape") return;
      setOpen(false);
      opener.current.focus();
    }

    const chosen = new Set(value);
    function tick(items, on) {
      for (const item of items) chosen[on ? "add" : "delete"](item.value);
      setProps({ value: [...chosen] });
    }

    function panel() {
      const found = options.filter(({ label }) => label.toLowerCase().includes(search.trim().toLowerCase()));
      const every = (label, on) => h("button", { className: "button button-subtle", onClick: () => tick(found, on) }, label);
      const box = (item) => {
        const onChange = ({ target }) => tick([item], target.checked);
        return h("label", { key: item.value }, h("input", { type: "checkbox", checked: chosen.has(item.value), onChange }), item.label);
      };
      const finder = { type: "search", placeholder: "Find items", "aria-label": "Find items", value: search };
      const field = options.length > FEW && h("input", { ...finder, onChange: ({ target }) => setSearch(target.value) });
      return h(
        "div",
        { className: "item-panel", tabIndex: -1 },
        h("div", { className: "row" }, field, every(search ? "All of these" : "All", true), every(search ? "None of these" : "None", false)),
        h("div", { className: "item-list" }, found.length ? found.map(box) : "No item has that in its name."),
      );
    }

    const count = chosen.size === options.length ? `All ${options.length}` : `${chosen.size} of ${options.length}`;
    const pencil = h("span", { className: "icon icon-pencil", "aria-hidden": true });
    const button = { id: "items-count", ref: opener, className: "button", "aria-expanded": open, onClick: () => setOpen(!open) };
    return h("div", { className: "item-picker", ref: whole, onKeyDown }, h("button", button, count, pencil), open && panel());
  }

  Object.assign((window.cohortlensParts ??= {}), { ItemPicker });
})();
