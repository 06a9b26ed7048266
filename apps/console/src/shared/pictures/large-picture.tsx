import { type ReactNode, useState } from 'react';
import { Button } from '../../ui/button.tsx';
import { Modal } from '../../ui/modal.tsx';

type Props = { src: string; alt: string; dimensions: string; onClose(): void };

export function LargePicture({ src, alt, dimensions, onClose }: Props): ReactNode {
  const [isActualSize, setActualSize] = useState(false);
  const [isLost, setLost] = useState(false);
  return (
    <Modal title={alt || 'Picture'} description={dimensions} onClose={onClose}>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it */}
      <div className="large-picture" data-actual-size={isActualSize ? '' : undefined} tabIndex={0}>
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
