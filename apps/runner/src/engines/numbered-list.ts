/** A numbered list on a screen. */
export interface NumberedList {
  /** The index of its first line, and of the line after its last. */
  start: number;
  end: number;
  /** Each option's lines, trimmed, without its number. */
  items: string[][];
  /** The index of the item that is marked. */
  cursor: number;
}

const ITEM = /^(\s*(\S)?\s+|\s*)(\d+)\.\s+(?=\S)/u;

/**
 * The last list among these lines whose numbers count up and in which an item begins with `marker`. An item goes on
 * over the lines that are indented as far as its text.
 */
export function findNumberedList(lines: string[], marker: string): NumberedList | undefined {
  const lists: NumberedList[] = [];
  let open: { list: NumberedList; number: number; indent: number } | undefined;
  for (const [index, line] of lines.entries()) {
    const match = ITEM.exec(line);
    if (open && line.search(/\S/) >= open.indent && Number(match?.[3]) !== open.number + 1) {
      open.list.items.at(-1)?.push(line.trim());
      open.list.end = index + 1;
    } else if (match) {
      const number = Number(match[3]);
      const list = open?.number === number - 1 ? open.list : { start: index, end: index, items: [], cursor: -1 };
      if (list !== open?.list) lists.push(list);
      if (match[2] === marker) list.cursor = list.items.length;
      list.items.push([line.slice(match[0].length).trim()]);
      list.end = index + 1;
      open = { list, number, indent: match[0].length };
    } else if (line.trim()) open = undefined;
  }
  return lists.findLast(({ cursor }) => cursor >= 0);
}

/** An item's name, without the description that is in a second column or on the lines below. */
export function labelOf([first = '', ...others]: string[]): string {
  const [name = '', description] = first.split(/ {2,}/);
  return description ? name : [name, ...others].join(' ');
}

/** Lines as a card shows them: without their shared indent, and with no run of empty ones. */
export function asParagraphs(lines: string[]): string {
  const indent = Math.min(...lines.filter((line) => line.trim()).map((line) => line.search(/\S/)));
  const text = lines.map((line) => line.slice(indent).trimEnd()).join('\n');
  return text.replace(/\n{3,}/g, '\n\n').replace(/^\n+|\n+$/g, '');
}
