function createControls({ classes, maxCount, storedCounts }, panel) {
  const { createElement, createShortcutButton } = panel;
  const outputsByClass = new Map(classes.map(([name]) => [name, createElement("output")]));
  let counts;
  const saveButton = createShortcutButton("Enter", "", "", () => panel.sendResponse(counts));
  const setCounts = (newCounts) => {
    counts = newCounts;
    outputsByClass.forEach((output, name) => (output.textContent = counts[name] ?? 0));
    const total = Object.values(counts).reduce((sum, count) => sum + count, 0);
    saveButton.querySelector("b").textContent = total ? `Save ${total} error${total > 1 ? "s" : ""}` : "Save: no errors";
    panel.setUnsaved(classes.some(([name]) => (counts[name] ?? 0) !== (storedCounts[name] ?? 0)));
  };
  const rows = classes.map(([name, meaning], index) => {
    const addCount = (step) => setCounts({ ...counts, [name]: Math.min(Math.max((counts[name] ?? 0) + step, 0), maxCount) });
    const incrementButton = createShortcutButton(`${index + 1}`, name, meaning, () => addCount(1));
    const decrementButton = createElement("button", { type: "button", ariaLabel: `One fewer: ${name}`, onclick: () => addCount(-1) }, "−");
    return createElement("div", { className: "row" }, incrementButton, outputsByClass.get(name), decrementButton);
  });
  const clearButton = createShortcutButton("0", "Clear", "", () => setCounts({}));
  setCounts(storedCounts);
  return [...rows, createElement("div", { className: "row" }, saveButton, clearButton)];
}
