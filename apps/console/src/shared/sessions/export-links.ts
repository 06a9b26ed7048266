import { client } from '../../api/client.ts';

const FORMATS = { markdown: 'Markdown', jsonl: 'JSON Lines' };

export function exportLinks(id: string): { label: string; href: string }[] {
  return Object.entries(FORMATS).map(([format, label]) => ({
    label,
    href: client.urlOf('GET /v1/sessions/{id}/export', { id, query: { format } }).href,
  }));
}
