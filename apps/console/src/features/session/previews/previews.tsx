import type { Session } from '@farhand/protocol';
import { useQuery } from '@tanstack/react-query';
import { useSearch } from '@tanstack/react-router';
import { type ReactNode, use, useCallback, useState } from 'react';
import { watched } from '../../../api/watched.ts';
import { DrawMention, type drawPlain, type Mention } from '../../../shared/markdown/mention.tsx';
import { OpenPreview } from '../../../shared/previews/open-preview.ts';
import { lazyComponent } from '../../../ui/lazy-component.tsx';
import type { Unopened } from './unopened-dialog.tsx';

const loadParts = (): Promise<typeof import('./parts.ts')> => import('./parts.ts');
const PortsBar = lazyComponent(() => loadParts().then((parts) => parts.PortsBar));
const LocalLinks = lazyComponent<{ mention: Mention; drawOther: typeof drawPlain }>(() =>
  loadParts().then(
    (parts) => parts.LocalLinks,
    () =>
      ({ mention }) =>
        mention.plain,
  ),
);
const UnopenedDialog = lazyComponent(() => loadParts().then((parts) => parts.UnopenedDialog));
const LinkedPreview = lazyComponent(() => loadParts().then((parts) => parts.LinkedPreview));

const canReach = ({ access, connectivity }: Session): boolean => access === 'drive' && connectivity === 'online';

type Props = { session: Session; children: ReactNode };

/** Opens the `localhost` links and the port buttons in `children`, each in a new tab. */
export function PreviewLinks({ session, noPreview, children }: Props & { noPreview?: string | null }): ReactNode {
  const { id } = session;
  const [unopened, setUnopened] = useState<Unopened>();
  const mayOpen = canReach(session) && !noPreview;
  const open = useCallback(
    (address: string) => {
      const tab = mayOpen && window.open();
      if (!tab) return setUnopened({ address });
      loadParts()
        .then((parts) => parts.showPreview(tab, id, address))
        .catch((error: Error) => {
          tab.close();
          setUnopened({ address, error });
        });
    },
    [id, mayOpen],
  );
  const drawOther = use(DrawMention);
  const draw = useCallback(
    (mention: Mention) =>
      /localhost|\.0\.0\.|::1?(]|%5D)/i.test(mention.target) ? (
        <LocalLinks mention={mention} drawOther={drawOther} fallback={mention.plain} />
      ) : (
        drawOther(mention)
      ),
    [drawOther],
  );
  return (
    <OpenPreview value={open}>
      <DrawMention value={draw}>{children}</DrawMention>
      {unopened && (
        <UnopenedDialog
          {...unopened}
          session={session}
          noPreview={noPreview}
          onRetry={() => {
            setUnopened(undefined);
            open(unopened.address);
          }}
          onClose={() => setUnopened(undefined)}
        />
      )}
    </OpenPreview>
  );
}

/** Shows the workspace's ports above `children`, and opens the preview that the address names. */
export function Previews({ session, children }: Props): ReactNode {
  const { id } = session;
  const { preview } = useSearch({ strict: false });
  // It leaves the address at once, and its failure must still be shown.
  const [linked] = useState(preview);
  const enabled = canReach(session);
  const { data, error } = useQuery({
    queryKey: ['ports', id, session.state === 'ended'],
    queryFn: watched((api) => api.call('GET /v1/sessions/{id}/ports', { id })),
    enabled,
  });
  return (
    <PreviewLinks session={session} noPreview={data?.noPreview}>
      {linked !== undefined && <LinkedPreview session={session} typed={linked} noPreview={data?.noPreview} />}
      {enabled && !error && data?.items[0] && <PortsBar sessionId={id} ports={data} />}
      {children}
    </PreviewLinks>
  );
}
