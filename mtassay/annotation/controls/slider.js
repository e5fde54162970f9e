function createControls({ low, high, levels, score }, panel) {
  const { createElement } = panel;
  const range = { min: low, max: high, defaultValue: score ?? "" };
  const ariaLabel = `A number from ${low} to ${high}`;
  const field = createElement("input", { type: "number", step: "any", required: true, ariaLabel, ...range });
  const slider = createElement("input", { type: "range", tabIndex: -1, ariaHidden: true, ...range });
  field.placeholder = `${low}–${high}`;
  field.oninput = () => (slider.value = field.value);
  slider.oninput = () => (field.value = slider.value);
  slider.onchange = () => field.focus();
  const saveButton = Object.assign(panel.createButton("Enter", "Save", ""), { type: "submit" });
  const form = createElement("form", { className: "row" }, field, slider, saveButton);
  form.onsubmit = (event) => {
    event.preventDefault();
    panel.sendResponse(field.valueAsNumber);
  };
  return [form, ...levels.map(([point, meaning]) => createElement("p", {}, `${point}: ${meaning}`))];
}
