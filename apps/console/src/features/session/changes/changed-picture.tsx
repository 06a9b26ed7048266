import './changed-picture.css';
import type { ChangedFile, PictureSide } from '@farhand/protocol';
import { type ReactNode, useState } from 'react';
import { client } from '../../../api/client.ts';
import { Picture } from '../../../shared/pictures/picture.tsx';
import type { Review } from './review.ts';
import { queryOf } from './views.ts';

type Props = { file: ChangedFile; review: Review };
type SideProps = Props & PictureSide & { side: 'before' | 'after'; label: string };

function sizeWords(bytes: number): string {
  if (bytes < 1024) return `${bytes} B`;
  return bytes < 2 ** 20 ? `${(bytes / 1024).toFixed(1)} KiB` : `${(bytes / 2 ** 20).toFixed(1)} MiB`;
}

function Side({ file: { path }, review, side, label, version, bytes }: SideProps): ReactNode {
  const [dimensions, setDimensions] = useState<string>();
  const query = { ...queryOf(review.view), path, side, version };
  const { href } = client.urlOf('GET /v1/sessions/{id}/pictures/changed', { id: review.sessionId, query });
  return (
    <figure>
      <figcaption>
        <strong>{label}</strong> {[sizeWords(bytes), dimensions].filter(Boolean).join(' · ')}
      </figcaption>
      <Picture src={href} alt={`${path}, ${label.toLowerCase()}`} onDimensions={setDimensions} />
    </figure>
  );
}

/** A picture before and after. One that was only moved, or whose mode changed, is shown once. */
export function ChangedPicture(props: Props): ReactNode {
  const { status, picture: { before, after } = {} } = props.file;
  const isSame = before?.version === after?.version;
  const afterLabel = isSame ? 'Same content' : status === 'added' ? 'Added' : 'After';
  return (
    <div className="changed-picture">
      {before && !isSame && (
        <Side
          key={before.version}
          {...props}
          {...before}
          side="before"
          label={status === 'deleted' ? 'Deleted' : 'Before'}
        />
      )}
      {after && <Side key={after.version} {...props} {...after} side="after" label={afterLabel} />}
    </div>
  );
}
