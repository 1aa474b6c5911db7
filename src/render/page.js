"use strict";

// Text from the query only ever enters the page through text nodes.
function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

// Scrolls a pane, but never the page, so that its highlight is in view.
function reveal(pane, target) {
  if (!target) return;
  const outer = pane.getBoundingClientRect();
  const inner = target.getBoundingClientRect();
  if (inner.top < outer.top || inner.bottom > outer.bottom) pane.scrollTop += inner.top - outer.top - outer.height / 3;
  const box = (target.closest(".node") || target).getBoundingClientRect();
  if (box.left < outer.left || box.right > outer.right) pane.scrollLeft += box.left - outer.left - 24;
}

class Stepper {
  constructor(root, anchor) {
    this.root = root;
    this.anchor = anchor;
    this.data = JSON.parse(root.querySelector("script").textContent);
    const frames = this.data.frames;
    this.back = element("button", "back", "← Back");
    this.next = element("button", "next", "Next →");
    this.choice = element("select", "", ...frames.map((frame, at) => new Option(frame.title, at)));
    this.choice.setAttribute("aria-label", "Step");
    this.link = element("a", "link", "Link");
    this.why = element("p", "why");
    this.why.setAttribute("aria-live", "polite");
    this.sql = element("pre", "sql");
    this.plan = element("div", "plan");
    this.back.onclick = () => this.go(this.at - 1);
    this.next.onclick = () => this.go(this.at + 1);
    this.choice.onchange = () => this.go(Number(this.choice.value));
    const controls = element("nav", "", this.back, this.choice, this.next, this.link);
    root.append(controls, this.why, element("div", "panes", this.sql, this.plan));
    // A plan with few leaves is drawn top-down. A larger one is an outline, which only grows downwards.
    const leaves = (at) => this.data.nodes[at].children.reduce((sum, child) => sum + leaves(child), 0) || 1;
    root.classList.toggle("spread", frames.every((frame) => leaves(frame.root) <= 3));
    this.show(0);
  }

  go(at) {
    if (at < 0 || at >= this.data.frames.length) return;
    this.show(at);
    history.replaceState(null, "", this.link.hash);
  }

  show(at) {
    const frames = this.data.frames;
    const frame = frames[at];
    this.at = this.choice.value = at;
    this.back.disabled = at === 0;
    this.next.disabled = at === frames.length - 1;
    this.link.href = `#${this.anchor}${at}`;
    this.why.replaceChildren(frame.why, " ", element("small", "", frame.aside));
    const moves = (piece) => piece.conditions.some((id) => frame.conditions.includes(id));
    const marked = (piece) => (moves(piece) ? element("mark", "", piece.text) : piece.text);
    this.sql.replaceChildren(...this.data.sql.map(marked));
    this.numberLines();
    const isStep = at > 0 && at < frames.length - 1;
    const old = isStep ? this.labels(frames[at - 1].root, new Set()) : null;
    this.plan.replaceChildren(element("ul", "", this.branch(frame.root, moves, old)));
    reveal(this.sql, this.sql.querySelector("mark"));
    const targets = [".changed mark", ".changed", "mark"].map((selector) => this.plan.querySelector(selector));
    reveal(this.plan, targets.find(Boolean));
  }

  numberLines() {
    let line = this.data.first_line;
    const number = () => {
      const made = element("span", "number");
      made.dataset.line = line++;
      return made;
    };
    this.sql.prepend(number());
    for (const part of [...this.sql.childNodes].slice(1)) {
      const pieces = part.textContent.split("\n").flatMap((text, at) => (at ? ["\n", number(), text] : [text]));
      if (part.nodeType === Node.TEXT_NODE) part.replaceWith(...pieces);
      else part.replaceChildren(...pieces);
    }
  }

  // A Filter that moves keeps its text, so what it stands on counts too.
  identity(node) {
    const below = node.title === "Filter" ? this.data.nodes[node.children[0]] : { title: "", detail: "" };
    return [node.title, node.detail, below.title, below.detail].join("\n");
  }

  labels(at, found) {
    const node = this.data.nodes[at];
    found.add(this.identity(node));
    node.children.forEach((child) => this.labels(child, found));
    return found;
  }

  branch(at, moves, old) {
    const node = this.data.nodes[at];
    const detail = element("span", "detail");
    let rest = node.detail;
    for (const conjunct of node.conjuncts.filter(moves)) {
      const start = rest.indexOf(conjunct.text);
      if (start < 0) continue;
      detail.append(rest.slice(0, start), element("mark", "", conjunct.text));
      rest = rest.slice(start + conjunct.text.length);
    }
    detail.append(rest);
    const box = element("div", `node ${node.title.toLowerCase()}`, element("b", "", node.title), " ", detail);
    if (node.note) box.append(" ", element("small", "", node.note));
    box.classList.toggle("changed", old !== null && !old.has(this.identity(node)));
    const item = element("li", node.children.length === 1 ? "chain" : "", box);
    const children = node.children.map((child) => this.branch(child, moves, old));
    if (children.length) item.append(element("ul", "", ...children));
    return item;
  }
}

const steppers = [...document.querySelectorAll(".stepper")].map(
  (root, at) => new Stepper(root, at ? `query-${at + 1}-step-` : "step-"),
);

function followLink() {
  for (const stepper of steppers) {
    const match = location.hash.match(new RegExp(`^#${stepper.anchor}(\\d+)$`));
    if (!match || Number(match[1]) >= stepper.data.frames.length) continue;
    stepper.show(Number(match[1]));
    if (steppers.length > 1) stepper.root.scrollIntoView();
  }
}

// The arrow keys drive the stepper of which most is in view.
addEventListener("keydown", (event) => {
  const direction = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (!direction || !steppers.length || event.altKey || event.ctrlKey || event.metaKey) return;
  const visible = (stepper) => {
    const box = stepper.root.getBoundingClientRect();
    return Math.min(box.bottom, innerHeight) - Math.max(box.top, 0);
  };
  const stepper = steppers.reduce((best, other) => (visible(other) > visible(best) ? other : best));
  event.preventDefault();
  stepper.go(stepper.at + direction);
});
addEventListener("hashchange", followLink);
followLink();
