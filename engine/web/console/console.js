// Every page works without this. It keeps live pages fresh, and makes the forms a little easier.
"use strict";

const method = document.getElementById("harvest.method");
function showFieldsOfMethod() {
  for (const field of document.querySelectorAll("[data-methods]")) {
    field.hidden = !field.dataset.methods.split(" ").includes(method.value);
  }
}
if (method) {
  method.addEventListener("change", showFieldsOfMethod);
  window.addEventListener("pageshow", showFieldsOfMethod);
}

// A slow server can keep a test waiting for a minute.
for (const button of document.querySelectorAll("[data-busy]")) {
  const label = button.textContent;
  button.form.addEventListener("submit", (event) => {
    if (event.submitter !== button) return;
    button.textContent = document.getElementById("announcer").textContent = button.dataset.busy;
  });
  window.addEventListener("pageshow", () => (button.textContent = label));
}

// Errors give a line number, so the lines are numbered.
const yaml = document.querySelector(".numbered textarea");
if (yaml) {
  const numbers = Object.assign(document.createElement("pre"), { ariaHidden: "true" });
  const renumber = () => {
    numbers.textContent = yaml.value.split("\n").map((_, at) => at + 1).join("\n") + "\n\n\n";
    numbers.scrollTop = yaml.scrollTop;
  };
  yaml.after(numbers);
  for (const event of ["input", "scroll"]) yaml.addEventListener(event, renumber);
  renumber();
}

// The source's code is asked for only when its records are to go.
const code = document.querySelector(".if-deleting input");
if (code) {
  const fit = () => (code.disabled = !(code.required = code.form.records.value === "delete"));
  code.form.addEventListener("change", fit);
  window.addEventListener("pageshow", fit);
}

// Suggest the stored records of the chosen pipe.
document.querySelector(".trial #pipe")?.addEventListener("change", async ({ target }) => {
  document.getElementById("id").value = "";
  const response = await fetch(`/rules?pipe=${target.value}`);
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  document.getElementById("stored").replaceChildren(...page.querySelectorAll("#stored option"));
});

// Screen readers skip a message that was there when the page loaded.
const message = document.querySelector("main > .notice, .narrow > .notice");
if (message) {
  message.tabIndex = -1;
  message.focus();
}

document.addEventListener("keydown", (event) => {
  const question = event.key === "Escape" && document.activeElement.closest("details.ask[open]");
  if (question) {
    question.open = false;
    question.querySelector("summary").focus();
  }
});

// The review queue's keys. A key that is held down must not decide pair after pair.
document.addEventListener("keydown", (event) => {
  if (event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.target.closest("input, select, textarea")) return;
  [...document.querySelectorAll("[data-key]")].find((choice) => choice.dataset.key === event.key.toLowerCase())?.click();
});

// Each live part as the server last sent it, so that what hasn't changed is left alone.
const sent = new Map([...document.querySelectorAll("[data-live]")].map((part) => [part.id, part.innerHTML]));
const FOCUSABLE = "a, button, summary, input:not([type=hidden]), [tabindex]";
const identity = (element) => element.getAttribute("href") ?? element.id + element.ariaLabel + element.localName;

function replace(part, fresh) {
  const focused = part.contains(document.activeElement) && identity(document.activeElement);
  const scrolled = [...part.querySelectorAll(".scroll")].map((table) => table.scrollLeft);
  sent.set(part.id, fresh.innerHTML);
  if (fresh.dataset.announce !== part.dataset.announce) {
    document.getElementById("announcer").textContent = fresh.dataset.announce;
  }
  part.replaceWith(fresh);
  fresh.querySelectorAll(".scroll").forEach((table, at) => (table.scrollLeft = scrolled[at] ?? 0));
  if (focused) {
    const same = [...fresh.querySelectorAll(FOCUSABLE)].find((element) => identity(element) === focused);
    (same ?? document.getElementById("main")).focus({ preventScroll: true });
  }
}

function isInUse(part) {
  const typed = [...part.querySelectorAll("input:not([type=hidden])")].some((input) => input.value);
  return typed || getSelection().type === "Range" && getSelection().containsNode(part, true);
}

async function renew() {
  if (!document.hidden) {
    const response = await fetch(location.href).catch(() => null);
    // The session has ended, or what the page shows is gone.
    if (response?.redirected || response?.status === 404) return location.reload();
    const text = response?.ok && (await response.text().catch(() => null));
    document.getElementById("offline").hidden = Boolean(text);
    if (text) {
      const page = new DOMParser().parseFromString(text, "text/html");
      for (const fresh of page.querySelectorAll("[data-live]")) {
        const part = document.getElementById(fresh.id);
        if (part && sent.get(part.id) !== fresh.innerHTML && !isInUse(part)) replace(part, fresh);
      }
      document.body.dataset.renew = page.body.dataset.renew ?? "";
    }
  }
  renewSoon();
}

function renewSoon() {
  if (document.body.dataset.renew) setTimeout(renew, Number(document.body.dataset.renew));
}
renewSoon();
