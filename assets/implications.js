// The Implications page: what its scripted parts share, the table of rules, and the card of who is behind one.
(() => {
  const PICK = "implications-pick";
  const TALLEST_CANVAS = 16_000;
  const own = (window.cohortlensImplications ??= {});
  const h = (...parts) => React.createElement(...parts);
  const put = (name, data) => dash_clientside.set_props(`implications-${name}`, { data });
  const pick = (detail) => cohortlensParts.put(PICK, detail);
  const button = (label, onClick, more) => h("button", { key: label, className: "button button-default", onClick, ...more }, label);

  const card = (id, ...rest) => cohortlensParts.card({ id }, ...rest);

  function save(svg, title, format) {
    const copy = svg.cloneNode(true);
    copy.removeAttribute("style");
    const download = (blob) => {
      const link = Object.assign(document.createElement("a"), { href: URL.createObjectURL(blob), download: `${title}.${format}` });
      link.click();
      setTimeout(() => URL.revokeObjectURL(link.href), 10_000);
    };
    const drawing = new Blob([new XMLSerializer().serializeToString(copy)], { type: "image/svg+xml" });
    if (format === "svg") return download(drawing);
    const image = Object.assign(new Image(), { src: URL.createObjectURL(drawing) });
    image.onload = () => {
      const scale = Math.min(3, TALLEST_CANVAS / image.height);
      const canvas = Object.assign(document.createElement("canvas"), { width: image.width * scale, height: image.height * scale });
      canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
      URL.revokeObjectURL(image.src);
      canvas.toBlob(download);
    };
  }

  const saveButtons = (svg, title) => cohortlensParts.saveButtons(title, (format) => save(svg.current, title, format));

  // See components/implications/table.py.
  function Rules({ id, shown: { sentence, head, rows, range, pages, listing } }) {
    if (!rows.length) return null;
    const heading = (text, column) => {
      if (column === head.length - 1) return h("th", { key: column, scope: "col" }, text);
      const sorted = column === listing.column;
      const sort = () => put("listing", { page: 0, column, reverse: sorted && !listing.reverse });
      const falling = [1, 2, 3].includes(column) !== listing.reverse; // the best come first
      const order = sorted ? (falling ? "descending" : "ascending") : undefined;
      return h("th", { key: column, scope: "col", "aria-sort": order }, h("button", { onClick: sort }, text));
    };
    const row = ({ chain, cells }, key) =>
      h(
        "tr",
        { key, onClick: () => pick({ chain }) },
        cells.map((cell, column) => h("td", { key: column }, column ? cell : h("button", null, cell))),
      );
    const turn = (label, page) => {
      const beyond = page < 0 || page >= pages; // not `disabled`, which would drop the keyboard's focus
      return button(label, () => beyond || put("listing", { ...listing, page }), { "aria-disabled": beyond });
    };
    const place = h("span", { className: "fine", role: "status" }, range);
    const table = h("table", null, h("thead", null, h("tr", null, head.map(heading))), h("tbody", null, rows.map(row)));
    return card(
      id,
      "Rules",
      pages > 1 ? [place, turn("Previous", listing.page - 1), turn("Next", listing.page + 1)] : [],
      h("p", { className: "sentence" }, sentence),
      h("div", { className: "small-table rules" }, table),
    );
  }

  // See components/implications/parts.py.
  cohortlensParts.Implications = ({ kind, ...properties }) => properties.shown && h(own[kind], properties);
  Object.assign(own, { Rules, put, pick, button, card, saveButtons });

  let lastKeyAt = 0;
  document.addEventListener("keydown", (event) => {
    lastKeyAt = Date.now();
    if (event.key === "Escape" && document.querySelector(".behind")) pick({});
  });

  let opener = null;
  window.dash_clientside ??= {};
  (dash_clientside.cohortlens ??= {}).focusBehind = (content) => {
    if (content && document.activeElement.closest("#implications-results > :not(#implications-behind)")) opener = document.activeElement;
    setTimeout(() => {
      if (lastKeyAt > cohortlensParts.stored(PICK)?.at) return; // they have gone on typing, and keep their place
      const next = document.querySelector(".behind") ?? (document.activeElement === document.body ? opener : null);
      next?.focus({ preventScroll: true });
    }, 30);
  };
})();
