// Work on what is out of sight waits until the page is quiet, or until it is scrolled into view.
(() => {
  const QUIET_MS = 350;
  const waiting = new Map();
  let timer;

  const watcher = new IntersectionObserver(
    (entries) => entries.forEach(({ target, isIntersecting }) => isIntersecting && finish(target)),
    { rootMargin: "0px 0px -1px" },
  );

  function finish(element) {
    const work = waiting.get(element);
    waiting.delete(element);
    watcher.unobserve(element);
    element.ariaBusy = null;
    if (element.isConnected) work?.();
  }

  // One piece a task, so that a click gets in between.
  function next() {
    const [element] = waiting.keys();
    if (!element) return;
    timer = setTimeout(next, 20);
    finish(element);
  }

  function postpone() {
    clearTimeout(timer);
    timer = setTimeout(next, QUIET_MS);
  }

  // Newer work on an element replaces the older.
  function whenSeen(element, work) {
    waiting.set(element, work);
    postpone();
    const { top, bottom } = element.getBoundingClientRect();
    if (top < innerHeight && bottom > 0 && element.checkVisibility?.() !== false) return finish(element);
    element.ariaBusy = true;
    watcher.observe(element);
  }

  function Later({ children, height }) {
    const [ready, setReady] = React.useState(false);
    const place = React.useRef();
    React.useLayoutEffect(() => whenSeen(place.current, () => setReady(true)), []);
    return React.createElement("div", { ref: place, style: { minHeight: height } }, ready && children);
  }

  const afterPaint = (work) => requestAnimationFrame(() => setTimeout(work, 8));

  function Relay({ data, setProps }) {
    React.useEffect(() => {
      if (data === undefined) return;
      let current = true;
      const pass = () => current && setProps({ painted: data });
      if (data?.provisional) setTimeout(pass, QUIET_MS);
      else afterPaint(pass);
      return () => void (current = false);
    }, [data]);
    return null;
  }

  function Fold({ title, children }) {
    const [opened, setOpened] = React.useState(false);
    const summary = React.createElement("summary", null, title);
    return React.createElement("details", { className: "fold", onToggle: () => setOpened(true) }, summary, opened && children);
  }

  for (const type of ["pointerdown", "keydown"]) addEventListener(type, postpone, true);
  addEventListener("beforeprint", () => [...waiting.keys()].forEach(finish));
  Object.assign((window.cohortlensParts ??= {}), { Fold, Later, Relay, afterPaint, whenSeen, finish });
})();
