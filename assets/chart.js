// A chart's whole card. See components/chart.py.
(() => {
  const h = React.createElement;
  // The mode bar stays away: it holds a button that would send the chart to Plotly's cloud.
  const CONFIG = { displayModeBar: false, showSendToCloud: false, displaylogo: false, showTips: false };
  const plotlyLoaded = new Promise((resolve) => document.getElementById("plotly").addEventListener("load", resolve));

  // Plotly.relayout would draw a curve again, only to move its band to the k that was picked.
  function markK(plot, k) {
    const shapes = plot.layout?.shapes ?? [];
    if (!shapes.some(({ name }) => name === `k=${k}`)) return;
    for (const band of plot.querySelectorAll(".shapelayer path")) {
      const shape = shapes[band.dataset.index];
      if (shape.name) band.style.opacity = shape.opacity = Number(shape.name === `k=${k}`);
    }
  }

  function Plot({ figure, height, onClick }) {
    const [area, latest, drawn] = [React.useRef(), React.useRef(), React.useRef()];
    latest.current = { text: React.useMemo(() => JSON.stringify(figure), [figure]), onClick };

    function wanted() {
      const { clientWidth: width, clientHeight: height } = area.current;
      const { text } = latest.current;
      const same = drawn.current?.text === text && drawn.current.width === width && drawn.current.height === height;
      return width && !same ? { text, width, height } : null;
    }

    function draw() {
      if (!window.Plotly) return plotlyLoaded.then(ask);
      const picture = area.current && wanted();
      if (!picture) return;
      const plot = area.current.firstChild;
      const { data, layout } = JSON.parse(picture.text); // a copy, since Plotly writes in it
      Plotly.react(plot, data, { ...layout, width: picture.width, height: picture.height }, CONFIG);
      markK(plot, cohortlensParts.stored("k")?.k);
      if (!drawn.current) plot.on("plotly_click", ({ points }) => latest.current.onClick(points));
      drawn.current = picture;
    }

    const ask = () => void (area.current && wanted() && cohortlensParts.whenSeen(area.current, draw));
    React.useLayoutEffect(ask, [latest.current.text, height]);
    React.useLayoutEffect(() => {
      const plot = area.current.firstChild;
      const sizes = new ResizeObserver(ask);
      sizes.observe(area.current);
      return () => {
        sizes.disconnect();
        if (drawn.current) Plotly.purge(plot);
      };
    }, []);
    return h("div", { ref: area, className: "plot", style: { height } }, h("div"));
  }

  const Numbers = (data) =>
    h(cohortlensParts.Fold, { title: "Show the numbers" }, h("div", { className: "small-table", tabIndex: 0 }, h(cohortlensParts.Table, { data })));

  function card(properties, title, tools, ...content) {
    const head = h("div", { className: "card-head" }, h("h2", null, title), h("div", { className: "row" }, ...tools));
    return h("section", { className: "card", ...properties }, head, ...content);
  }

  const saveButtons = (title, save) =>
    ["png", "svg"].map((format) => {
      const kind = format.toUpperCase();
      const properties = { key: format, "data-export": format, "aria-label": `Download “${title}” as ${kind}` };
      return h("button", { ...properties, className: "button button-subtle", onClick: () => save(format) }, kind);
    });

  function ChartCard({ name, title, chart, children, setProps }) {
    const whole = React.useRef();
    function save(format) {
      const area = whole.current.querySelector(".plot");
      cohortlensParts.finish(area); // it may still be waiting to be drawn
      const size = { width: Math.max(area.clientWidth, 800), height: Math.max(area.clientHeight, 420) };
      Plotly.downloadImage(area.firstChild, { format, filename: title, scale: format === "png" ? 2 : 1, ...size });
    }
    function onClick(points) {
      const pick = points.find((point) => point.customdata)?.customdata;
      if (pick) cohortlensParts.put(...pick);
      else setProps?.({ clickData: { points: points.map(({ x, y }) => ({ x, y })), at: Date.now() } });
    }
    return card(
      { id: `${name}-card`, hidden: !chart, ref: whole },
      title,
      saveButtons(title, save),
      h("p", { id: `${name}-sentence`, className: "sentence" }, chart?.sentence),
      chart && h(Plot, { figure: chart.figure, height: chart.height, onClick }),
      children,
      chart && h(Numbers, chart),
    );
  }

  Object.assign((window.cohortlensParts ??= {}), { ChartCard, card, saveButtons, Numbers, markK });
})();
