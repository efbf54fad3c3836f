// The Data page is drawn again after every change. These controls stay in place, and so keep the focus.
(() => {
  const h = (...parts) => React.createElement(...parts);

  // `options` makes it a list. The server's value is taken only when that changes, so typing is not undone.
  function ReadingChoice({ label, value, options, attributes }) {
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

  Object.assign((window.cohortlensParts ??= {}), { ReadingChoice });
})();
