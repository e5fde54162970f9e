// The rater's panel. Keys are handled here, so that only a finished response goes to the server.
// The script of the question's control is appended to this module, and declares `createControls`.

const RETRY_MS = 5000;

function createElement(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

function createButton(keyLabel, label, meaning, onclick) {
  const children = [createElement("kbd", {}, keyLabel), createElement("b", {}, label), createElement("span", {}, meaning)];
  return createElement("button", { type: "button", onclick }, ...children);
}

function findShortcutButton(event, buttonsByKey) {
  const target = event.composedPath()[0];
  const isNativeActivation = target.matches?.("button, a") && event.key === "Enter";
  const isTyping = target.matches?.("input, textarea") && target.value !== target.defaultValue;
  if (isNativeActivation || isTyping || event.ctrlKey || event.metaKey || event.altKey) return undefined;
  // French digits need Shift, and a Persian or Russian keyboard has no Y, so the physical key counts too.
  const physicalKey = /^[a-z]$/i.test(event.key) ? "" : event.code.replace(/^(Digit|Key)/, "").toLowerCase();
  return buttonsByKey.get(event.key.toLowerCase()) ?? buttonsByKey.get(physicalKey);
}

function createPanel(data, setTriggerValue) {
  const root = createElement("div", { className: "panel", renderedData: JSON.stringify(data) });
  const sendRequest = (request) => {
    if (root.ariaBusy) return;
    root.ariaBusy = "true";
    setTimeout(() => (root.ariaBusy = null), RETRY_MS);
    setTriggerValue("request", { ...request, code: data.code });
  };
  const backButton = createButton("←", "Back", "", () => sendRequest({ move: "back" }));
  const forwardButton = createButton("→", "Forward", "", () => sendRequest({ move: "forward" }));
  const buttonsByKey = new Map([["arrowleft", backButton], ["arrowright", forwardButton]]);

  // The interface that a control's script receives.
  const panel = {
    createElement,
    createButton,
    createShortcutButton(key, ...buttonArguments) {
      const button = createButton(key[0].toUpperCase() + key.slice(1), ...buttonArguments);
      buttonsByKey.set(key.toLowerCase(), button);
      return button;
    },
    sendResponse: (response) => sendRequest({ response }),
    // Navigation would discard unsaved input.
    setUnsaved(isUnsaved) {
      backButton.disabled = isUnsaved || !data.canGoBack;
      forwardButton.disabled = isUnsaved || !data.canGoForward;
    },
  };
  panel.setUnsaved(false);
  root.append(...(data.control ? createControls(data.control, panel) : []), createElement("nav", {}, backButton, forwardButton));
  // After a mouse click, Enter must save, and not activate the clicked button again.
  root.onmousedown = (event) => {
    if (event.target.closest("button")) event.preventDefault();
  };
  root.handleKeyDown = (event) => {
    const button = findShortcutButton(event, buttonsByKey);
    if (!button || !root.isConnected) return;
    event.preventDefault();
    if (!event.repeat) button.click();
  };
  return root;
}

export default function ({ data, parentElement, setTriggerValue }) {
  let root = parentElement.querySelector(".panel");
  if (root?.renderedData !== JSON.stringify(data)) {
    document.removeEventListener("keydown", root?.handleKeyDown);
    root?.remove();
    root = parentElement.appendChild(createPanel(data, setTriggerValue));
    root.querySelector("input")?.focus();
    root.querySelector("input")?.select();
  }
  document.addEventListener("keydown", root.handleKeyDown);
  return () => document.removeEventListener("keydown", root.handleKeyDown);
}
