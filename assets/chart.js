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

  function ChartCard({ name, title, chart, children, setProps }) {
    const card = React.useRef();
    const save = (format) => {
      function onClick() {
        const plot = card.current.querySelector(".js-plotly-plot");
        const size = { width: Math.max(plot.clientWidth, 800), height: Math.max(plot.clientHeight, 420) };
        Plotly.downloadImage(plot, { format, filename: title, scale: format === "png" ? 2 : 1, ...size });
      }
      const kind = format.toUpperCase();
      const label = `Download “${title}” as ${kind}`;
      return h("button", { className: "button button-subtle", "data-export": format, "aria-label": label, onClick }, kind);
    };
    function onClick(points) {
      const pick = points.find((point) => point.customdata)?.customdata;
      if (pick) cohortlensParts.put(...pick);
      else setProps?.({ clickData: { points: points.map(({ x, y }) => ({ x, y })), at: Date.now() } });
    }
    return h(
      "section",
      { id: `${name}-card`, className: "card", hidden: !chart, ref: card },
      h("div", { className: "card-head" }, h("h2", null, title), h("div", { className: "row" }, save("png"), save("svg"))),
      h("p", { id: `${name}-sentence`, className: "sentence" }, chart?.sentence),
      chart && h(Plot, { figure: chart.figure, height: chart.height, onClick }),
      children,
      chart && h(Numbers, chart),
    );
  }

  Object.assign((window.cohortlensParts ??= {}), { ChartCard, Numbers, markK });
})();
