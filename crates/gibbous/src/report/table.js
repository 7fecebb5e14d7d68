"use strict";
// Searches, sorts and pages the summary table. Names are only ever set as text.
(() => {
  const [table, search, worst, previous, next, count, controls, data] =
    ["table", "search", "worst", "previous", "next", "count", "controls", "rows"]
      .map((id) => document.getElementById(id));
  const rows = JSON.parse(data.textContent); // The worst come first.
  const size = Number(table.dataset.page);
  const headings = [...table.tHead.rows[0].cells];
  const squeezed = (text) => text.replaceAll(" ", "").toLowerCase();
  let [found, start, column, sign] = [rows, 0, 0, 1];

  function byFigure(a, b) {
    const [x, y] = [a, b].map((row) => Number(row.cells[column].replace("Inf", "Infinity")));
    return isNaN(x) - isNaN(y) || sign * ((x > y) - (x < y));
  }

  function select() {
    const wanted = squeezed(search.value);
    found = rows.filter((row) => squeezed(row.cells[0]).includes(wanted));
    if (!worst.checked) found.sort(column ? byFigure : (a, b) => sign * (a.place - b.place));
    headings.forEach((heading, index) => {
      const isKey = !worst.checked && index === column;
      heading.setAttribute("aria-sort", !isKey ? "none" : sign > 0 ? "ascending" : "descending");
    });
    show(0);
  }

  function line(row) {
    const element = document.createElement("tr");
    element.classList.toggle("poor", row.poor);
    for (const text of row.cells) element.insertCell().textContent = text;
    if (row.plot !== null) {
      const link = document.createElement("a");
      link.href = `#plot-${row.plot}`;
      link.textContent = row.cells[0];
      element.cells[0].replaceChildren(link);
    }
    return element;
  }

  function show(from) {
    start = from;
    const end = Math.min(start + size, found.length);
    table.tBodies[0].replaceChildren(...found.slice(start, end).map(line));
    count.textContent = end ? `${start + 1} to ${end} of ${found.length}` : "No name matches";
    previous.disabled = start === 0;
    next.disabled = end === found.length;
  }

  headings.forEach((heading, index) => {
    const button = document.createElement("button");
    button.textContent = heading.textContent;
    button.onclick = () => {
      sign = !worst.checked && index === column ? -sign : 1;
      column = index;
      worst.checked = false;
      select();
    };
    heading.replaceChildren(button);
  });
  search.oninput = worst.onchange = select;
  previous.onclick = () => show(start - size);
  next.onclick = () => show(start + size);
  previous.hidden = next.hidden = rows.length <= size;
  controls.hidden = false;
  select();
})();
