// Help in place. Terms are underlined with highlights, which leave the elements that React owns untouched.
(() => {
  const PROSE = "main :is(p, h2, h3, th, dt, label, legend, summary)";
  let terms = [];
  let marks = [];
  let waiting = false;

  const element = (tag, properties, ...children) => {
    const made = Object.assign(document.createElement(tag), properties);
    made.append(...children);
    return made;
  };
  const tip = element("div", { className: "term-tip", role: "tooltip", hidden: true });

  function load() {
    const given = terms.length ? null : document.querySelector("[data-terms]");
    if (given) terms = JSON.parse(given.dataset.terms).map(([name, meaning, pattern]) => ({ name, meaning, pattern: RegExp(pattern) }));
  }

  // Each term once in a card, and the longer of two that overlap.
  function underline() {
    waiting = false;
    load();
    marks = [];
    const seen = new Map();
    for (const block of document.querySelectorAll(PROSE)) {
      const card = block.closest(".card, .notice") ?? block;
      const used = seen.get(card) ?? seen.set(card, new Set()).get(card);
      for (const node of block.childNodes) {
        if (node.nodeType !== Node.TEXT_NODE) continue;
        const taken = [];
        const found = terms.map((term) => [term, term.pattern.exec(node.data)]).filter(([, match]) => match);
        for (const [term, { index, 0: word }] of found.sort((a, b) => b[1][0].length - a[1][0].length)) {
          if (taken.some(([from, to]) => index < to && from < index + word.length)) continue;
          taken.push([index, index + word.length]);
          if (used.has(term)) continue;
          used.add(term);
          const range = new Range();
          range.setStart(node, index);
          range.setEnd(node, index + word.length);
          marks.push({ term, range });
        }
      }
    }
    CSS.highlights?.set("term", new Highlight(...marks.map(({ range }) => range)));
  }

  function point({ target, clientX: x, clientY: y }) {
    if (tip.contains(target)) return;
    const under = ({ left, right, top, bottom }) => left <= x && x <= right && top <= y && y <= bottom + 6;
    const mark = marks.find(({ range }) => range.startContainer.parentElement === target && [...range.getClientRects()].some(under));
    tip.hidden = !mark;
    if (!mark) return;
    tip.replaceChildren(element("strong", {}, `${mark.term.name}. `), mark.term.meaning);
    document.querySelector("main").append(tip);
    const { left, bottom } = mark.range.getBoundingClientRect();
    tip.style.left = `${Math.min(left, innerWidth - tip.offsetWidth - 24) + scrollX}px`;
    tip.style.top = `${bottom + 4 + scrollY}px`;
  }

  // The same sentences by keyboard, with the terms that only a chart or a folded setting uses.
  function list() {
    load();
    const walker = document.createTreeWalker(document.querySelector("main"), NodeFilter.SHOW_TEXT);
    let text = "";
    while (walker.nextNode()) text += `${walker.currentNode.data}\n`;
    const here = terms.filter(({ pattern }) => pattern.test(text));
    const entries = (some) => element("dl", {}, ...some.flatMap(({ name, meaning }) => [element("dt", {}, name), element("dd", {}, meaning)]));
    const close = element("button", { className: "link-button", onclick: () => dialog.close() }, "Close");
    const dialog = element(
      "dialog",
      { className: "terms", ariaLabel: "Terms on this page", closedBy: "any", onclose: () => dialog.remove() },
      element("div", { className: "card-head" }, element("h2", {}, "Terms on this page"), close),
      entries(here),
      element("details", { className: "fold" }, element("summary", {}, "All other terms"), entries(terms.filter((term) => !here.includes(term)))),
    );
    document.body.append(dialog);
    dialog.showModal();
  }

  document.addEventListener("pointermove", point);
  document.addEventListener("pointerdown", point);
  document.addEventListener("keydown", ({ key }) => key === "Escape" && (tip.hidden = true));
  document.addEventListener("click", ({ target }) => target.closest("[data-terms]") && list());
  new MutationObserver((changes) => {
    if (waiting || changes.every(({ target, addedNodes }) => tip.contains(target) || addedNodes[0] === tip)) return;
    waiting = true;
    setTimeout(() => (window.requestIdleCallback ?? setTimeout)(underline), 400);
  }).observe(document.body, { childList: true, characterData: true, subtree: true });
})();
