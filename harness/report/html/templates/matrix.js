"use strict";
// A table with a filter. Only a page of rows is in the document, so its size does not matter.
const PAGE = 100;

function add(parent, tag, text, className) {
  const element = parent.appendChild(document.createElement(tag));
  if (text) element.textContent = text;
  if (className) element.className = className;
  return element;
}

function matrix(home, { columns, rows }) {
  if (!rows.length) return add(home, "p", "None in this run.", "soft");
  const controls = add(home, "p"), words = add(controls, "input"), choice = add(controls, "select");
  const count = add(controls, "span", "", "soft"), table = add(home, "table"), more = add(add(home, "p"), "button", "Show more");
  Object.assign(words, { type: "search", placeholder: "Filter by name", ariaLabel: "Filter by name" });
  choice.ariaLabel = "Filter by status";
  add(choice, "option", "any status").value = "";
  for (const status of [...new Set(rows.flatMap(row => row[1].filter(Boolean).map(cell => cell[0])))].sort()) add(choice, "option", status);
  const head = table.createTHead().insertRow(), body = table.createTBody();
  for (const name of ["Name", ...columns]) add(head, "th", name);
  let matching = [];

  function showPage() {
    for (const [name, cells] of matching.slice(body.rows.length, body.rows.length + PAGE)) {
      const row = body.insertRow();
      add(row, "td", name);
      for (const cell of cells) {
        const place = add(row, "td");
        if (!cell) continue;
        const [status, tone, message] = cell;
        if (!message) { add(place, "span", status, tone); continue; }
        const details = add(place, "details");
        add(details, "summary", status, tone);
        add(details, "pre", message);
      }
    }
    count.textContent = ` ${body.rows.length} shown of ${matching.length}`;
    more.hidden = body.rows.length >= matching.length;
  }

  function filter() {
    const wanted = words.value.toLowerCase().split(/\s+/);
    matching = rows.filter(([name, cells]) => wanted.every(word => name.toLowerCase().includes(word))
      && (!choice.value || cells.some(cell => cell && cell[0] === choice.value)));
    body.replaceChildren();
    showPage();
  }
  words.oninput = choice.onchange = filter;
  more.onclick = showPage;
  filter();
}

for (const [id, data] of Object.entries(JSON.parse(document.getElementById("data").textContent))) matrix(document.getElementById(id), data);
