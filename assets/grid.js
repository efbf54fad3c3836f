// AG Grid's own list takes two clicks to open. This one opens at once.
window.dashAgGridFunctions ??= {};
dashAgGridFunctions.ListEditor = class {
  init({ value, values, colDef, stopEditing }) {
    this.list = document.createElement("select");
    this.list.className = "list-editor";
    this.list.ariaLabel = colDef.headerName;
    this.list.append(...values.map((text) => new Option(text, text, false, text === value)));
    this.list.addEventListener("change", () => stopEditing());
  }

  getGui() {
    return this.list;
  }

  afterGuiAttached() {
    this.list.focus();
    if (navigator.userActivation?.isActive) this.list.showPicker?.();
  }

  getValue() {
    return this.list.value;
  }
};
