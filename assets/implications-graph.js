// The implicative graph and its settings. components/implications/graph.py says what goes where.
(() => {
  const [LEGEND, CAPTION, NARROWEST, STEP, HEAD] = [30, 26, 800, 10, 8];
  const MOVES = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
  const own = (window.cohortlensImplications ??= {});
  const h = (...parts) => React.createElement(...parts);
  const options = (entries) => entries.map(([value, text]) => h("option", { key: value, value }, text));

  // An edge's points, and the direction in which it leaves. One whose node has moved goes the short way.
  function route(edge, nodes, places, [width, height]) {
    const ends = [edge.upper, edge.lower];
    if (!ends.some((end) => places[end].moved)) return [edge.points, [0, 1]];
    const [from, to] = ends.map((end) => places[end]);
    const upright = Math.abs(to.y - from.y) > height + 2 * HEAD;
    const way = upright ? [0, Math.sign(to.y - from.y)] : [Math.sign(to.x - from.x) || 1, 0];
    const points = [edge.points[0], edge.points.at(-1)].map(([x], at) => {
      const [place, side] = [places[ends[at]], at ? -0.5 : 0.5];
      const port = upright ? x - nodes[ends[at]].x : 0;
      return [place.x + port + way[0] * side * width, place.y + way[1] * side * height];
    });
    return [points, way];
  }

  function curve([x0, y0], [x1, y1], way) {
    const [x, y] = [(x0 + x1) / 2, (y0 + y1) / 2];
    return [[x0, y0], way[1] ? [x0, y] : [x, y0], way[1] ? [x1, y] : [x, y1], [x1, y1]];
  }

  const along = (controls, t) =>
    [0, 1].map((axis) =>
      [(1 - t) ** 3, 3 * t * (1 - t) ** 2, 3 * t * t * (1 - t), t ** 3].reduce((sum, weight, at) => sum + weight * controls[at][axis], 0),
    );

  function shape(edge, [points, way]) {
    const back = ([x, y], by) => [x - way[0] * by, y - way[1] * by];
    const wing = edge.beyond ? 5.5 : 4;
    const head = (tip, by) => {
      const [x, y] = back(tip, by);
      return `M${tip}L${x + way[1] * wing},${y + way[0] * wing}L${x - way[1] * wing},${y - way[0] * wing}Z`;
    };
    const [first, last] = [points[0], points.at(-1)];
    const stops = [back(first, edge.up ? -HEAD : 0), ...points.slice(1, -1), back(last, edge.down ? HEAD : 0)];
    const curves = stops.slice(1).map((stop, at) => curve(stops[at], stop, way));
    return {
      curves,
      line: `M${stops[0]}${curves.map((controls) => `C${controls.slice(1).join(" ")}`).join("")}`,
      heads: (edge.down ? head(last, HEAD + 1) : "") + (edge.up ? head(first, -HEAD - 1) : ""),
    };
  }

  // Each value goes to the spot on its edge that is clearest of the values before it and of other edges.
  function labelSpots(shapes) {
    const spotsOn = ({ curves }, shares) => curves.flatMap((controls) => shares.map((t) => along(controls, t)));
    const lines = shapes.map((each) => spotsOn(each, [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9]));
    const near = (spots, [x, y], across, down) => spots.some((spot) => Math.abs(spot[0] - x) < across && Math.abs(spot[1] - y) < down);
    const taken = [];
    shapes.forEach((each, edge) => {
      const cost = (spot) => 100 * near(taken, spot, 32, 12) + lines.filter((line, at) => at !== edge && near(line, spot, 15, 7)).length;
      const choices = spotsOn(each, [0.5, 0.35, 0.65, 0.2, 0.8]).slice(0, 25).map((spot) => [cost(spot), spot]);
      taken.push(choices.reduce((best, choice) => (choice[0] < best[0] ? choice : best))[1]);
    });
    return taken;
  }

  function Drawing({ scene, inks, svg, label, setLabel }) {
    const { nodes, edges, box } = scene;
    const [moved, setMoved] = React.useState({});
    const drag = React.useRef();
    const kind = label === "none" ? scene.usualKind : label;
    const anyBeyond = edges.some((edge) => edge.beyond);
    const keys = [...scene.legends[kind], ...(anyBeyond ? [{ text: "Beyond ability", stroke: [inks.neutral, ""], beyond: true }] : [])];
    const keyWidth = ({ text }) => 46 + 6.2 * text.length;
    const keysWidth = keys.reduce((sum, key) => sum + keyWidth(key), 0);
    const width = Math.ceil(Math.max(scene.width, keysWidth, NARROWEST));
    const left = (scene.width - width) / 2;
    const places = nodes.map((node) => (moved[node.id] ? { ...moved[node.id], moved: true } : node));
    const bottom = Math.max(scene.height, ...places.map(({ y }) => y + box[1] / 2 + 12));
    const height = bottom + LEGEND + CAPTION;

    const move = (node, x, y) => {
      const [margin, top] = [box[0] / 2 + 2, box[1] / 2 + 2];
      const place = { x: Math.min(Math.max(x, left + margin), left + width - margin), y: Math.max(y, top) };
      setMoved((others) => ({ ...others, [node.id]: place }));
    };
    const pointer = ({ clientX, clientY }) => new DOMPoint(clientX, clientY).matrixTransform(svg.current.getScreenCTM().inverse());
    const stroke = ({ stroke: [ink, dashes], beyond }) => ({
      fill: "none", stroke: ink, strokeWidth: beyond ? 3.4 : 1.5, strokeDasharray: dashes || undefined,
    });

    function drawNode(node, at) {
      const { x, y } = places[at];
      const toggle = () => own.put("focus", node.chosen ? null : node.id);
      const handlers = {
        onPointerDown(event) {
          event.currentTarget.setPointerCapture(event.pointerId);
          drag.current = { start: pointer(event), x, y, held: true };
        },
        onPointerMove(event) {
          if (!drag.current?.held) return;
          const [{ start }, now] = [drag.current, pointer(event)];
          drag.current.far ||= Math.hypot(now.x - start.x, now.y - start.y) > 4;
          if (drag.current.far) move(node, drag.current.x + now.x - start.x, drag.current.y + now.y - start.y);
        },
        onLostPointerCapture: () => drag.current && (drag.current.held = false),
        onClick() {
          if (!drag.current?.far) toggle();
          drag.current = null;
        },
        onKeyDown(event) {
          const [way, step] = [MOVES[event.key], event.shiftKey ? 5 * STEP : STEP];
          if (way) move(node, x + way[0] * step, y + way[1] * step);
          else if (event.key === "Enter" || event.key === " ") toggle();
          else return;
          event.preventDefault();
        },
      };
      const top = 4 - node.lines.length * 7.5;
      return h(
        "g",
        {
          key: node.id, className: "node", transform: `translate(${x} ${y})`, opacity: node.faded ? 0.3 : 1, textAnchor: "middle",
          tabIndex: 0, role: "button", "aria-pressed": node.chosen, "aria-label": `${node.lines.join(" ")}, ${node.note}`, ...handlers,
        },
        h("title", null, node.title),
        h("rect", {
          x: -box[0] / 2, y: -box[1] / 2, width: box[0], height: box[1], rx: 7,
          fill: "white", stroke: node.chosen ? inks.ink : inks.neutral, strokeWidth: node.chosen ? 2 : 1,
        }),
        node.lines.map((line, row) => h("text", { key: row, y: top + 15 * row, fontSize: 12.5, fontWeight: 600 }, line, " ")),
        h("text", { className: "quiet", y: top + 15 * node.lines.length, fontSize: 11, fill: inks.muted }, node.note),
      );
    }

    const shapes = edges.map((edge) => shape(edge, route(edge, nodes, places, box)));
    const drawEdge = (edge, at) =>
      h(
        "g",
        { key: at, className: "edge", opacity: edge.faded ? 0.12 : anyBeyond && !edge.beyond ? 0.85 : 1, onClick: () => own.pick({ chain: edge.rule }) },
        h("title", null, edge.title),
        h("path", { d: shapes[at].line, fill: "none", stroke: "white", strokeOpacity: 0, strokeWidth: 12 }),
        h("path", { className: "line", d: shapes[at].line, ...stroke({ ...edge[kind], beyond: edge.beyond }) }),
        h("path", { d: shapes[at].heads, fill: edge[kind].stroke[0] }),
      );
    const drawValue = ([x, y], at) =>
      !edges[at].faded &&
      h("text", { key: at, className: "value", x, y: y + 4, stroke: "white", strokeWidth: 4, strokeLinejoin: "round", paintOrder: "stroke" }, edges[at][kind].text);
    let keyAt = left + (width - keysWidth) / 2;
    const drawKey = (key, at) =>
      h(
        "g",
        { key: at, className: "key", transform: `translate(${(keyAt += keyWidth(key)) - keyWidth(key)} ${-LEGEND / 2})`, fontSize: 11.5 },
        h("path", { d: "M0 0h28", ...stroke(key) }),
        h("text", { x: 33, y: 4 }, key.text),
      );

    const labels = { strength: scene.measure, confidence: "Confidence", none: "Nothing" };
    const caption = scene.caption + (label === "none" ? "" : ` Arrows: ${labels[label].toLowerCase()}.`);
    const picture = h(
      "svg",
      {
        ref: svg, width, height, viewBox: `${left} ${-LEGEND} ${width} ${height}`, role: "group", "aria-label": "Implicative graph",
        fontFamily: inks.font, fill: inks.ink, style: { maxWidth: "100%", minWidth: 0.72 * width, height: "auto" },
      },
      h("rect", { className: "ground", x: left, y: -LEGEND, width, height, fill: "white" }),
      keys.map(drawKey),
      edges.map(drawEdge),
      h("g", { fontSize: 10.5, textAnchor: "middle", pointerEvents: "none" }, label !== "none" && labelSpots(shapes).map(drawValue)),
      nodes.map(drawNode),
      h("text", { className: "quiet", x: left + width / 2, y: bottom + 14, textAnchor: "middle", fontSize: 11, fill: inks.muted }, caption),
    );
    const choice = h("select", { value: label, onChange: ({ target }) => setLabel(target.value) }, options(Object.entries(labels)));
    const tools = h("div", { className: "row" }, h("label", { className: "row fine" }, "On the arrows", choice), own.button("Tidy up", () => setMoved({})));
    const hint = "Click an item or an arrow. Drag an item, or use the arrow keys, to move it.";
    return h(
      "div",
      { className: "implication-graph" },
      h("div", { className: "sheet" }, picture),
      h("div", { className: "row spread" }, h("span", { className: "fine" }, hint), tools),
    );
  }

  // Each change goes out at once, in the form that an address has. A half-typed number waits.
  function changeSettings({ currentTarget: form, target }) {
    const boxes = [...form.elements.on];
    if (!boxes.some((box) => box.checked)) return (target.checked = true); // one threshold must stay on
    const thresholds = boxes.map((box, at) => (box.checked ? form.elements.threshold[at].valueAsNumber : "off")).join("_");
    const { confidence, only, draw, "both-ways": both } = Object.fromEntries(new FormData(form));
    const faulty = ({ validity }) => validity.valueMissing || validity.rangeUnderflow || validity.rangeOverflow;
    if (![...form.elements].some(faulty)) own.put("settings", { thresholds, confidence, only, draw, ...(both && { "both-ways": both }) });
  }

  function Settings({ thresholds, confidence, choices, bothWays }) {
    const number = (properties) => h("input", { type: "number", required: true, ...properties });
    const threshold = ({ on, value, ink }, at) =>
      h(
        "span",
        { key: at, className: "threshold" },
        h("input", { type: "checkbox", name: "on", defaultChecked: on, style: { accentColor: ink }, "aria-label": `Use threshold ${at + 1}` }),
        number({ name: "threshold", defaultValue: value, min: 0.5, max: 0.999, step: 0.01, "aria-label": `Threshold ${at + 1}` }),
      );
    const choice = ({ name, label, value, options: words }) =>
      h("label", { key: name }, label, h("select", { name, defaultValue: value ?? undefined }, options(Object.entries(words))));
    return h(
      "form",
      { className: "graph-settings", noValidate: true, onInput: changeSettings, onSubmit: (event) => event.preventDefault() },
      h("fieldset", null, h("legend", null, "Thresholds"), h("div", { className: "row" }, thresholds.map(threshold))),
      h("label", null, "Least confidence, %", number({ name: "confidence", defaultValue: confidence, min: 0, max: 100, step: 5 })),
      choices.map(choice),
      h("label", { className: "both-ways" }, h("input", { type: "checkbox", name: "both-ways", defaultChecked: bothWays }), "Also from easier to harder"),
    );
  }

  function Follow({ variables, followed }) {
    const [value, setValue] = React.useState(followed);
    React.useEffect(() => setValue(followed), [followed]);
    const onChange = ({ target }) => (setValue(target.value), own.put("focus", target.value || null));
    return h("select", { value, onChange, "aria-label": "Item to follow" }, options([["", value ? "All items" : "Follow an item"], ...variables]));
  }

  own.Graph = ({ id, form, theme, shown: { sentence, scene, variables, focus } }) => {
    const [label, setLabel] = React.useState();
    const svg = React.useRef();
    const title = "Implicative graph";
    const switchOff = () => cohortlensParts.put("implications-off", { item: focus.item });
    return own.card(
      id,
      title,
      scene ? [h(Follow, { variables, followed: focus?.name ?? "" }), ...own.saveButtons(svg, title)] : [],
      h(Settings, form),
      h("p", { className: "sentence" }, sentence),
      // What was moved stays put until other items are drawn.
      scene && h(Drawing, { key: scene.nodes.map((node) => node.id).join("\n"), scene, inks: theme, svg, label: label ?? scene.usualKind, setLabel }),
      h("div", { className: "row cone", role: "status" }, focus?.sentence, focus && own.button("Switch this item off", switchOff)),
    );
  };
})();
