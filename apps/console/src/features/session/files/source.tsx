import '../../../shared/markdown/code.css';
import { useNavigate } from '@tanstack/react-router';
import {
  type CSSProperties,
  type MouseEvent,
  memo,
  type ReactNode,
  useEffect,
  useLayoutEffect,
  useMemo,
  useRef,
  useState,
} from 'react';
import { type Colour, useColours } from './use-colours.ts';

const BLOCK_LINES = 100;

type BlockProps = { lines: string[]; start: number; marked: number | undefined; colour: Colour | undefined };

/** One plain text until it comes near the screen, so that the browser's own search still finds all of a large file. */
const Block = memo(function Block({ lines, start, marked, colour }: BlockProps): ReactNode {
  const block = useRef<HTMLDivElement>(null);
  const [wasNear, setNear] = useState(false);
  const isDrawn = wasNear || start === 0 || marked !== undefined;
  useEffect(() => {
    if (wasNear || !block.current) return;
    const options = { root: block.current.closest('.file-source'), rootMargin: '100%' };
    const observer = new IntersectionObserver(
      (seen) => seen.some((one) => one.isIntersecting) && setNear(true),
      options,
    );
    observer.observe(block.current);
    return () => observer.disconnect();
  }, [wasNear]);

  const own = useMemo(() => lines.slice(start, start + BLOCK_LINES), [lines, start]);
  const drawn = useMemo(() => isDrawn && (colour?.(start, start + own.length) ?? own), [isDrawn, colour, start, own]);
  return (
    <div
      ref={block}
      className={drawn ? undefined : 'far-lines'}
      style={{ containIntrinsicHeight: `auto ${own.length}lh` }}
    >
      {drawn
        ? drawn.map((content, index) => {
            const number = start + index + 1;
            return (
              <div key={number} className="source-line" aria-current={number === marked ? 'location' : undefined}>
                <button type="button" tabIndex={-1} data-line={number} aria-label={`Line ${number}`} />
                {content}
                {'\n'}
              </div>
            );
          })
        : `${own.join('\n')}\n`}
    </div>
  );
});

/** A file's lines with their numbers. It scrolls to `line`, and a click on a number puts that in the address. */
export function Source({ path, lines, line }: { path: string; lines: string[]; line?: number }): ReactNode {
  const box = useRef<HTMLElement>(null);
  const navigate = useNavigate();
  const colour = useColours(path, lines);

  // biome-ignore lint/correctness/useExhaustiveDependencies: it must run for each line
  useLayoutEffect(() => {
    const marked = box.current?.querySelector('[aria-current] button')?.getBoundingClientRect();
    if (!box.current || !marked) return;
    const { top, bottom, height } = box.current.getBoundingClientRect();
    if (marked.top < top || marked.bottom > bottom) box.current.scrollBy(0, marked.top - top - height / 3);
  }, [line]);

  // So that the arrow keys scroll it.
  useEffect(() => {
    if (document.activeElement?.matches('body, .files-pane, .timeline-pane *'))
      box.current?.focus({ focusVisible: false });
  }, []);

  function markLine({ target }: MouseEvent): void {
    const clicked = Number((target as HTMLElement).dataset.line);
    if (clicked) void navigate({ to: '.', search: (search) => ({ ...search, line: clicked }), replace: true });
  }

  const sizes = { '--digits': String(lines.length).length };
  const starts = Array.from({ length: Math.ceil(lines.length / BLOCK_LINES) }, (_, index) => index * BLOCK_LINES);
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it must scroll from the keyboard
    // biome-ignore lint/a11y/useKeyWithClickEvents: the keyboard goes to a line from the box that finds files
    <section ref={box} className="file-source" aria-label={path} tabIndex={0} onClick={markLine}>
      <div style={sizes as CSSProperties}>
        {starts.map((start) => (
          <Block
            key={start}
            lines={lines}
            start={start}
            // Its neighbours are drawn too, so that their heights are known before the scroll.
            marked={line && line > start - BLOCK_LINES && line <= start + 2 * BLOCK_LINES ? line : undefined}
            colour={colour}
          />
        ))}
      </div>
    </section>
  );
}
