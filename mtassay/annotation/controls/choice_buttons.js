function createControls({ choices, selectedLabel }, panel) {
  return choices.map(({ key, label, meaning }) => {
    const button = panel.createShortcutButton(key, "", meaning, () => panel.sendResponse(label));
    button.setAttribute("aria-pressed", label === selectedLabel);
    return button;
  });
}
