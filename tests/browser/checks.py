from axe_playwright_python.sync_playwright import Axe


def fetched(page, link):
    """What a download link gives."""
    with page.expect_download() as download:
        page.locator(link).click()
    return download.value.path().read_bytes()


def wcag_faults(page):
    found = Axe().run(page, options={"runOnly": ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa"]})
    return [
        (each["id"], node["html"][:200]) for each in found.response["violations"] for node in each["nodes"]
    ]


def charts_at_rest(page):
    """Plotly draws some frames after the text around it has changed, and drops a click that comes sooner."""
    page.evaluate(
        """() => new Promise(resolve => {
            let timer;
            const observer = new MutationObserver(wait);
            function wait() {
                clearTimeout(timer);
                timer = setTimeout(() => {
                    if (document.querySelector("[aria-busy]")) wait();
                    else resolve(observer.disconnect());
                }, 400);
            }
            observer.observe(document.querySelector("main"), {childList: true, subtree: true});
            wait();
        })"""
    )


def tab_to(page, target):
    """Presses Tab until the target has the focus, as someone without a mouse must."""
    element = target.element_handle()
    for _ in range(150):
        if element.evaluate("element => element === document.activeElement"):
            return
        before = element.evaluate("element => element.compareDocumentPosition(document.activeElement) & 4")
        page.keyboard.press("Shift+Tab" if before else "Tab")
    raise AssertionError(f"Tab does not reach {target}")
