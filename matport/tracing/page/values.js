// The value that a statement has assigned. values.py describes a view.

function valueBox(view) {
  const oneNumber = view.cells.length === 1 && view.cells[0].length === 1 && !view.rows[0];
  const box = element("div", "value", element("span", "target", view.target));
  if (!oneNumber) box.append(view.target === view.name ? view.size : `${view.name}: ${view.size}`);
  if (view.change) {
    box.append(element("span", view.change.startsWith("was") ? "change resized" : "change", view.change));
  }
  box.append(valueTable(view));
  if (view.partial) {
    const part = view.page ? `From ${view.name}${view.page}.` : "This is a part.";
    box.append(element("div", "remark", `${part} values("${view.name}") has the rest.`));
  }
  return box;
}

function valueTable(view) {
  const headings = (labels) => labels.map((label) => element("th", "", label));
  const table = element("table", "");
  if (view.columns.length) table.append(element("tr", "", ...headings(["", ...view.columns])));
  view.cells.forEach((cells, i) => {
    table.append(element("tr", "", ...headings([view.rows[i]]), ...cells.map(valueCell)));
  });
  return table;
}

function valueCell(cell) {
  if (!Array.isArray(cell)) return element("td", "", cell);
  const [now, before] = cell;
  const changed = element("td", "changed", now);
  if (before) changed.append(element("small", "", before === now ? "a tiny change" : `was ${before}`));
  return changed;
}

function variableButton(view, goToAssignment) {
  const button = element("button", "", view.name, element("span", "", view.size));
  button.title = "Go back to where this was assigned";
  button.addEventListener("click", goToAssignment);
  return button;
}
