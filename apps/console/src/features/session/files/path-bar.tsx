import type { Session } from '@farhand/protocol';
import type { ReactNode } from 'react';
import { FileLink } from './file-link.tsx';

type Props = { session: Session; path: string; children?: ReactNode };

/** The way from the workspace's folder to `path`, and what can be done there. */
export function PathBar({ session, path, children }: Props): ReactNode {
  // A path that the machine has not placed in the workspace has no folders to go to.
  const isPlaced = !/^[/~]|(?:^|\/)\.\.(?:\/|$)/.test(path);
  const names = isPlaced ? path.split('/').filter((name) => name && name !== '.') : [path];
  const steps = [session.repoName, ...names].map((name, depth) => ({
    name,
    folder: names.slice(0, depth).join('/') + (depth > 0 ? '/' : ''),
  }));
  return (
    <div className="path-bar">
      <nav aria-label="Path">
        <ol>
          {steps.map(({ name, folder }, depth) => (
            <li key={folder}>
              {depth < names.length ? <FileLink path={folder}>{name}</FileLink> : <h2 aria-current="page">{name}</h2>}
            </li>
          ))}
        </ol>
      </nav>
      {children}
    </div>
  );
}
