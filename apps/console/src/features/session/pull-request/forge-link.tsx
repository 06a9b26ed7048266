import './pull-request.css';
import { ExternalLink } from 'lucide-react';
import type { ReactNode } from 'react';

/** The link that a remote printed at a push. It names its host, since the remote chose it. */
export function ForgeLink({ link }: { link: string }): ReactNode {
  return (
    <a className="link forge-link" href={link} target="_blank" rel="noreferrer">
      Open a pull request on {new URL(link).host} <ExternalLink />
    </a>
  );
}
