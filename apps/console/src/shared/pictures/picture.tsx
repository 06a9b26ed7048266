import './picture.css';
import { ImageIcon, ImageOff } from 'lucide-react';
import { type ReactNode, useRef, useState } from 'react';
import { Button } from '../../ui/button.tsx';
import { Prose } from '../../ui/prose.tsx';
import { LargePicture } from './large-picture.tsx';
import { usePicture } from './use-picture.ts';

/** A screenshot of a whole page would be a sliver, so one this many times as high as wide is fitted by its width. */
const TALL = 2.5;

type Props = {
  /** An address on this server, from `client.urlOf`. To fetch a file again after it changed, change the address. */
  src: string;
  alt: string;
  /** Told the picture's size in pixels, as `640 × 480`. */
  onDimensions?(dimensions: string): void;
};

function Frame({ src, alt, onDimensions }: Props): ReactNode {
  const frame = useRef<HTMLSpanElement>(null);
  const { step, problem, onLoad, onError, retry } = usePicture(src, frame);
  const [dimensions, setDimensions] = useState('');
  const [isTall, setTall] = useState(false);
  const [isOpen, setOpen] = useState(false);

  function measure({ naturalWidth, naturalHeight }: HTMLImageElement): void {
    const measured = `${naturalWidth} × ${naturalHeight}`;
    setDimensions(measured);
    setTall(naturalHeight > TALL * naturalWidth && naturalHeight > innerHeight);
    onDimensions?.(measured);
    onLoad();
  }

  return (
    <span ref={frame} className="picture" data-step={step} data-tall={isTall || undefined}>
      {step !== 'shown' && !problem && <ImageIcon role="img" aria-label={`Loading ${alt}`} />}
      {(step === 'loading' || step === 'shown') && (
        <button
          type="button"
          className="picture-open"
          title="Show larger"
          hidden={step === 'loading'}
          onClick={() => setOpen(true)}
        >
          <img src={src} alt={alt || 'Picture'} onLoad={(event) => measure(event.currentTarget)} onError={onError} />
        </button>
      )}
      {problem && (
        <span className="picture-problem" role="note" aria-label={alt} title={problem.text}>
          <ImageOff />
          <span>
            <Prose>{problem.text}</Prose>
          </span>
          <Button onClick={retry}>Try again</Button>
        </span>
      )}
      {isOpen && (
        <LargePicture src={src} alt={alt} dimensions={dimensions} isTall={isTall} onClose={() => setOpen(false)} />
      )}
    </span>
  );
}

/**
 * A picture from a machine, in a frame whose size never changes. It is a plain `img` with the server's own address,
 * where no script runs. A `blob:` copy could be opened as a page of this origin. It may stand inside a paragraph.
 */
export function Picture(props: Props): ReactNode {
  return <Frame key={props.src} {...props} />;
}
