// Only the rows in view exist in the page, so a tree's size costs little.
"use strict";
const ROW_HEIGHT = 28, INDENT = 20, FIRST_ROWS = 40, PATH_STEPS = 40, LEVELS_IN_VIEW = 14;
const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const view = byId("tree");

// Nodes are numbered breadth first, so a parent comes before its children.
const children = data.parent.map(() => []), depth = [];
data.parent.forEach((parent, node) => {
  depth[node] = node ? depth[parent] + 1 : 0;
  if (node) children[parent].push(node);
});
const lowestMean = data.mean?.reduce((a, b) => Math.min(a, b));
const highestMean = data.mean?.reduce((a, b) => Math.max(a, b));
const isOpen = new Uint8Array(children.length);
let listed = [], selected = 0, matches = [];

// Users' text enters the page only here, as text nodes.
function element(tag, className, ...content) {
  const made = document.createElement(tag);
  made.className = className;
  for (const each of content.flat()) made.append(each);
  return made;
}

const figure = (x) => x.toLocaleString("en", x < 1 ? { maximumSignificantDigits: 3 } : {});
const percent = (share) => `${(100 * share).toFixed(1)}%`;
const isLeaf = (node) => !children[node].length;
const weightOf = (node) => data.counts[node].reduce((sum, [, count]) => sum + count, 0);
const table = (rows) =>
  element("table", "", rows.map((row) => element("tr", "", row.map((c) => element("td", "", c)))));

function bar(parts) {
  return element("span", "bar", parts.map(([share, colour]) => {
    const part = element("span", "");
    Object.assign(part.style, { width: `${100 * share}%`, background: colour });
    return part;
  }));
}

function nodeBar(node) {
  if (data.mean) {
    const height = (data.mean[node] - lowestMean) / (highestMean - lowestMean || 1);
    return bar([[height, "var(--accent)"]]);
  }
  const weight = weightOf(node);
  return bar(data.counts[node].map(([k, count]) => [count / weight, data.classes[k][1]]));
}

// The list of nodes

function walk(enters) {
  const nodes = [], pending = [0];
  while (pending.length) {
    const node = pending.pop();
    nodes.push(node);
    if (enters(node)) for (const child of [...children[node]].reverse()) pending.push(child);
  }
  return nodes;
}

function relist() {
  listed = walk((node) => isOpen[node]);
  byId("rows").style.height = `${listed.length * ROW_HEIGHT}px`;
  drawRows();
}

function drawRows() {
  const first = Math.floor(view.scrollTop / ROW_HEIGHT);
  const nodes = listed.slice(first, first + Math.ceil(view.clientHeight / ROW_HEIGHT) + 1);
  // Far down a deep tree, indent from the levels in view instead of from the root.
  const depths = nodes.map((node) => depth[node]);
  const shift = Math.max(0, Math.min(Math.max(...depths) - LEVELS_IN_VIEW, ...depths));
  byId("rows").replaceChildren(...nodes.map((node, i) => row(node, first + i, shift)));
}

function row(node, place, shift) {
  const guides = element("span", "guides");
  guides.style.width = `min(${(depth[node] - shift) * INDENT}px, 55%)`;
  const words = element("span", "words", element("span", "label", data.label[node]));
  if (isLeaf(node)) words.append(element("b", "", `→ ${data.outcome[node]}`));
  else if (!isOpen[node]) words.append(element("small", "", `${figure(data.leaves[node])} leaves`));
  const toggle = element("span", "toggle", isLeaf(node) ? "" : isOpen[node] ? "▼" : "►");
  const size = element("span", "size", figure(data.rows[node]));
  const made = element("div", "row", guides, toggle, words, nodeBar(node), size);
  Object.assign(made.style, { top: `${place * ROW_HEIGHT}px`, height: `${ROW_HEIGHT}px` });
  Object.assign(made, { id: `node-${node}`, role: "treeitem", ariaLevel: depth[node] + 1 });
  made.ariaSelected = node === selected;
  if (!isLeaf(node)) made.ariaExpanded = Boolean(isOpen[node]);
  made.onclick = (event) => {
    if (event.target === toggle || event.detail === 2) isOpen[node] ^= 1;
    select(node);
  };
  return made;
}

function select(node) {
  selected = node;
  for (let above = data.parent[node]; above >= 0; above = data.parent[above]) isOpen[above] = 1;
  relist();
  const top = listed.indexOf(node) * ROW_HEIGHT;
  view.scrollTop = Math.min(top, Math.max(view.scrollTop, top + ROW_HEIGHT - view.clientHeight));
  view.setAttribute("aria-activedescendant", `node-${node}`);
  drawRows();
  drawDetail(node);
}

// The selected node

function drawDetail(node) {
  const size = data.mean ? data.spread[node] : `rows: ${figure(data.rows[node])}`;
  const lead = isLeaf(node) ? "Predicts" : data.mean ? "Mean" : "Most common";
  const parts = [
    element("h2", "", `${lead}: ${data.outcome[node]}`),
    element("p", "", `${isLeaf(node) ? "Leaf" : "Node"} ${node} · depth ${depth[node]} · ${size}`),
  ];
  if (!isLeaf(node)) parts.push(element("h3", "", "Competing splits"), ...contest(node));
  if (data.counts) parts.push(element("h3", "", "Classes"), classTable(node));
  if (node) parts.push(element("h3", "", "Path"), pathTo(node));
  byId("detail").replaceChildren(...parts);
}

function contest(node) {
  const entries = data.splits[node], best = Number(entries[0][2]);
  const rows = entries.map(([column, split, score], rank) => [
    [rank ? column : element("b", "", `${column} ✓`), element("small", "", split)],
    bar([[best > 0 ? Math.max(score / best, 0) : 0, rank ? "var(--grey)" : "var(--accent)"]]),
    element("span", "figure", score),
  ]);
  const hint = "Splits that lost are listed here if the tree is grown with trace=true.";
  return [table(rows), ...(data.hasRivals ? [] : [element("p", "", hint)])];
}

function classTable(node) {
  const weight = weightOf(node);
  return table([...data.counts[node]].sort((a, b) => b[1] - a[1]).map(([k, count]) => [
    data.classes[k][0],
    bar([[count / weight, data.classes[k][1]]]),
    element("span", "figure", figure(count)),
    element("span", "figure", percent(count / weight)),
  ]));
}

function pathTo(end) {
  const path = element("ol", "");
  for (let node = end; node && path.childElementCount < PATH_STEPS; node = data.parent[node]) {
    const step = element("li", "", data.label[node]);
    step.onclick = () => select(node);
    path.prepend(step);
    path.start = depth[node];
  }
  return path;
}

// Controls

function showMatch(place) {
  const isEmpty = !byId("search").value;
  byId("found").textContent =
    isEmpty ? "" : matches.length ? `${place + 1} of ${matches.length} (Enter: next)` : "No match";
  if (matches.length) select(matches[place]);
}

byId("search").oninput = (event) => {
  const wanted = event.target.value.toLowerCase();
  const words = (node) => `${data.label[node]} ${isLeaf(node) ? data.outcome[node] : ""}`;
  matches = wanted ? walk(() => true).filter((n) => words(n).toLowerCase().includes(wanted)) : [];
  showMatch(0);
};
byId("search").onkeydown = (event) => {
  if (event.key === "Enter") showMatch((matches.indexOf(selected) + 1) % matches.length);
};
byId("expand").onclick = () => {
  isOpen.fill(1);
  select(selected);
};
byId("collapse").onclick = () => {
  isOpen.fill(0, 1);
  select(0);
};
view.onkeydown = (event) => {
  const place = listed.indexOf(selected), wasOpen = !isLeaf(selected) && isOpen[selected];
  const next = {
    ArrowDown: listed[place + 1],
    ArrowUp: listed[place - 1],
    ArrowRight: wasOpen ? children[selected][0] : selected,
    ArrowLeft: wasOpen ? selected : Math.max(data.parent[selected], 0),
    Home: 0,
    End: listed.at(-1),
  }[event.key];
  if (next === undefined) return;
  event.preventDefault();
  if (event.key === "ArrowRight") isOpen[selected] = 1;
  if (event.key === "ArrowLeft") isOpen[selected] = 0;
  select(next);
};
view.onscroll = window.onresize = drawRows;

// Start with the root open, and as many further whole levels as make a short list.
const firstHidden = Math.max(depth[FIRST_ROWS] ?? Infinity, 2);
depth.forEach((level, node) => (isOpen[node] = level + 1 < firstHidden));
select(0);
