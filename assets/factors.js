// The loading table. See components/factors/loadings.py.
(() => {
  let chosenCutoff; // outlives the table, which is drawn anew for each k
  const text = (value) => (value === null ? "" : value.toFixed(2).replace(/^-(?=0\.00)/, "").replace("-", "−"));

  function LoadingTable({ items, labels, headings, factors, values, cutoff: usual }) {
    const h = React.createElement;
    const [cutoff, setCutoff] = React.useState(chosenCutoff ?? usual);
    const counts = (value) => value !== null && Math.abs(value) >= cutoff;

    function cell(value, column) {
      if (column >= factors) return h("td", { key: column }, text(value));
      const look = !counts(value) ? "faint" : value < 0 ? "shaded negative" : "shaded";
      return h("td", { key: column, className: look, style: { "--size": Math.min(Math.abs(value), 1) } }, text(value));
    }

    const notes = values.map((own) => {
      const loads = own.slice(0, factors).filter(counts).length;
      return loads > 1 ? `On ${loads} factors` : loads ? "" : "Below the cutoff";
    });
    const noted = notes.some(Boolean);

    function row(item, index) {
      return h(
        "tr",
        { key: index },
        h("th", { scope: "row", title: item }, labels[index]),
        values[index].map(cell),
        noted && h("td", { className: "note" }, notes[index]),
      );
    }

    const slider = h("input", {
      type: "range", min: 0, max: 0.9, step: 0.05, value: cutoff,
      onChange: ({ target }) => setCutoff((chosenCutoff = Number(target.value))),
    });
    const head = ["Item", ...headings].map((heading, key) => h("th", { key, scope: "col" }, heading));
    if (noted) head.push(h("th", { key: "note", scope: "col", className: "note" }, "Note"));
    return h(
      "div",
      { className: "loadings" },
      h("label", { className: "row" }, "Shade loadings from", slider, h("strong", { "aria-hidden": true }, text(cutoff))),
      h("div", { tabIndex: 0 }, h("table", null, h("thead", null, h("tr", null, head)), h("tbody", null, items.map(row)))),
    );
  }

  window.cohortlensFactors = { LoadingTable };
})();
