// Client-side behavior of every page: copy its link, poll for imports, and merge history entries.
if (!window.hasToolbar) {
  window.hasToolbar = true;

  const POLL_INTERVAL_MS = 3000;
  const BUSY_SELECTOR = '[data-test-script-state="running"], [role="dialog"], [role="listbox"]';
  const getPageMetadata = () => document.getElementById("page-facts")?.dataset ?? {};

  let lastInteractionTime = 0;
  let interactionTimeAtLastEntry = 0;
  for (const eventType of ["pointerdown", "keydown"]) addEventListener(eventType, () => (lastInteractionTime = Date.now()), true);

  const buildViewLink = () => {
    const link = new URL(location.href);
    for (const [key, value] of new URLSearchParams(getPageMetadata().named)) link.searchParams.append(key, value);
    return link.href;
  };

  document.addEventListener("click", async ({ target }) => {
    if (target.id !== "copy-link") return;
    if (navigator.clipboard) {
      await navigator.clipboard.writeText(buildViewLink());
    } else {
      // navigator.clipboard is undefined in an insecure context, such as another machine's http:// address.
      const field = Object.assign(document.createElement("input"), { value: buildViewLink() });
      target.after(field);
      field.select();
      document.execCommand("copy");
      field.remove();
    }
    target.textContent = "Copied ✓";
    setTimeout(() => (target.textContent = "Copy link"), 2000);
  });

  async function pollRevision() {
    const renderedRevision = getPageMetadata().revision;
    if (!renderedRevision || document.hidden) return;
    const response = await fetch("/workspace/revision");
    if (response.status === 403) return location.reload(); // the key is revoked
    if (!response.ok || (await response.text()) === renderedRevision || getPageMetadata().revision !== renderedRevision) return;
    document.getElementById("page-facts").className = "is-stale";
    const isBusy = Date.now() - lastInteractionTime < POLL_INTERVAL_MS || document.querySelector(BUSY_SELECTOR);
    if (getPageMetadata().mayRedraw === "True" && !isBusy) document.querySelector(".st-key-new_data button")?.click();
  }
  setInterval(() => pollRevision().catch(() => {}), POLL_INTERVAL_MS); // the server may be restarting

  // One click can change the URL three times: its parameters, its path, and the defaults that the
  // page fills in. Only the last is a view, so they share one entry in the history.
  const originalPushState = history.pushState;
  history.pushState = (...entry) => {
    (lastInteractionTime > interactionTimeAtLastEntry ? originalPushState : history.replaceState).apply(history, entry);
    interactionTimeAtLastEntry = lastInteractionTime;
  };
}
