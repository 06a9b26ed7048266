import { Link, type NavigateOptions } from '@tanstack/react-router';
import type { ComponentProps, ReactNode } from 'react';
import { client } from '../../../api/client.ts';
import type { WrittenPath } from './written-path.ts';

/** A folder's path ends in a slash, which saves asking what it is. */
export function toFile({ path, line }: WrittenPath): NavigateOptions {
  return { to: '.', search: ({ at, text }) => ({ at, text, file: path || '.', line }) };
}

type Props = WrittenPath & Pick<ComponentProps<'a'>, 'children' | 'className' | 'title' | 'aria-label'>;

/** Opens a path in the Files view of the session that is on the page. */
export function FileLink({ path, line, ...rest }: Props): ReactNode {
  return <Link {...toFile({ path, line })} preload={false} activeOptions={{ exact: true }} {...rest} />;
}

/** A browser keeps a picture by its address, so that names the `version`. */
export function fileUrl(id: string, path: string, version?: string): string {
  const url = client.urlOf('GET /v1/sessions/{id}/file', { id, query: { path } });
  if (version) url.searchParams.set('version', version);
  return url.href;
}
