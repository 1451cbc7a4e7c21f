// Keeps each element that has data-live and an id up to date. The pages work without this.
"use strict";

const offline = document.getElementById("offline");
let changes, fetching = false, stale = false, pressed = false;

// A form is known by its call, which holds for as long as what it is about does.
const nameOf = (control) => control.form?.elements._call?.value ?? control.getAttribute("href");
const typedIn = (part) =>
  [...part.querySelectorAll("input:not([type=hidden]), textarea")].some(
    (field) => field === document.activeElement || field.value !== field.defaultValue,
  );
const selectedIn = (part) => !getSelection().isCollapsed && part.contains(getSelection().anchorNode);

function update(part, fresh) {
  if (!fresh || part.innerHTML === fresh.innerHTML || pressed || typedIn(part) || selectedIn(part)) return;
  const focused = part.contains(document.activeElement) && nameOf(document.activeElement);
  part.replaceChildren(...fresh.childNodes);
  if (focused) [...part.querySelectorAll("a, button")].find((it) => nameOf(it) === focused)?.focus({ preventScroll: true });
}

async function refresh() {
  stale = true;
  if (fetching) return;
  fetching = true;
  try {
    while (stale) {
      stale = false;
      const response = await fetch(location.href, { headers: { "x-live": "1" } });
      offline.hidden = response.status !== 401;
      if (!response.ok) break;
      const page = new DOMParser().parseFromString(await response.text(), "text/html");
      for (const part of document.querySelectorAll("[data-live]")) update(part, page.getElementById(part.id));
    }
  } catch {
    offline.hidden = false;
  }
  fetching = false;
}

// A browser has few connections for each site, so a tab that nobody sees gives its own up.
function listen() {
  changes?.close();
  if (document.hidden) return;
  changes = new EventSource("/changes");
  changes.onmessage = changes.onerror = refresh;
}

if (offline) {
  document.addEventListener("visibilitychange", listen);
  document.addEventListener("pointerdown", () => (pressed = true));
  for (const end of ["pointerup", "pointercancel"]) document.addEventListener(end, () => (pressed = false));
  document.querySelector("nav [aria-current]").parentNode.scrollLeft =
    document.querySelector("nav [aria-current]").offsetLeft - innerWidth / 3;
  listen();
}
