// Content that Dash need not watch. See `static` and `small_table` in components/controls.py.
(() => {
  function Table({ data: { head, body } }) {
    const h = React.createElement;
    const row = (cells, key) => h("tr", { key }, cells.map((cell, key) => h("td", { key }, cell)));
    const headings = head.map((heading, key) => h("th", { key, scope: "col" }, heading));
    return h("table", null, h("thead", null, h("tr", null, headings)), h("tbody", null, body.map(row)));
  }

  function element(node) {
    if (!node?.type) return node;
    const { children, ...properties } = node.props;
    const kind = node.namespace === "dash_html_components" ? node.type.toLowerCase() : window[node.namespace][node.type];
    return React.createElement(kind, properties, ...[children ?? []].flat().map(element));
  }

  window.cohortlensStatic = { Table, Static: ({ content }) => element(content) };
})();
