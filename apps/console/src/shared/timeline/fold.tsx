import { ChevronRight } from 'lucide-react';
import { type MouseEvent, type ReactNode, use, useState } from 'react';
import { HoldsHit } from './row-frame.tsx';

const PREVIEW_CHARACTERS = 200;

type Props = { title: string; preview?: string; facts?: ReactNode; children: ReactNode };

/** One line until it is opened, or a search leads into it. What it holds can be large, so that is drawn only then. */
export function Fold({ title, preview, facts, children }: Props): ReactNode {
  const [chosen, setOpen] = useState<boolean>();
  const holdsHit = use(HoldsHit);
  const open = chosen ?? holdsHit;

  // The browser's own toggle comes a moment after the click, by when the feed has judged the reader's place.
  function toggle(event: MouseEvent): void {
    event.preventDefault();
    setOpen(!open);
  }

  return (
    <details className="fold" open={open}>
      {/* biome-ignore lint/a11y/noStaticElementInteractions: a summary is a button, and its keys click it */}
      <summary onClick={toggle}>
        <ChevronRight />
        <strong className="clip">{title}</strong>
        <span className="clip">{preview?.slice(0, PREVIEW_CHARACTERS)}</span>
        {facts}
      </summary>
      {open && <div className="fold-body">{children}</div>}
    </details>
  );
}
