// The cohesion and similarity trees, which are cut in the browser. See components/implications/trees.py.
(() => {
  const [WIDTH, AXIS, LETTER, MOST_TICKS, SETTLE_MS] = [470, 52, 6.3, 4, 200];
  const own = (window.cohortlensImplications ??= {});
  const h = (...parts) => React.createElement(...parts);
  const titled = (name) => name[0].toUpperCase() + name.slice(1);

  // For each level up to the cut, the number of its class, from the top down.
  function classesAt(levels, cut) {
    const roots = [];
    for (let at = cut - 1; at >= 0; at--) {
      const [first, , second] = levels[at].fork;
      roots[at] ??= levels[at].start;
      for (const part of [first, second]) if (part) roots[part - 1] = roots[at];
    }
    const starts = [...new Set(roots)].sort((one, other) => one - other);
    return roots.map((start) => starts.indexOf(start));
  }

  function Picture({ tree: { name, labels, levels, inks }, cut, theme, svg }) {
    const pitch = labels.length <= 40 ? 22 : 15;
    const left = 14 + LETTER * Math.max(...labels.map(([short]) => short.length));
    const x = (level) => +(left + (level * (WIDTH - left - 10)) / (levels.length + 0.8)).toFixed(1);
    const y = (place) => AXIS + (place + 0.5) * pitch;
    const height = y(labels.length);
    const classes = classesAt(levels, cut);

    const names = React.useMemo(
      () => labels.map(([short, whole], at) => h("text", { key: at, x: left - 6, y: y(at) + 4 }, short, short !== whole && h("title", null, whole))),
      [labels],
    );
    const join = ({ fork: [firstLevel, first, secondLevel, second], text, value, notable, down, up }, at) => {
      const [across, top, bottom] = [x(at + 1), y(first), y(second)];
      const head = (tip, way) => `M${across},${tip}l-4.5,${-8 * way}h9z`;
      const ink = at < cut ? inks[classes[at] % inks.length] : theme.neutral;
      return h(
        "g",
        { key: at, className: "join", stroke: ink, onClick: () => own.pick({ tree: name, level: at + 1 }) },
        h("title", null, `Level ${at + 1}, ${name} ${value}: ${text}`),
        h("path", { d: `M${x(firstLevel)},${top}H${across}V${bottom}H${x(secondLevel)}`, fill: "none", strokeWidth: 1.6 }),
        h("path", { className: "grip", d: `M${across},${top}V${bottom}`, strokeWidth: 10, strokeOpacity: 0 }),
        notable && h("path", { d: `M${across},${top + 7 * up}V${bottom - 7 * down}`, strokeWidth: 4.5 }),
        down && h("path", { d: head(bottom, 1) + (up ? head(top, -1) : ""), fill: ink, stroke: "none" }),
      );
    };
    const longest = Math.max(...levels.map(({ value }) => value.length));
    const step = Math.ceil(levels.length / Math.min(MOST_TICKS, Math.floor((WIDTH - left) / (LETTER * longest + 14))));
    const tick = ({ value }, at) =>
      at % step === 0 &&
      h("g", { key: at }, h("text", { x: x(at + 1), y: 30 }, at + 1), h("text", { x: Math.min(x(at + 1), WIDTH - 3 * value.length), y: 44 }, value));
    return h(
      "svg",
      {
        ref: svg, width: WIDTH, height, viewBox: `0 0 ${WIDTH} ${height}`, role: "img", "aria-label": `${titled(name)} tree`,
        fontFamily: theme.font, fontSize: 11.5, fill: theme.ink, textAnchor: "middle",
      },
      h("rect", { className: "ground", width: WIDTH, height, fill: "white" }),
      h("text", { className: "quiet", x: (left + WIDTH) / 2, y: 12, fill: theme.muted }, `Level, and its ${name}`),
      levels.map(tick),
      h("g", { textAnchor: "end" }, names),
      levels.map(join),
      h("path", { className: "cut", d: `M${x(cut + 0.5)},${AXIS - 2}V${height}`, stroke: theme.muted, strokeDasharray: "5 4" }),
    );
  }

  function Cuttable({ id, theme, shown: tree }) {
    const { name, levels, job, download } = tree;
    const [cut, setCut] = React.useState(tree.cut);
    const [svg, settling] = [React.useRef(), React.useRef()];
    const title = `${titled(name)} tree`;
    const sentence = h("p", { className: "sentence" }, tree.sentence);
    if (!levels.length) return own.card(id, title, [], sentence);

    function onChange({ target: { valueAsNumber } }) {
      setCut(valueAsNumber);
      clearTimeout(settling.current);
      if (job) settling.current = setTimeout(own.put, SETTLE_MS, "cut", { job, cut: valueAsNumber });
    }
    const slider = h("input", {
      type: "range", min: 0, max: levels.length, value: cut, onChange,
      "aria-label": `Level at which the ${name} tree is cut`, "aria-valuetext": `Level ${cut}: ${tree.cuts[cut]}`,
    });
    const body = levels.map(({ text, value, notable }, at) => [`${at + 1}. ${text}`, value, notable ? "Notable" : ""]);
    return own.card(
      id,
      title,
      own.saveButtons(svg, title),
      sentence,
      h("div", { className: "row fine cutter" }, "Cut", slider, h("span", null, tree.cuts[cut])),
      h("div", { className: "sheet", tabIndex: 0 }, h(Picture, { tree, cut, theme, svg })),
      h(
        "div",
        { className: "row" },
        cut > 0 && own.button(`Who is behind level ${cut}?`, () => own.pick({ tree: name, level: cut })),
        download && h("a", { className: "link-button", href: download, download: "" }, "Download the ultrametric"),
      ),
      h(cohortlensParts.Numbers, { head: ["Level", titled(name), "Notable"], body }),
    );
  }

  // Another tree starts at its own cut.
  own.Tree = (properties) => h(Cuttable, { ...properties, key: JSON.stringify([properties.shown.job, properties.shown.levels]) });
})();
