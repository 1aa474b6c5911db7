"use strict";

// Text from the query only ever enters the page through text nodes.
function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  for (const child of children.flat()) made.append(child);
  return made;
}

// Scrolls a pane, but never the page, so that the targets are in view. If they cannot all be, the first is.
function reveal(pane, targets) {
  if (!targets.length) return;
  const outer = pane.getBoundingClientRect();
  const boxes = targets.map((target) => target.getBoundingClientRect());
  let top = boxes.reduce((least, box) => Math.min(least, box.top), Infinity);
  let bottom = boxes.reduce((most, box) => Math.max(most, box.bottom), -Infinity);
  if (bottom - top > pane.clientHeight) ({ top, bottom } = boxes[0]);
  if (top < outer.top + 16 || bottom > outer.bottom - 16) {
    pane.scrollTop += top - outer.top - Math.max(0, pane.clientHeight - (bottom - top)) / 2;
  }
  const box = (targets[0].closest(".node") || targets[0]).getBoundingClientRect();
  if (box.left < outer.left || box.right > outer.right) pane.scrollLeft += box.left - outer.left - 12;
}

const overlaps = (some, others) => some.some((one) => others.includes(one));

// The plan at each frame. A step gives only the subtree that it replaces, so the trees share the rest.
class Plans {
  constructor(data) {
    this.frames = data.frames;
    this.nodes = [];
    for (const node of data.nodes) {
      this.nodes.push({ ...node, number: this.nodes.length, children: node.children.map((at) => this.nodes[at]) });
    }
    this.roots = [];
    this.path = [];
  }

  at(wanted) {
    if (!this.frames[wanted].path) return this.nodes[this.frames[wanted].node];
    while (this.roots.length <= wanted) {
      const frame = this.frames[this.roots.length];
      if (frame.path) this.path = [...this.path.slice(0, frame.path.shared), ...frame.path.rest];
      const node = this.nodes[frame.node];
      this.roots.push(frame.path ? this.replaced(this.roots.at(-1), 0, node) : node);
    }
    return this.roots[wanted];
  }

  replaced(node, depth, replacement) {
    if (depth === this.path.length) return replacement;
    const children = [...node.children];
    children[this.path[depth]] = this.replaced(children[this.path[depth]], depth + 1, replacement);
    return { ...node, children };
  }
}

// Draws one plan, with the marks of a step or of a selection.
class Drawing {
  constructor(marks, selection, filterTitle) {
    this.marks = new Map(marks.map((mark) => [mark.node, mark]));
    this.selection = selection ?? { conditions: [], blockers: [] };
    this.filterTitle = filterTitle;
  }

  tree(root) {
    return element("ul", "", this.branch(root));
  }

  item(box, children) {
    return element("li", children.length === 1 ? "chain" : "", box, children.length ? element("ul", "", children) : []);
  }

  branch(node) {
    const isPlain = (one) => one.passes && !this.marks.has(one.number) && !this.selection.blockers.includes(one.number);
    const chain = [node];
    while (isPlain(node) && isPlain(chain.at(-1).children[0])) chain.push(chain.at(-1).children[0]);
    const last = chain.at(-1);
    const firstSubquery = last.children.length - (last.subqueries?.length ?? 0);
    const children = last.children.map((child, at) => {
      if (at < firstSubquery) return this.branch(child);
      const box = element("div", "node", element("b", "", "Subquery"), ` ${last.subqueries[at - firstSubquery]}`);
      return this.item(box, [this.branch(child)]);
    });
    const item = this.item(chain.length > 1 ? this.chainBox(chain) : this.box(node), children);
    const left = this.marks.get(node.number)?.left_above ?? [];
    if (!left.length) return item;
    return this.item(element("div", "node vacated", element("b", "", this.filterTitle), this.departed(left)), [item]);
  }

  departed(texts) {
    return texts.flatMap((text) => [" ", element("span", "condition", element("del", "", text))]);
  }

  // Text that a button swaps for its longer form.
  openable(short, whole, isOpen) {
    const text = element("span", "detail");
    const button = element("button", "more");
    const show = (open) => {
      text.textContent = open ? whole : short;
      button.textContent = open ? "−" : "…";
      button.setAttribute("aria-label", open ? "Hide the columns" : "Show the columns");
      button.setAttribute("aria-expanded", open);
      button.onclick = () => show(!open);
    };
    show(isOpen);
    return [text, " ", button];
  }

  chainBox(chain) {
    const whole = chain.map((node) => node.whole ?? node.detail).join("\n");
    const short = [...new Set(chain.map((node) => node.detail))].join(" from ");
    return element("div", "node columns", element("b", "", chain[0].title), " ", this.openable(short, whole, false));
  }

  box(node) {
    const mark = this.marks.get(node.number) ?? { arrived: [], left: [] };
    const isNew = Boolean(mark.added || mark.altered);
    // The columns are the point of a step that changes them.
    const detail = node.whole ? this.openable(node.detail, node.whole, isNew) : element("span", "detail", node.detail);
    const box = element("div", `node ${node.role}`, element("b", "", node.title), " ", detail);
    node.conditions.forEach((condition, at) => {
      let text = condition.text;
      if (mark.arrived.includes(at)) text = element("ins", "", text);
      else if (overlaps(condition.sources, this.selection.conditions)) text = element("mark", "", text);
      const connective = condition.connective ? [element("i", "", condition.connective), " "] : [];
      box.append(" ", element("span", "condition", connective, text));
    });
    for (const part of this.departed(mark.left)) box.append(part);
    if (mark.was) box.append(" ", element("small", "", `was ${mark.was}`));
    if (node.note) box.append(" ", element("small", "", node.note));
    box.classList.toggle("changed", isNew);
    box.classList.toggle("blocker", this.selection.blockers.includes(node.number));
    return box;
  }
}

function legend() {
  const entry = (sample, words) => element("span", "", sample, " ", words);
  return element(
    "p",
    "legend",
    entry(element("s", "old", "old"), "and"),
    entry(element("u", "new", "new"), "place of a condition"),
    entry(element("span", "swatch altered"), "operator made or changed"),
    entry(element("u", "chosen", "condition"), "in question"),
    entry(element("span", "swatch in-the-way"), "in its way"),
  );
}

class Stepper {
  constructor(root, anchor) {
    this.root = root;
    this.article = root.closest("article");
    this.anchor = anchor;
    this.data = JSON.parse(root.querySelector("script").textContent);
    this.plans = new Plans(this.data);
    this.last = this.data.frames.length - 1;
    this.filterTitle = this.data.nodes.find((node) => node.role === "filter")?.title ?? "Filter";
    this.buildControls();
    // A plan with few leaves is drawn top-down. A larger one is an outline, which only grows downwards.
    const leaves = (node) => node.children.reduce((sum, child) => sum + leaves(child), 0) || 1;
    const isSmall = (at) => leaves(this.plans.at(at)) <= 3;
    root.classList.toggle("spread", isSmall(0) && this.data.frames.every((_, at) => isSmall(at)));
    for (const chooser of this.article.querySelectorAll("[data-selects]")) this.makeChoosable(chooser);
    for (const use of ["pointerdown", "focusin"]) this.article.addEventListener(use, () => (lastUsed = this));
    this.show(this.data.first_shown);
  }

  buildControls() {
    this.back = element("button", "back", "← Back");
    this.next = element("button", "next", "Next →");
    this.choice = element("select", "", this.data.frames.map((frame, at) => new Option(frame.title, at)));
    this.choice.setAttribute("aria-label", "Step");
    this.link = element("button", "link", "Link");
    this.link.title = "Copy a link to this step";
    this.why = element("p", "why");
    this.why.setAttribute("aria-live", "polite");
    this.sql = element("div", "sql");
    this.plan = element("div", "plan");
    this.generated = element("pre", "generated");
    this.back.onclick = () => this.go(this.at - 1);
    this.next.onclick = () => this.go(this.at + 1);
    this.choice.onchange = () => this.go(Number(this.choice.value));
    this.link.onclick = () => this.copyLink();
    const controls = element("nav", "", this.back, this.choice, this.next, this.link);
    this.root.append(controls, this.why, element("div", "panes", this.sql, this.plan), legend(), this.generated);
  }

  makeChoosable(chooser) {
    chooser.tabIndex = 0;
    chooser.onclick = () => {
      // A reader who drags over a note wants to copy it.
      if (getSelection().isCollapsed) this.choose(chooser);
    };
    chooser.onkeydown = (event) => {
      if (event.target !== chooser || !["Enter", " "].includes(event.key)) return;
      event.preventDefault();
      this.choose(chooser);
    };
  }

  async copyLink() {
    const address = new URL(`#${this.anchor}${this.at}`, location.href).href;
    try {
      await navigator.clipboard.writeText(address);
      this.link.textContent = "Copied";
    } catch {
      prompt("Copy this link:", address);
    }
  }

  go(at) {
    if (at < 0 || at > this.last || (at === this.at && !this.chooser)) return;
    lastUsed = this;
    this.show(at);
    remember(`#${this.anchor}${at}`);
  }

  // While something is chosen, the panes stay at the top of the window, and the chooser just below them.
  choose(chooser) {
    const before = chooser.getBoundingClientRect().top;
    const moves = this.at !== this.last;
    this.show(this.last, chooser === this.chooser ? null : chooser);
    if (moves) remember(`#${this.anchor}${this.last}`);
    scrollBy(0, chooser.getBoundingClientRect().top - before);
    if (!this.chooser) return;
    const box = chooser.getBoundingClientRect();
    const highest = this.root.offsetHeight + 8;
    scrollBy(0, box.top - Math.max(highest, Math.min(box.top, innerHeight - box.height - 8)));
    const hidden = this.root.getBoundingClientRect().top;
    if (hidden < 0) scrollBy(0, hidden);
  }

  show(at, chooser = null) {
    const frame = this.data.frames[at];
    this.at = this.choice.value = at;
    this.back.disabled = at === 0;
    this.next.disabled = at === this.last;
    this.link.textContent = "Link";
    this.chooser?.removeAttribute("aria-current");
    this.chooser = chooser;
    chooser?.setAttribute("aria-current", "true");
    this.root.classList.toggle("pinned", chooser !== null);
    const selection = chooser && this.data.selections[chooser.dataset.selects];

    const removed = frame.removed.length ? `Removed: ${frame.removed.slice(0, 6).join("; ")}` : "";
    const more = frame.removed.length > 6 ? ` and ${frame.removed.length - 6} more` : "";
    this.why.replaceChildren(frame.why, " ", element("small", "", frame.aside));
    if (removed) this.why.append(element("small", "removed", removed + more));
    this.generated.textContent = frame.sql ?? "";
    this.generated.hidden = !frame.sql;

    this.showSql(selection?.conditions ?? frame.conditions, selection?.blocker_spans ?? []);
    this.plan.replaceChildren(new Drawing(frame.marks, selection, this.filterTitle).tree(this.plans.at(at)));
    const marked = (selector) => [...this.plan.querySelectorAll(selector)];
    const targets = ["ins", ".changed", "del"].flatMap(marked);
    const blocker = this.plan.querySelector(".blocker");
    // Of a condition that is tested in several places, the one at the blocker matters.
    const stopped = blocker?.querySelector("mark") ?? blocker?.closest("ul").closest("li")?.querySelector("mark");
    if (blocker) targets.push(stopped ?? blocker, blocker);
    reveal(this.plan, targets.length ? targets : marked("mark"));
  }

  showSql(conditions, blockers) {
    const piece = ({ text, spans }) => {
      const innermost = spans.findLast((span) => conditions.includes(span) || blockers.includes(span));
      if (innermost === undefined) return text;
      return element("mark", blockers.includes(innermost) ? "blocker" : "", text);
    };
    const lines = this.data.sql.flatMap((line) => {
      // Indentation becomes a margin, which a wrapped line keeps and a narrow pane can limit.
      const [first = { text: "", spans: [] }, ...rest] = line.pieces;
      const text = first.text.trimStart();
      const row = element("div", "line", [{ ...first, text }, ...rest].map(piece));
      row.style.paddingLeft = `calc(5ch + min(${first.text.length - text.length}ch, 30%))`;
      row.dataset.line = line.number;
      if (line.file) return [element("div", "gap", `In ${line.file}:`), row];
      return line.follows_gap ? [element("div", "gap", "⋮"), row] : [row];
    });
    this.sql.replaceChildren(element("div", "", lines));
    const marks = [...this.sql.querySelectorAll("mark")];
    if (this.chooser && marks.length) this.closeUp(marks);
    reveal(this.sql, marks);
  }

  // Hides the lines between marks that are too far apart to be seen together.
  closeUp(marks) {
    const extent = marks.at(-1).getBoundingClientRect().bottom - marks[0].getBoundingClientRect().top;
    if (extent <= this.sql.clientHeight) return;
    const marked = [...new Set(marks.map((mark) => mark.parentElement))];
    for (const [at, line] of marked.slice(0, -1).entries()) {
      const between = [];
      for (let next = line.nextSibling; next !== marked[at + 1]; next = next.nextSibling) {
        if (next.classList.contains("line")) between.push(next);
      }
      if (between.length < 2) continue;
      const gap = element("button", "gap", `⋮ ${between.length} lines`);
      const hide = (hidden) => between.forEach((other) => (other.hidden = hidden));
      gap.onclick = () => {
        hide(false);
        gap.remove();
      };
      hide(true);
      line.after(gap);
    }
  }

  // Paper cannot step, so it gets the first and the last plan besides the one that is shown.
  preparePrint() {
    this.root.querySelector(".printed")?.remove();
    const others = [0, this.last].filter((at) => at !== this.at);
    const parts = others.flatMap((at) => [
      element("h2", "", this.data.frames[at].title),
      element("div", "plan", new Drawing([], null, this.filterTitle).tree(this.plans.at(at))),
    ]);
    this.root.append(element("div", "printed", parts));
  }
}

let lastUsed = null;
const steppers = [...document.querySelectorAll(".stepper")].map(
  (root, at) => new Stepper(root, at ? `query-${at + 1}-step-` : "step-"),
);

// Each entry of the history holds every query's step, so that going back undoes just the last move.
const positions = () => steppers.map((stepper) => stepper.at);

function remember(hash) {
  try {
    history.pushState(positions(), "", hash);
  } catch {
    // A browser may refuse when a key is held down. The step is still shown.
  }
}

function followHistory() {
  steppers.forEach((stepper, at) => {
    const match = location.hash.match(new RegExp(`^#${stepper.anchor}(\\d+)$`));
    const linked = match && Number(match[1]) <= stepper.last ? Number(match[1]) : undefined;
    const wanted = linked ?? history.state?.[at] ?? stepper.at;
    if (linked !== undefined || wanted !== stepper.at) lastUsed = stepper;
    if (wanted !== stepper.at) stepper.show(wanted);
    if (linked !== undefined && !history.state && steppers.length > 1) stepper.root.scrollIntoView();
  });
  history.replaceState(positions(), "");
}

function heightInView(stepper) {
  const box = stepper.article.getBoundingClientRect();
  return Math.min(box.bottom, innerHeight) - Math.max(box.top, 0);
}

addEventListener("keydown", (event) => {
  if (!steppers.length || event.altKey || event.ctrlKey || event.metaKey || event.shiftKey) return;
  if (event.key === "Escape") lastUsed?.chooser && lastUsed.choose(lastUsed.chooser);
  const direction = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (!direction) return;
  // The keys act on the query last used, unless the reader has scrolled it out of sight.
  const isInView = lastUsed && heightInView(lastUsed) > 0;
  const stepper = isInView
    ? lastUsed
    : steppers.reduce((best, other) => (heightInView(other) > heightInView(best) ? other : best));
  event.preventDefault();
  stepper.go(stepper.at + direction);
});
addEventListener("popstate", followHistory);
addEventListener("beforeprint", () => steppers.forEach((stepper) => stepper.preparePrint()));
addEventListener("afterprint", () => document.querySelectorAll(".printed").forEach((part) => part.remove()));

// A page of several parts starts with its contents, unless it has a table of them.
function addContents() {
  const titles = [...document.querySelectorAll("h1")];
  if (titles.length < 2 || document.querySelector("td a")) return;
  const taken = new Set();
  const entry = (title, at) => {
    if (!title.id || taken.has(title.id)) title.id = `part-${at + 1}`;
    taken.add(title.id);
    const link = element("a", "", title.textContent);
    link.href = `#${title.id}`;
    return element("li", "", link);
  };
  const contents = element("details", "contents", element("summary", "", "Contents"), element("ul", "", titles.map(entry)));
  contents.open = true;
  document.querySelector("main").prepend(contents);
}

addContents();
followHistory();
