// Content that Dash need not watch. See components/controls.py.
(() => {
  const h = React.createElement;

  function Table({ data: { head, body } }) {
    const row = (cells, key) => h("tr", { key }, cells.map((cell, key) => h("td", { key }, cell)));
    const headings = head.map((heading, key) => h("th", { key, scope: "col" }, heading));
    return h("table", null, h("thead", null, h("tr", null, headings)), h("tbody", null, body.map(row)));
  }

  function EditableName({ value, attributes }) {
    const field = React.useRef();
    // What is being typed outlives a redrawing of the page around it.
    React.useLayoutEffect(() => {
      const input = field.current;
      if (document.activeElement !== input || input.value === input.dataset.sent) input.value = value;
    });
    const onKeyDown = ({ key, target }) => key === "Enter" && (target.dataset.sent = target.value);
    const pencil = h("span", { className: "icon icon-pencil", "aria-hidden": true });
    return h("div", { className: "editable" }, h("input", { ref: field, defaultValue: value, onKeyDown, ...attributes }), pencil);
  }

  // `options` makes it a list. The server's value is taken only when that changes, so typing is not undone.
  function Choice({ label, value, options, attributes }) {
    const control = React.useRef(), id = React.useId();
    React.useEffect(() => void (control.current.value = value), [value]);
    const shared = { ...attributes, id, ref: control, defaultValue: value };
    return h(
      "div",
      { className: "select" },
      h("label", { htmlFor: id }, label),
      options
        ? h("select", shared, options.map(([key, text]) => h("option", { key, value: key }, text)))
        : h("input", { ...shared, placeholder: "blank", autoComplete: "off" }),
    );
  }

  function element(node) {
    if (Array.isArray(node)) return h(React.Fragment, null, ...node.map(element));
    if (!node?.type) return node;
    const { children, ...properties } = node.props;
    const kind = node.namespace === "dash_html_components" ? node.type.toLowerCase() : window[node.namespace][node.type];
    return h(kind, { key: properties.id, ...properties }, ...[children ?? []].flat().map(element));
  }

  Object.assign((window.cohortlensParts ??= {}), { Table, Choice, EditableName, Static: ({ content }) => element(content) });
})();
