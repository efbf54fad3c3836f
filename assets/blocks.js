// The Blocks page: long lists, picking a block, printing, and the keyboard's way through the topic editor.
(() => {
  const h = (...parts) => React.createElement(...parts);
  const [WHOLE, FIRST] = [35, 12]; // a list of a school class shows whole, and a longer one its first rows

  function LongList({ head, body }) {
    const [open, setOpen] = React.useState(false);
    React.useEffect(() => {
      const show = () => ReactDOM.flushSync(() => setOpen(true));
      addEventListener("beforeprint", show);
      return () => removeEventListener("beforeprint", show);
    }, []);
    const long = body.length > WHOLE;
    const table = h(cohortlensParts.Table, { data: { head, body: long && !open ? body.slice(0, FIRST) : body } });
    const more = h("button", { className: "link-button", onClick: () => setOpen(!open) }, open ? "Show fewer" : `Show ${body.length - FIRST} more`);
    return h("div", { className: "small-table" }, table, long && more);
  }

  function BlockPicker({ groups, sets, group, set }) {
    const [picked, setPicked] = React.useState({ group, set });
    React.useEffect(() => setPicked({ group, set }), [group, set, groups.length, sets.length]);
    const list = (side, label, names) => {
      function onChange({ target }) {
        const block = { ...picked, [side]: target.selectedIndex };
        setPicked(block);
        cohortlensParts.put("block", block);
      }
      const options = names.map((name, value) => h("option", { key: value, value }, name));
      return h("select", { id: `block-${side}`, "aria-label": label, value: picked[side], onChange }, options);
    };
    return h("div", { className: "row select" }, list("group", "Group of students", groups), list("set", "Set of items", sets));
  }

  // Dash's own checklist nests its boxes in options, which screen readers cannot use.
  function Ticks({ id, options, value, setProps }) {
    const box = ({ value: key, label }) => {
      const onChange = ({ target }) => setProps({ value: target.checked ? [...value, key] : value.filter((each) => each !== key) });
      return h("label", { key }, h("input", { type: "checkbox", checked: value.includes(key), onChange }), label);
    };
    return h("div", { id, className: "ticks" }, options.map(box));
  }
  Object.assign((window.cohortlensParts ??= {}), { LongList, BlockPicker, Ticks });

  document.addEventListener("click", ({ target }) => target.closest("[data-print]") && print());

  document.addEventListener("keydown", ({ target, key }) => {
    if (key === "Escape" && target.closest("#topic-editor")) document.getElementById("topic-cancel").click();
    if (key === "Enter" && target.matches("#topic-editor input")) document.getElementById("topic-save").click();
  });

  let opener = null;
  window.dash_clientside ??= {};
  Object.assign((dash_clientside.cohortlens ??= {}), {
    // Whatever had the focus may be gone after a change: a removed topic's button, or the editor.
    focusTopic(hidden) {
      if (!hidden && !document.activeElement.closest("#topic-editor")) opener = document.activeElement;
      setTimeout(() => {
        if (!hidden) return document.getElementById("topic-name")?.focus();
        if (document.activeElement.checkVisibility() && document.activeElement !== document.body) return;
        (opener?.isConnected ? opener : document.getElementById("topic-add"))?.focus({ preventScroll: true });
      }, 30);
    },
  });
})();
