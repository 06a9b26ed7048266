import { useBlocker } from '@tanstack/react-router';
import { type ReactNode, useState } from 'react';
import { Button } from '../../ui/button.tsx';
import { Modal } from '../../ui/modal.tsx';

type Props = { src: string; alt: string; dimensions: string; isTall: boolean; onClose(): void };

export function LargePicture({ src, alt, dimensions, isTall, onClose }: Props): ReactNode {
  const [isActualSize, setActualSize] = useState(false);
  const [isLost, setLost] = useState(false);
  // It fills a phone's screen, so Back closes it and does not leave the page.
  useBlocker({
    enableBeforeUnload: false,
    shouldBlockFn({ action }) {
      if (action === 'BACK') onClose();
      return action === 'BACK';
    },
  });
  return (
    <Modal title={alt || 'Picture'} description={dimensions} onClose={onClose}>
      <div
        className="large-picture"
        data-tall={isTall || undefined}
        data-actual-size={isActualSize ? '' : undefined}
        // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it
        tabIndex={0}
      >
        {isLost ? (
          <p className="hint">The picture could not be fetched again. Its machine may be offline.</p>
        ) : (
          <img src={src} alt={alt} onError={() => setLost(true)} />
        )}
      </div>
      <footer>
        <Button onClick={() => setActualSize(!isActualSize)}>{isActualSize ? 'Fit to screen' : 'Actual size'}</Button>
      </footer>
    </Modal>
  );
}
