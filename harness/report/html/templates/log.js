"use strict";
// A phase is a row of empty blocks of about the right height. Each gets its lines when it comes near the screen.
const BLOCK = 200, LINE_HEIGHT = 18, lines = JSON.parse(document.getElementById("data").textContent);
const phases = [...document.querySelectorAll(".phase")];
const watcher = new IntersectionObserver(seen => seen.forEach(one => one.isIntersecting && fill(one.target)), { rootMargin: "600px" });

function fill(block) {
  if (block.firstChild) return;
  watcher.unobserve(block);
  for (let number = block.first; number <= block.last; number++) {
    const row = block.appendChild(document.createElement("div")), link = row.appendChild(document.createElement("a"));
    row.id = `L${number}`;
    Object.assign(link, { href: `#L${number}`, textContent: number });
    row.appendChild(document.createElement("span")).textContent = lines[number - 1];
  }
  block.style.minHeight = "";
}

function blocksOf(phase) {
  if (!phase.querySelector(".lines")) {
    for (let first = +phase.dataset.first; first <= +phase.dataset.last; first += BLOCK) {
      const block = phase.appendChild(document.createElement("div"));
      Object.assign(block, { className: "lines", first, last: Math.min(first + BLOCK - 1, +phase.dataset.last) });
      const height = `${(block.last - first + 1) * LINE_HEIGHT}px`;
      Object.assign(block.style, { minHeight: height, containIntrinsicHeight: `auto ${height}` });
      watcher.observe(block);
    }
  }
  return [...phase.querySelectorAll(".lines")];
}

function goToLine() {
  const number = +location.hash.slice(2), phase = phases.find(one => +one.dataset.first <= number && number <= +one.dataset.last);
  if (!phase) return;
  phase.open = true;
  blocksOf(phase).filter(block => block.first - BLOCK <= number && number <= block.last + BLOCK).forEach(fill);
  document.querySelector(".chosen")?.classList.remove("chosen");
  const row = document.getElementById(`L${number}`);
  row.classList.add("chosen");
  row.scrollIntoView({ block: "nearest" });
}

for (const phase of phases) {
  phase.ontoggle = () => phase.open && blocksOf(phase);
  phase.ontoggle();
}
addEventListener("hashchange", goToLine);
goToLine();
