import type { ReactNode } from 'react';
import { lazyComponent } from '../../ui/lazy-component.tsx';
import { attachedIn } from './attached.ts';
import type { Props } from './session-pictures.tsx';

const SessionPictures = lazyComponent<Props>(() =>
  import('./session-pictures.tsx').then((parts) => parts.SessionPictures),
);

/** Most messages and calls have no picture, and then no code is fetched. */
export function Pictures(props: Props): ReactNode {
  if (!props.pictures && !attachedIn(props.text ?? '')[0]) return null;
  return <SessionPictures {...props} fallback={props.mayDrive && <div className="pictures" />} />;
}
