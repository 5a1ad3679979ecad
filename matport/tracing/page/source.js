// A source file, with the running lines marked. Its text only ever becomes text nodes.

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

class SourcePane {
  // `runTo` is called with the number of a line that the reader clicks.
  constructor(section, commentSign, runTo) {
    this.heading = section.querySelector("h2");
    this.code = section.querySelector(".code");
    this.commentSign = commentSign;
    this.code.addEventListener("click", (event) => {
      const line = event.target.closest(".runs");
      if (line && getSelection().isCollapsed) runTo(Number(line.dataset.number));
    });
  }

  // Show a text. `runs` is the set of its lines at which the trace stops.
  open(title, text, runs) {
    this.heading.textContent = title;
    this.code.replaceChildren();
    let inDocstring = false;
    text.split("\n").forEach((written, i) => {
      const spaced = written.replaceAll("\t", "    ");
      const source = spaced.trimStart();
      const quotes = this.commentSign === "#" ? source.split('"""').length - 1 : 0;
      const parts = inDocstring || quotes ? [element("span", "comment", source)] : this.parts(source);
      if (quotes % 2) inDocstring = !inDocstring;
      const line = element("div", runs.has(i + 1) ? "line runs" : "line", ...parts);
      line.dataset.number = i + 1;
      line.style.setProperty("--indent", `${spaced.length - source.length}ch`);
      this.code.append(line);
    });
  }

  // A line's code and its comment. A sign after a quote may be in a string, so it is left alone.
  parts(source) {
    const start = source.indexOf(this.commentSign);
    const code = source.slice(0, start);
    if (start < 0 || (this.commentSign === "%" && code.includes("'"))) return [source];
    const comment = source.slice(start);
    return [code, element("span", comment.includes("# m:") ? "tag" : "comment", comment)];
  }

  // Mark the lines from `first` to `last`, and bring them into view. With no lines, mark none.
  mark(first, last = first) {
    for (const line of this.code.querySelectorAll(".running")) line.classList.remove("running");
    if (!first) return;
    const lines = [...this.code.children].slice(first - 1, last);
    for (const line of lines) line.classList.add("running");

    // scrollIntoView would also scroll a notebook around this page.
    const height = this.code.clientHeight;
    const top = lines[0].offsetTop - this.code.scrollTop;
    const bottom = lines.at(-1).offsetTop + lines.at(-1).offsetHeight - this.code.scrollTop;
    if (top < 0.1 * height || bottom > 0.85 * height) this.code.scrollTop += top - 0.35 * height;
  }
}
