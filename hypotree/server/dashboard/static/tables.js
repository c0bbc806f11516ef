// Tables and bars. A column is a `heading`, a `cell` for each row, and perhaps a `value` to sort by.

import { classes, html } from "./dom.js";
import { button, paged } from "./parts.js";

const ROWS_A_PAGE = 25;
const collator = new Intl.Collator(undefined, { numeric: true });

/** `order` is the column to sort by, and whether downwards, until the reader chooses another. */
export function table(key, columns, rows, context, { order, rowClass } = {}) {
  const [by, isDescending] = context.view.orders.get(key) ?? order ?? [];
  const ordered = columns[by]?.value ? sorted(rows, columns[by].value, isDescending) : rows;
  const [shown, more] = paged(key, ordered, context, ROWS_A_PAGE);
  const heading = ({ heading, value, kind }, index) => {
    const isChosen = index === by;
    const sort = () => context.actions.sort(key, [index, isChosen && !isDescending]);
    const label = [heading, isChosen && (isDescending ? " ▼" : " ▲")];
    const direction = isChosen ? (isDescending ? "descending" : "ascending") : undefined;
    return html(
      "th",
      { scope: "col", class: kind, "aria-sort": direction },
      value ? button(label, sort, { class: "link", "data-key": `${key} ${index}` }) : heading,
    );
  };
  const line = (row) =>
    html(
      "tr",
      { class: rowClass?.(row) || undefined },
      columns.map(({ cell, kind, cellClass }) =>
        html("td", { class: classes(kind, cellClass?.(row)) }, cell(row)),
      ),
    );
  const head = html("thead", {}, html("tr", {}, columns.map(heading)));
  const whole = html("table", {}, head, html("tbody", {}, shown.map(line)));
  // It can take the focus, so that the arrow keys scroll a wide table.
  return [
    html("div", { class: "scrolls", tabindex: 0, role: "group", "aria-label": key }, whole),
    more,
  ];
}

/** Blanks come last either way. */
function sorted(rows, valueOf, isDescending) {
  const compare = (a, b) =>
    typeof a === "number" && typeof b === "number" ? a - b : collator.compare(a, b);
  const isBlank = (row) => valueOf(row) === null || valueOf(row) === undefined;
  const filled = rows.filter((row) => !isBlank(row));
  filled.sort((a, b) => compare(valueOf(a), valueOf(b)) * (isDescending ? -1 : 1));
  return [...filled, ...rows.filter(isBlank)];
}

/** Each has a `label`, a `share` from 0 to 1 and a `figure`, and perhaps an `interval` and a `note`. */
export function bars(items) {
  const stretch = (kind, from, to) => {
    const element = html("span", { class: kind });
    Object.assign(element.style, { left: `${from * 100}%`, width: `${(to - from) * 100}%` });
    return element;
  };
  const bar = ({ label, share, interval, figure, note, isFaint }) =>
    html(
      "li",
      { class: classes(isFaint && "faint") },
      html("div", { class: "label" }, label, note && html("span", { class: "muted" }, " ", note)),
      html(
        "div",
        { class: "track", "aria-hidden": true },
        stretch("fill", 0, share),
        interval && stretch("interval", ...interval),
      ),
      html("div", { class: "figure" }, figure),
    );
  return html("ul", { class: "bars" }, items.map(bar));
}
