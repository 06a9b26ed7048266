/** A fold's summary repeats its body, so it is skipped. */
function rangesOf(text: string, row: Element): Range[] {
  const ranges: Range[] = [];
  const walker = document.createTreeWalker(row, NodeFilter.SHOW_TEXT);
  for (let node = walker.nextNode(); node; node = walker.nextNode()) {
    const start = node.textContent?.indexOf(text) ?? -1;
    if (start < 0 || node.parentElement?.closest('summary')) continue;
    const range = new Range();
    range.setStart(node, start);
    range.setEnd(node, start + text.length);
    ranges.push(range);
  }
  return ranges;
}

/** Scrolls to the row that a search led to, and within a long one to the words that matched. */
export function scrollToHit(feed: HTMLElement, text: string | undefined): void {
  const row = feed.querySelector('.event[aria-current]');
  if (!row) {
    // An event that has no row of its own lies in the middle of what was loaded.
    feed.scrollTop = (feed.scrollHeight - feed.clientHeight) / 2;
    return;
  }
  const ranges = text ? rangesOf(text, row) : [];
  CSS.highlights?.set('hit', new Highlight(...ranges));
  const target = ranges[0] ?? row;
  let box = ranges[0]?.startContainer.parentElement ?? row.parentElement;
  for (; box && feed.contains(box); box = box.parentElement)
    box.scrollTop += target.getBoundingClientRect().top - box.getBoundingClientRect().top - box.clientHeight / 3;
}
